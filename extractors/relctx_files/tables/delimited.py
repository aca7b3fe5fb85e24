"""CSV and TSV as people save them.

The `csv` module splits the cells. The delimiter is chosen here, together with the header, because
the sniffers of `csv`, DuckDB and clevercsv are misled by a title or by one row of another length.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.tables.files import TableFile
from relctx_files.tables.headers import (
    TOP_ROWS,
    Layout,
    Row,
    find_header,
    header_score,
    kind_of,
    title_note,
)
from relctx_files.tables.long_rows import RestOfLine
from relctx_files.tables.regular import regular_grid
from relctx_files.tables.rows import from_rows
from relctx_files.tables.sizes import check_shape
from relctx_files.tables.table import Table, empty_error

_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=."?\n')
_LONGEST_CELL = 2**31 - 1
_BLOCK = 2**20
"""The number of characters that are split into lines at a time."""

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_HUNDREDS = re.compile(r"[-+]?[1-9]\d\d")
_DECIMAL_POINT = re.compile(r"[-+]?\d[\d,]*\.(?:\d\d?|\d{4,})")


class _Start(NamedTuple):
    """Where a table would begin if it had this delimiter. The likeliest start is the greatest."""

    rank: tuple[int, float, int, int]
    delimiter: str
    line: int
    width: int


class _BadQuoting(InputError):
    """The file's quotation marks do not enclose cells."""


