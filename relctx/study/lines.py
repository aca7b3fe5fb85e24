"""Finding the line of a key or a value in TOML, for which `tomllib` keeps no positions."""

import re
import tomllib
from bisect import bisect_left
from typing import Any

Place = tuple[str | int, ...]
"""The keys and positions that lead to a value, such as ("hypothesis", 0, "by")."""


def written_part(document: Any, place: Place) -> tuple[Place, Any]:
    """The steps of `place` that the document has, and the value to which they lead.

    Others are passed over, such as the position 0 in a list that was written without brackets.
    """
    steps: list[str | int] = []
    for step in place:
        is_key = isinstance(document, dict) and step in document
        is_position = isinstance(document, list) and isinstance(step, int) and step < len(document)
        if is_key or is_position:
            steps.append(step)
            document = document[step]
    return tuple(steps), document


def line_of(text: str, place: Place) -> int | None:
    """The number of the line on which a place is written, or None if no part of it is.

    The statement that holds it is found by parsing ever longer beginnings of the text.
    """
    lines = text.split("\n")
    place, value = written_part(tomllib.loads(text), place)
    if not place:
        return None

    def is_written_by(line: int) -> bool:
        return written_part(_up_to_statement_at(lines, line)[0], place)[0] == place

    first = bisect_left(range(len(lines) + 1), True, key=is_written_by)
    last = _up_to_statement_at(lines, first)[1]
    word = value if isinstance(place[-1], int) else place[-1]
    if isinstance(word, str):  # The statement may be a list of several lines.
        pattern = re.compile(rf"(?<![\w.-]){re.escape(word)}(?![\w.-])")
        return next((n for n in range(first, last + 1) if pattern.search(lines[n - 1])), first)
    return first


def _up_to_statement_at(lines: list[str], line: int) -> tuple[dict[str, Any], int]:
    """Parse up to the end of the statement at a line. Return that, and its last line."""
    while True:
        try:
            return tomllib.loads("\n".join(lines[:line]) + "\n"), line
        except tomllib.TOMLDecodeError:
            line += 1
