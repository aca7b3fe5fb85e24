"""Syskill and Webert's ratings: a folder for each topic, with an `index` beside its pages."""

import os
import re
from pathlib import Path

from relctx_files.paths import PathLike, printable
from relctx_files.tables import BadRow, Table, load

_ENTRY = re.compile(r"([^|\s]+)\|([^|]*)\|([^|]*)\|")  # The date and title follow.
_BROKEN_ENTRY = re.compile(r"[^|\s]+\|")


def is_ratings(path: PathLike) -> bool:
    """Whether the path is a folder that has `index` files, or the `index` file of one topic."""
    if os.path.isdir(path):
        return bool(_indexes(Path(path)))
    return Path(path).name == "index" and _ENTRY.match(load(path).text) is not None


def read_ratings(path: PathLike) -> Table:
    """Read the ratings as one table, whose line numbers run on from one index to the next.

    A line that does not look like an entry continues the title above it, and is skipped.
    """
    records, bad_rows, line = {}, [], 0
    for index in _indexes(Path(path).resolve()):
        topic = printable(index.parent.name)
        for file_line, text in enumerate(load(index).text.removesuffix("\n").split("\n"), 1):
            line += 1
            if found := _ENTRY.match(text):
                name, rating, url = map(str.strip, found.groups())
                file = f"{topic}/{name}"
                records[line] = {"file": file, "url": url, "topic": topic, "rating": rating}
            elif file_line == 1 or _BROKEN_ENTRY.match(text):
                reason = f"line {file_line} of {topic}/index is not file|rating|url|date|title"
                bad_rows.append(BadRow(line, reason))
    return Table.of_records(printable(path), records, bad_rows, [])


def _indexes(given: Path) -> list[Path]:
    indexes = [given, given / "index", *sorted(given.glob("*/index"))]
    return [index for index in indexes if index.is_file()]
