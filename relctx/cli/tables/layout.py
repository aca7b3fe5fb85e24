"""The parts that every terminal table is made of.

A table is laid out as lines of styled text, in the same way for every terminal and for a pipe.
Nothing is ever cut off, and users' text is never read as markup.
"""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.table import Column, Table
from rich.text import Text

from relctx.output.formats import as_text, numeric_columns, plain_rows
from relctx.output.text import visible

if TYPE_CHECKING:
    import pandas as pd

_P_VALUE = re.compile(r"\bp ([=<]) (?=\d)")
_TIE = "\0"
"""Stands for a space at which no line may break. `visible` text never holds it."""
WIDTH = 100
"""The width that tables and paragraphs try to stay within."""

_GAP = 2
_NARROWEST_WRAP = 30
_CONSOLE = Console(width=sys.maxsize, height=1, legacy_windows=False, markup=False, emoji=False)
"""A console that only lays out. It has no limit of width, so rich never shrinks a column."""


def heading(text: str) -> Text:
    return Text(visible(text), "bold")


def wrap(text: str, width: int) -> list[str]:
    """Break text into lines at its spaces. A p-value stays whole, as does a long path or URL."""
    tied = _P_VALUE.sub(rf"p{_TIE}\1{_TIE}", visible(text))
    lines = textwrap.wrap(tied, width, break_long_words=False, break_on_hyphens=False)
    return [line.replace(_TIE, " ") for line in lines] or [""]


def paragraph(text: str, style: str = "") -> Iterator[Text]:
    return (Text(line, style) for line in wrap(text, WIDTH))


def indented(text: str, indent: int = 2) -> Iterator[Text]:
    return (Text(" " * indent + line) for line in wrap(text, WIDTH - indent))


def context_label(context: str, width: int) -> str:
    """The name of a context. A crossed one that is wider than `width` breaks at its commas."""
    label = visible(context)
    return label.replace(",", ",\n") if cell_len(label) > width else label


def table_lines(
    columns: Sequence[Column],
    rows: Iterable[Sequence[RenderableType]],
    *,
    gap: int = _GAP,
    indent: int = 0,
) -> Iterator[Text]:
    """Lay out a table without borders, as lines that have no trailing spaces.

    The header is shown if any column has one. `gap` is the number of spaces between columns.
    """
    has_header = any(column.header for column in columns)
    table = Table(*columns, box=None, padding=(0, gap, 0, 0), show_header=has_header)
    for row in rows:
        table.add_row(*row)
    block = Padding(table, (0, 0, 0, indent), expand=False) if indent else table
    for segments in _CONSOLE.render_lines(block, pad=False):
        parts = Segment.simplify(segments)
        line = Text.assemble(*((part.text, part.style or "") for part in parts))
        line.rstrip()
        yield line


def plain_table(rows: pd.DataFrame, right_aligned: Collection[str] = ()) -> Iterator[Text]:
    """Show a DataFrame, with its numbers and the columns in `right_aligned` aligned to the right.

    If the table is too wide, its headers break at their first underscore and its last column wraps.
    """
    body = [[visible(as_text(value)) for value in row] for row in plain_rows(rows)]
    headers = [visible(str(name)) for name in rows.columns]
    head = [headers]
    is_numeric = numeric_columns(rows)
    if sum(_column_widths(head + body)) + _GAP * (len(headers) - 1) > WIDTH:
        parts = [header.partition("_") for header in headers]
        head = [
            [start + underscore if underscore else "" for start, underscore, _ in parts],
            [end if underscore else start for start, underscore, end in parts],
        ]
        room = WIDTH - sum(width + _GAP for width in _column_widths(head + body)[:-1])
        if room >= _NARROWEST_WRAP and not is_numeric[-1]:
            body = list(_wrap_last_column(body, room))
    widths = _column_widths(head + body)
    is_right = [is_numeric[position] or name in right_aligned for position, name in enumerate(rows)]

    def line(cells: list[str]) -> str:  # `table_lines` is too slow for the rows of a query.
        return (" " * _GAP).join(map(_padded, cells, widths, is_right)).rstrip()

    yield from (Text(line(cells), "bold") for cells in head if any(cells))
    yield from (Text(line(cells)) for cells in body)


def _padded(text: str, width: int, is_right_aligned: bool) -> str:
    text = text.rstrip()
    spaces = " " * (width - cell_len(text))
    return spaces + text if is_right_aligned else text + spaces


def _column_widths(rows: list[list[str]]) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*rows, strict=True)]


def _wrap_last_column(body: list[list[str]], width: int) -> Iterator[list[str]]:
    """Continue a long last cell in further rows, whose other cells are empty."""
    for *cells, last in body:
        for line in wrap(last, width):
            yield [*cells, line]
            cells = [""] * len(cells)
