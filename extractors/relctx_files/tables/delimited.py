"""CSV and TSV as people save them."""

import csv
import io
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.tables.files import TableFile
from relctx_files.tables.table import (
    HEADER_WITHIN,
    THOUSANDS,
    Table,
    empty_error,
    from_rows,
    header_score,
    title_note,
    with_numbered_header,
)

_DELIMITERS = ",\t;|"
_CELL = re.compile(rf"[^{_DELIMITERS}\n]+")
_EXCEL_HINT = re.compile(r'"?sep=."?\n')
_LONGEST_CELL = 2**31 - 1


def read_delimited(
    file: TableFile, expected: Collection[str], is_matrix: bool, has_header: bool
) -> Table:
    """Read delimited text, finding its delimiter and its header line."""
    lines = io.StringIO(file.text).readlines()
    body = ["", *lines[1:]] if lines and _EXCEL_HINT.fullmatch(lines[0]) else lines
    if not any(map(_is_filled, body)):
        raise empty_error(file.name)
    start, delimiter = (
        _find_matrix(body) if is_matrix else _find_header(body, expected if has_header else ())
    )
    notes = file.encoding_notes
    if any(map(_is_filled, lines[:start])):
        notes.append(title_note(start + 1))
    csv.field_size_limit(_LONGEST_CELL)
    if not (rows := _records(lines, start, delimiter, file.name, notes)):
        raise empty_error(file.name)
    table = from_rows(
        file.name, rows if has_header else with_numbered_header(rows), notes, is_matrix
    )
    if delimiter == ";" and len(table.cells):
        return replace(table, cells=table.cells.apply(_with_decimal_points))
    return table


def _with_decimal_points(column: pd.Series) -> pd.Series:
    """Rewrite numbers such as 1,200 as 1.200, in a column of a semicolon-separated file.

    Such files use decimal commas. Later code sees only the column, and could not tell.
    """
    with_commas = [cell for cell in column.unique() if "," in cell]
    if with_commas and all(map(THOUSANDS.fullmatch, with_commas)):
        return column.map(lambda cell: cell.replace(",", ".")).astype(object)
    return column


def _is_filled(line: str) -> bool:
    return bool(line.strip(f'{_DELIMITERS} "\n'))


def _find_header(lines: list[str], expected: Collection[str]) -> tuple[int, str]:
    """Return the position of the header line, and the delimiter.

    The header is the first line with two expected column names, or else the first with one, or else
    the first that is not empty.
    """
    filled = ((position, line) for position, line in enumerate(lines) if _is_filled(line))
    ranks = {}
    for position, line in islice(filled, HEADER_WITHIN):
        for delimiter in _DELIMITERS:
            cells = line[:20_000].split(delimiter)
            ranks[position, delimiter] = header_score(cells, expected), -position, len(cells)
        if any(score == 2 for score, _, _ in ranks.values()):
            break
    return max(ranks, key=ranks.__getitem__)


def _find_matrix(lines: list[str]) -> tuple[int, str]:
    """Return the position of a matrix's header line, and the delimiter.

    The header is the first line that has about as many cells as the last line.
    """
    last = next(filter(_is_filled, reversed(lines)))
    least = len(_CELL.findall(last)) / 3  # A decimal comma splits one cell in two.
    start = next(n for n, line in enumerate(lines) if len(_CELL.findall(line)) > least)
    return start, max(_DELIMITERS, key=lines[start].count)


def _records(
    lines: list[str], start: int, delimiter: str, name: str, notes: list[str]
) -> list[tuple[int, list[str]]]:
    """Parse the rows. A TSV file whose quoting makes no sense is parsed again without quoting.

    Many programs write TSV without quoting, so that a quotation mark is an ordinary character.
    """
    try:
        rows = list(_parse(lines, start, delimiter, name, quoted=True))
    except InputError:
        if delimiter != "\t":
            raise
        return list(_parse(lines, start, delimiter, name, quoted=False))
    spanning = next((line for line, cells in rows if "\n" in "".join(cells)), None)
    if spanning and len({line.count(delimiter) for line in lines[start:] if _is_filled(line)}) == 1:
        if delimiter == "\t":
            return list(_parse(lines, start, delimiter, name, quoted=False))
        notes.append(
            f"{name}, line {spanning}: a quoted cell continues over lines that look like rows. "
            "If they are, double its quotation marks."
        )
    return rows


def _parse(
    lines: list[str], start: int, delimiter: str, name: str, *, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not empty, with the number of the line on which it begins."""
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
            cells = list(map(sys.intern, map(str.strip, record)))  # Most cells repeat.
            if any(cells):
                yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quoted cell does not end where it should ({error}).\n"
            "Close its quotation marks, and double any inside it."
        ) from None
