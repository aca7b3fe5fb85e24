"""Making users' text safe to show."""

import re
from collections.abc import Sequence

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def visible(text: str) -> str:
    """Show control characters and line breaks as escapes, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 group" or "1,200 groups"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(names: Sequence[str], most: int | None = None, conjunction: str = "and") -> str:
    """Join names as in "a, b and c". Those after the first `most` are only counted."""
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} others"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}"


def visible_lines(text: str) -> str:
    """Like `visible`, for text whose line breaks are meant."""
    return "\n".join(map(visible, text.split("\n")))


def capitalised(text: str) -> str:
    """The text with a capital first letter. The other letters stay as they are."""
    return text[:1].upper() + text[1:]


def uncapitalised(text: str) -> str:
    """The text with a small first letter, so that it can continue a sentence."""
    return text[:1].lower() + text[1:]


def column_in_words(name: str) -> str:
    """A column's name in a sentence. A file without a header has only numbers for names."""
    return f"column {name}" if name.isdecimal() else name
