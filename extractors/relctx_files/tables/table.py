"""A table of text cells, and the rules that apply to every file format."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import lru_cache
from typing import NamedTuple, Self

import pandas as pd

from relctx_files.errors import InputError

HEADER_WITHIN = 30
"""The header must be among this many lines at the top, not counting empty ones."""
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
"""A number whose comma could mark decimals or thousands."""

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


class BadRow(NamedTuple):
    line: int
    reason: str


@dataclass(frozen=True)
class Table:
    """A table as it was read, with the rows that could not be read and notes for the user."""

    path: str
    cells: pd.DataFrame
    """The cells, stripped, indexed by line number, under snake-case headers. A blank is ""."""
    bad_rows: list[BadRow]
    notes: list[str]

    @classmethod
    def of_records(
        cls,
        path: str,
        records: Mapping[int, Mapping[str, str]],
        bad_rows: list[BadRow],
        notes: list[str],
    ) -> Self:
        """Build a table from each line's cells by header. A record may lack some headers."""
        cells = pd.DataFrame(list(records.values()), list(records), dtype=object)
        return cls(path, cells.where(cells.notna(), ""), bad_rows, notes)


@lru_cache(maxsize=4096)
def snake_case(header: str) -> str:
    """Normalise a header: "Page ID" and "pageId" both become "page_id"."""
    words = _WORD_START.sub(" ", unicodedata.normalize("NFC", header)).lower()
    kept = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in words)
    return "_".join("".join(kept).split())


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


def header_score(cells: Iterable[str], expected: Collection[str]) -> int:
    """Count the expected headers in a row, up to two, which is enough to identify the header."""
    return min(2, len(set(map(snake_case, cells)).intersection(expected)))


def from_rows(
    path: str, rows: Sequence[tuple[int, list[str]]], notes: list[str], is_matrix: bool
) -> Table:
    """Build a table from non-empty rows and their line numbers. The first row is the header.

    With `is_matrix`, headers are kept as they are typed and may repeat. The first header may then
    be missing, as in files that R writes.
    """
    (header_line, header), *records = rows
    has_extra_cell = is_matrix and {len(cells) for _, cells in records} == {len(header) + 1}
    if has_extra_cell and any(cells[-1] for _, cells in records):
        header = ["", *header]
    named = max((position for position, cell in enumerate(header, 1) if cell), default=0)
    good, bad_rows = {}, []
    for line, cells in records:
        if len(cells) < named or any(cells[len(header) :]):
            bad_rows.append(BadRow(line, f"it has {len(cells)} cells, but the header has {named}"))
        elif cells == header:
            bad_rows.append(BadRow(line, "it repeats the header"))
        else:
            is_exact = len(cells) == len(header)
            good[line] = cells if is_exact else (cells + [""] * len(header))[: len(header)]

    frame = pd.DataFrame(list(good.values()), list(good), range(len(header)), dtype=object)
    kept = [position for position, cell in enumerate(header) if cell or frame[position].any()]
    if is_matrix:
        return Table(path, frame[kept].set_axis([header[j] for j in kept], axis=1), bad_rows, notes)
    names = column_names(header, f"{path}, line {header_line}")
    return Table(path, frame[kept].set_axis([names[j] for j in kept], axis=1), bad_rows, notes)


def column_names(header: Sequence[str], place: str) -> list[str]:
    """Name the columns in snake case, and refuse a name that is repeated."""
    columns = [snake_case(cell) or f"column_{position}" for position, cell in enumerate(header, 1)]
    for column, count in Counter(columns).items():
        if count > 1:
            raise InputError(
                f'{place}: {count} columns are named "{column}".\n'
                "Give each column a name of its own."
            )
    return columns


def with_numbered_header(rows: Sequence[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """Put a header of positions, from 1, above rows that have none."""
    width = max(len(cells) for _, cells in rows)
    return [(0, [str(position + 1) for position in range(width)]), *rows]


def title_note(header_line: int) -> str:
    return f"The header is on line {header_line}; the lines above it are not read."


def empty_error(path: str) -> InputError:
    return InputError(f"{path}: the file is empty.\nGive a table with a header and rows.")


def refuse_bad_rows(path: str, bad_rows: list[BadRow], advice: str) -> None:
    """Raise `InputError` if there are bad rows, listing the first five and then the `advice`."""
    if bad_rows:
        listed = [f"{path}, line {line}: {reason}." for line, reason in sorted(bad_rows)[:5]]
        if len(bad_rows) > 5:
            listed.append(f"{len(bad_rows) - 5} more rows are bad too.")
        raise InputError("\n".join([*listed, advice]))
