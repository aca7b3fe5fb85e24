"""The one reader of users' tables: CSV and TSV as people save them. Every cell stays text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from relctx_extractors.decoding import binary_kind, decode
from relctx_extractors.errors import InputError
from relctx_extractors.folders import PathLike, printable

_DELIMITERS = ",\t;|"
_HEADER_WITHIN = 30  # lines
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


class BadRow(NamedTuple):
    line: int
    reason: str


@dataclass(frozen=True)
class Table:
    path: str
    cells: pd.DataFrame
    """Indexed by line number, under headers in snake case. Cells are stripped; blank is ""."""
    bad_rows: list[BadRow]
    notes: list[str]


def snake_case(header: str) -> str:
    words = _WORD_START.sub(" ", unicodedata.normalize("NFC", header)).lower()
    kept = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in words)
    return "_".join("".join(kept).split())


def read_table(path: PathLike, expected: Collection[str]) -> Table:
    """Read a table. The `expected` headers help to tell its header from a title above it."""
    name = printable(path)
    text, notes = _text(Path(path), name)
    lines = io.StringIO(text).readlines()
    start, delimiter = _find_header(lines, expected)
    if any(line.strip(f'{_DELIMITERS} "\n') for line in lines[:start]):
        notes.append(f"The header is on line {start + 1}; what stands above it is not read.")
    (_, header), *records = _records(lines, start, delimiter, name)

    named = max((position for position, cell in enumerate(header, 1) if cell), default=0)
    rows, bad_rows = {}, []
    for line, cells in records:
        if len(cells) < named or any(cells[len(header) :]):
            bad_rows.append(BadRow(line, f"it has {len(cells)} cells, but the header has {named}"))
        elif cells == header:
            bad_rows.append(BadRow(line, "it repeats the header"))
        else:
            rows[line] = (cells + [""] * len(header))[: len(header)]

    frame = pd.DataFrame(list(rows.values()), list(rows), range(len(header)), dtype=object)
    kept = [position for position, cell in enumerate(header) if cell or frame[position].any()]
    columns = [snake_case(header[position]) or f"column_{position + 1}" for position in kept]
    for column, count in Counter(columns).items():
        if count > 1:
            raise InputError(
                f'{name}, line {start + 1}: {count} columns are named "{column}".\n'
                "Give each column a name of its own."
            )
    return Table(name, frame[kept].set_axis(columns, axis="columns"), bad_rows, notes)


def refuse_bad_rows(path: str, bad_rows: list[BadRow], mend: str) -> None:
    if bad_rows:
        listed = [f"{path}, line {line}: {reason}." for line, reason in sorted(bad_rows)[:5]]
        more = [f"{len(bad_rows) - 5} more rows are bad too."] if len(bad_rows) > 5 else []
        raise InputError("\n".join([*listed, *more, mend]))


def _text(path: Path, name: str) -> tuple[str, list[str]]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}.\nGive a CSV or TSV file.") from None
    if kind := binary_kind(data):
        raise InputError(f"{name}: this is {kind}, not text.\nSave the table as CSV in UTF-8.")
    decoded = decode(data, is_html=False)
    if not decoded.text.strip(f'{_DELIMITERS} "\n'):
        raise InputError(f"{name}: the file is empty.\nGive a table with a header and rows.")
    if data.isascii() or decoded.encoding.startswith("utf"):
        return decoded.text, []
    guess = f"The file is not UTF-8 and was read as {decoded.encoding}. Check its accented letters."
    return decoded.text, [guess]


def _find_header(lines: list[str], expected: Collection[str]) -> tuple[int, str]:
    """The first line with two expected headers; failing that, the likeliest of the first lines."""
    filled = ((i, line) for i, line in enumerate(lines) if line.strip(f'{_DELIMITERS} "\n'))
    candidates = []
    for position, line in islice(filled, _HEADER_WITHIN):
        for delimiter in _DELIMITERS:
            cells = [snake_case(cell) for cell in line[:20_000].split(delimiter)]
            known = min(2, len(set(cells).intersection(expected)))
            candidates.append(((known, -position, len(cells)), position, delimiter))
        if max(candidates)[0][0] == 2:
            break
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _records(
    lines: list[str], start: int, delimiter: str, name: str
) -> list[tuple[int, list[str]]]:
    try:
        return list(_parse(lines, start, delimiter, name, quoted=True))
    except InputError:
        if delimiter != "\t":
            raise
        # Many programs write TSV without quoting, so that a quotation mark is just a character.
        return list(_parse(lines, start, delimiter, name, quoted=False))


def _parse(
    lines: list[str], start: int, delimiter: str, name: str, *, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line on which it begins."""
    reader = csv.reader(
        lines[start:],
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = start + 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quoted cell does not end where it should ({error}).\n"
            "Close its quotation marks, and double any inside it."
        ) from None
