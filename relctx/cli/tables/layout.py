"""The parts that every terminal table is made of. `rich.table` does the alignment.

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
from rich.segment import Segment, Segments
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
_HEADER_STYLE = _CONSOLE.get_style("table.header")


def heading(text: str) -> Text:
    return Text(visible(text), "bold")


def wrap(text: str, width: int) -> list[str]:
    """Break text into lines at its spaces. A p-value stays whole, as does a long path or URL."""
    tied = _P_VALUE.sub(rf"p{_TIE}\1{_TIE}", visible(text))
    lines = textwrap.wrap(tied, width, break_long_words=False, break_on_hyphens=False)
    return [line.replace(_TIE, " ") for line in lines] or [""]


def paragraph(text: str, style: str = "") -> Iterator[Text]:
    return (Text(line, style) for line in wrap(text, WIDTH))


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
    widths = _column_widths(headers, body)
    is_numeric = numeric_columns(rows)
    if sum(widths) + _GAP * (len(widths) - 1) > WIDTH:
        headers = [header.replace("_", "_\n", 1) for header in headers]
        room = WIDTH - sum(width + _GAP for width in _column_widths(headers, body)[:-1])
        if room >= _NARROWEST_WRAP and not is_numeric[-1]:
            body = list(_wrap_last_column(body, room))
        widths = _column_widths(headers, body)

    # rich takes long over each cell, so a whole column is given to it as one cell of many lines.
    head = [header.split("\n") for header in headers]
    height = max(map(len, head), default=0) if any(headers) else 0
    columns, cells = [], []
    for position, (name, lines, width) in enumerate(zip(rows, head, widths, strict=True)):
        titles = [""] * (height - len(lines)) + lines if height else []
        texts = [row[position] for row in body]
        if is_numeric[position] or name in right_aligned:
            titles, texts = _to_the_right(titles, width), _to_the_right(texts, width)
        segments = [Segment(title, _HEADER_STYLE) for title in titles] + list(map(Segment, texts))
        columns.append(Column(width=width + _GAP))
        cells.append(Segments(segments, new_lines=True))
    return table_lines(columns, [cells] if height or body else [], gap=0)


def _to_the_right(texts: list[str], width: int) -> list[str]:
    stripped = (text.rstrip() for text in texts)
    return [" " * (width - cell_len(text)) + text for text in stripped]


def _column_widths(headers: list[str], body: list[list[str]]) -> list[int]:
    return [
        max(map(cell_len, [*header.split("\n"), *cells]))
        for header, *cells in zip(headers, *body, strict=True)
    ]


def _wrap_last_column(body: list[list[str]], width: int) -> Iterator[list[str]]:
    """Continue a long last cell in further rows, whose other cells are empty."""
    for *cells, last in body:
        for line in wrap(last, width):
            yield [*cells, line]
            cells = [""] * len(cells)
