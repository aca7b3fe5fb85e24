"""CSV and TSV as people save them."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice

from relctx_extractors.errors import InputError
from relctx_warehouse.tables.files import TableFile
from relctx_warehouse.tables.table import (
    HEADER_WITHIN,
    Table,
    empty,
    from_rows,
    header_score,
    title_note,
)

_DELIMITERS = ",\t;|"
_LONGEST_CELL = 2**31 - 1


def read_delimited(file: TableFile, expected: Collection[str]) -> Table:
    lines = io.StringIO(file.text).readlines()
    if not any(map(_is_filled, lines)):
        raise empty(file.name)
    start, delimiter = _find_header(lines, expected)
    notes = file.encoding_notes
    if any(map(_is_filled, lines[:start])):
        notes.append(title_note(start + 1))
    csv.field_size_limit(_LONGEST_CELL)
    if not (rows := _records(lines, start, delimiter, file.name)):
        raise empty(file.name)
    return from_rows(file.name, rows, notes)


def _is_filled(line: str) -> bool:
    return bool(line.strip(f'{_DELIMITERS} "\n'))


def _find_header(lines: list[str], expected: Collection[str]) -> tuple[int, str]:
    """The first line with two expected headers; failing that, the likeliest of the first lines."""
    filled = ((position, line) for position, line in enumerate(lines) if _is_filled(line))
    candidates = []
    for position, line in islice(filled, HEADER_WITHIN):
        for delimiter in _DELIMITERS:
            cells = line[:20_000].split(delimiter)
            rank = header_score(cells, expected), -position, len(cells)
            candidates.append((rank, position, delimiter))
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
