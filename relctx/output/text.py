"""Making users' text safe to show."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def visible(text: str) -> str:
    """Show control characters and line breaks as escapes, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
