"""Syskill and Webert's ratings: a folder for each topic, with an `index` beside its pages."""

import os
import re
from pathlib import Path

from relctx_files.errors import InputError
from relctx_files.paths import PathLike, printable
from relctx_files.tables import BadRow, Table, load

_ENTRY = re.compile(r"([^|\s]+)\|([^|]*)\|([^|]*)\|")  # The date and title follow.
_BROKEN_ENTRY = re.compile(r"[^|\s]+\|")


def is_ratings(path: PathLike) -> bool:
    """Whether the path is a folder, or the `index` file of one topic."""
    if os.path.isdir(path):
        return True
    return Path(path).name == "index" and _ENTRY.match(load(path).text) is not None


def read_ratings(path: PathLike) -> Table:
    """Read the ratings as one table, whose line numbers run on from one index to the next.

    A line that does not look like an entry continues the title above it, and is skipped.
    """
    given = Path(path).resolve()
    indexes = [given] if given.is_file() else [given / "index", *sorted(given.glob("*/index"))]
    if not (indexes := [index for index in indexes if index.is_file()]):
        raise InputError(
            f"{printable(path)}: this is a folder, and has no index files of ratings as Syskill "
            "and Webert's has.\nGive a table of judgements, or add its pages with `relctx extract`."
        )
    records, bad_rows, line = {}, [], 0
    for index in indexes:
        topic = printable(index.parent.name)
        for own_line, text in enumerate(load(index).text.removesuffix("\n").split("\n"), 1):
            line += 1
            if found := _ENTRY.match(text):
                name, rating, url = map(str.strip, found.groups())
                file = f"{topic}/{name}"
                records[line] = {"file": file, "url": url, "topic": topic, "rating": rating}
            elif own_line == 1 or _BROKEN_ENTRY.match(text):
                reason = f"line {own_line} of {topic}/index is not file|rating|url|date|title"
                bad_rows.append(BadRow(line, reason))
    return Table.of_records(printable(path), records, bad_rows, [])
