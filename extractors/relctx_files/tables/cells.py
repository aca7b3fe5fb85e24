"""The text of one cell, by the same rules in every file format."""

import json
import re
from datetime import date, time, timedelta

_ERROR_MARKERS = ("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!")
_PROLIFIC_PLACEHOLDERS = ("data_expired", "consent_revoked")
NO_VALUE = frozenset({"", "[]", "<na>", *_ERROR_MARKERS, *_PROLIFIC_PLACEHOLDERS})
"""What programs write where they have no value, in lower case. It is never a label."""

JSON = json.JSONDecoder(parse_float=str, parse_int=str)
"""Numbers stay as they were written, so that the ids 1.1 and 1.10 stay apart."""

_PYTHON_LIST_OF_ONE = re.compile(r"\['([^'\\]*)'\]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Cells(dict[str, str]):
    """Maps the text in a file to the text of its cell.

    Each distinct text is cleaned once, and equal cells share one string. That keeps a large table
    quick to read and small in memory. A list of one value is that value, unless `keeps_lists`.
    """

    def __init__(self, keeps_lists: bool = False) -> None:
        self._keeps_lists = keeps_lists
        self._markers: set[str] = set()

    def __missing__(self, written: str) -> str:
        text = written.strip()
        if text.lower() in NO_VALUE:
            self._markers.add(text)
            text = ""
        elif text[0] == "[" and not self._keeps_lists:
            text = _unwrapped(text)
        self[written] = text
        return text

    def notes(self, path: str) -> list[str]:
        """Return a note that lists the markers which were read as blanks, if there were any."""
        markers = ", ".join(sorted(self._markers - {"", "[]"}))
        return [f"These markers in {path} are read as no value: {markers}."] if markers else []


def as_text(value: object) -> str:
    """Return a cell's value as a person would type it. A whole number has no decimal point."""
    if isinstance(value, str):
        return value.strip()
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace").strip()
    if isinstance(value, timedelta):
        return as_text(value.total_seconds())
    return value.isoformat() if isinstance(value, date | time) else str(value)


def storable(text: str) -> str:
    """Replace any half of a surrogate pair, which JSON can hold but UTF-8 cannot."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def _unwrapped(text: str) -> str:
    """Return the single value in a list such as `["Relevant"]` or `[{"rating": 4}]`.

    Annotation tools export a label so. Any other text is returned unchanged.
    """
    if found := _PYTHON_LIST_OF_ONE.fullmatch(text):
        return found[1].strip()
    try:
        value = JSON.decode(text)
    except (ValueError, RecursionError):
        return text
    while isinstance(value, list | dict):
        if len(value) > 1:
            return text
        value = next(iter(value.values() if isinstance(value, dict) else value), None)
    return storable(as_text(value))
