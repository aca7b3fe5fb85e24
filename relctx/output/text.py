"""Users' text, made safe to show."""

from __future__ import annotations

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def visible(text: str) -> str:
    """Show control characters as escapes, so that a cell cannot steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