def read_delimited(file: TableFile, layout: Layout) -> Table:
    """Read delimited text, finding its delimiter and its header line."""
    csv.field_size_limit(_LONGEST_CELL)
    starts = [start for mark in _DELIMITERS if (start := _start(file.text, mark, layout))]
    if not starts:
        raise empty_error(file.name)
    start = max(starts, key=lambda start: start.rank)
    rows = min(file.text.count("\n"), file.text.count(start.delimiter) // max(1, start.width - 1))
    check_shape(file.name, rows, start.width, is_matrix=layout.is_matrix)
    table = _read(file, start, layout)
    if start.delimiter == ";" and "," in file.text:
        return replace(table, cells=_with_decimal_points(table.cells))
    return table


def _start(text: str, delimiter: str, layout: Layout) -> _Start | None:
    """Find the header with one delimiter. Return None if that leaves no filled cell.

    The right delimiter gives the most expected headers, and splits the most rows.
    """
    top = list(islice(_top_rows(text, delimiter), TOP_ROWS))
    if not top:
        return None
    rows = top[find_header(top, layout) :]
    line, header = rows[0]
    share_split = sum(len(cells) > 1 for _, cells in rows) / len(rows)
    rank = header_score(header, layout.expected), share_split, -line, len(header)
    return _Start(rank, delimiter, line, len(header))


def _top_rows(text: str, delimiter: str) -> Iterator[Row]:
    """Yield the first filled rows, whatever their quoting. Of very long rows, a few are enough."""
    line = 2 if _EXCEL_HINT.match(text) else 1
    skipped, size = line - 1, 0
    reader = csv.reader(_lines(text, line), delimiter=delimiter, skipinitialspace=True)
    for record in reader:
        if any(cell.strip(f"{_DELIMITERS} \xa0") for cell in record):
            yield line, list(map(str.strip, record))
        line, size = skipped + reader.line_num + 1, size + sum(map(len, record))
        if size > _BLOCK and line > 20:
            return


def _read(file: TableFile, start: _Start, layout: Layout) -> Table:
    """Parse the rows. A TSV file whose quoting makes no sense is parsed again without quoting.

    Many programs write TSV without quoting, so that a quotation mark is an ordinary character.
    """
    notes = file.encoding_notes
    if any(map(_is_filled, islice(_lines(file.text, 1), start.line - 1))):
        notes.append(title_note(start.line))
    spanning: list[int] = []
    quick = partial(regular_grid, file.text, start.delimiter)
    rest = _rest_of_line(file.text, start.delimiter)
    try:
        rows = _rows(file, start, spanning, quoted=True)
        table = from_rows(file.name, rows, notes, layout, quick, rest)
    except _BadQuoting:
        if start.delimiter != "\t":
            raise
    else:
        lines = filter(_is_filled, _lines(file.text, start.line))
        if not spanning or len({line.count(start.delimiter) for line in lines}) > 1:
            return table
        if start.delimiter != "\t":
            _refuse_quoted_rows(file, start, spanning)
            return table
    return from_rows(file.name, _rows(file, start, [], quoted=False), notes, layout, None, rest)


def _refuse_quoted_rows(file: TableFile, start: _Start, spanning: list[int]) -> None:
    """Refuse a quoted cell that runs on into a line whose cells suit the table's columns.

    Two stray quotation marks would make one cell of all the rows between them.
    """
    lines = dict(enumerate(file.text.split("\n"), 1))
    for line in spanning:
        first, following = (lines[n].split(start.delimiter) for n in (line, line + 1))
        kinds = [[kind_of(cell.strip(' "')) for cell in cells] for cells in (first, following)]
        is_alike = set(kinds[0]) != {"text"} or any(map(str.__eq__, first, following))
        if kinds[0] == kinds[1] and is_alike:
            raise InputError(
                f"{file.name}, line {line}: a quoted cell continues over lines that look like "
                "rows.\nIf they are rows, remove the quotation marks. If they are one cell, put it "
                "on one line."
            )


def _rows(file: TableFile, start: _Start, spanning: list[int], *, quoted: bool) -> Iterator[Row]:
    """Yield each row, and add to `spanning` the line of each that continues on the next line."""
    reader = csv.reader(
        _lines(file.text, start.line),
        delimiter=start.delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = first = start.line
    try:
        for record in reader:
            yield line, record
            following = first + reader.line_num
            if following > line + 1:
                spanning.append(line)
            line = following
    except csv.Error as error:
        raise _BadQuoting(
            f"{file.name}, line {line}: a quoted cell does not end where it should ({error}).\n"
            "Close its quotation marks, and double any inside it."
        ) from None


def _rest_of_line(text: str, delimiter: str) -> RestOfLine:
    """Give the ends of lines as they were written. Prose has commas and semicolons, but no tabs."""
    lines = cache(partial(text.split, "\n"))

    def rest(line: int, skipped: int) -> str | None:
        cells = lines()[line - 1].split(delimiter, skipped)
        if delimiter not in ",;" or any(cell.lstrip().startswith('"') for cell in cells):
            return None
        return cells[-1].strip()

    return rest


def _lines(text: str, first: int) -> Iterator[str]:
    """Iterate over the lines from line `first`, without a second copy of the whole text."""

    def every_line() -> Iterator[str]:
        position = 0
        while position < len(text):
            end = text.find("\n", position + _BLOCK) + 1 or len(text)
            yield from io.StringIO(text[position:end])
            position = end

    return islice(every_line(), first - 1, None)


def _is_filled(line: str) -> bool:
    return bool(line.strip(f'{_DELIMITERS} "\n'))


def _with_decimal_points(cells: pd.DataFrame) -> pd.DataFrame:
    """Rewrite numbers such as 1,200 as 1.200, in a semicolon-separated file.

    Such files use decimal commas. Later code sees only one column, and could not tell. The commas
    stay in doubt if the file has decimal points, or if the column also has numbers such as 950.
    """
    grid = cells.to_numpy()
    if any(map(_DECIMAL_POINT.fullmatch, set(grid[:TOP_ROWS].ravel()))):
        return cells
    grid = grid.copy()
    for column in grid.T:
        texts = set(column)
        with_commas = [text for text in texts if "," in text]
        is_doubtful = with_commas and all(map(_THOUSANDS.fullmatch, with_commas))
        if is_doubtful and not any(map(_HUNDREDS.fullmatch, texts)):
            column[:] = [cell.replace(",", ".") for cell in column]
    return pd.DataFrame(grid, cells.index, cells.columns, dtype=object, copy=False)
