"""Flat rows as aligned text. Nothing is ever cut off, and users' text is never markup."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from relctx.output.formats import as_text, numeric_columns, plain_rows
from relctx.output.text import visible

if TYPE_CHECKING:
    import pandas as pd

WIDTH = 100

_GAP = "  "
_NARROWEST_WRAP = 30
_ENTRIES_SHOWN = 10


def pad(text: str, width: int, *, right: bool = False) -> str:
    room = " " * (width - cell_len(text))
    return room + text if right else text + room


def wrapped(text: str, first: str = "", indent: int = 0, style: str = "") -> Iterator[Text]:
    """`text` after `first`, carried on to lines that begin with `indent` spaces."""
    lines = textwrap.wrap(
        text,
        WIDTH - indent,
        break_long_words=False,
        break_on_hyphens=False,
        replace_whitespace=False,
    )
    for number, line in enumerate(lines or [""]):
        yield Text((pad("" if number else first, indent) + line).rstrip(), style)


def plain_table(rows: pd.DataFrame) -> Iterator[Text]:
    """If the table is too wide, the words of its headers are stacked and its last column wraps."""
    body = [[visible(as_text(value)) for value in row] for row in plain_rows(rows)]
    headers = [[visible(str(name))] for name in rows.columns]
    if sum(_widths(headers, body)) + len(_GAP) * (len(headers) - 1) > WIDTH:
        headers = [name.replace("_", "_\0", 1).split("\0") for [name] in headers]
    widths, is_numeric = _widths(headers, body), numeric_columns(rows)
    last_starts = sum(widths[:-1]) + len(_GAP) * (len(widths) - 1)

    def aligned(cells: Sequence[str]) -> list[str]:
        parts = zip(cells, widths, is_numeric, strict=True)
        return [pad(cell, width, right=right) for cell, width, right in parts]

    header_lines = zip_longest(*(reversed(header) for header in headers), fillvalue="")
    for cells in reversed(list(header_lines)):
        yield Text(_GAP.join(aligned(cells)).rstrip(), "bold")
    for row in body:
        if is_numeric[-1] or WIDTH - last_starts < _NARROWEST_WRAP:
            yield Text(_GAP.join(aligned(row)).rstrip())
        else:
            yield from wrapped(row[-1], _GAP.join(aligned(row)[:-1]), last_starts)


def groups_table(groups: pd.DataFrame) -> Iterator[Text]:
    """The rows of `context_groups`, under a heading for each study."""
    for number, (study, own) in enumerate(groups.groupby("study", sort=False)):
        if number:
            yield Text()
        yield Text(visible(f"Study {study}"), "bold")
        yield from plain_table(own.drop(columns="study"))


def status_table(entries: pd.DataFrame) -> Iterator[Text]:
    """The rows of `study_status`, under a heading for each study."""
    for study, own in entries.groupby(entries["study"].fillna(""), sort=False):
        if study:
            yield Text()
        yield Text(visible(f"Study {study}") if study else "Warehouse", "bold")
        for item, parts in own.groupby("item", sort=False):
            shown = parts if item == "context" else parts[:_ENTRIES_SHOWN]
            for _, _, name, count, detail in plain_rows(shown):
                yield from _status_lines(item, name, count, visible(as_text(detail)))
            if len(shown) < len(parts):
                yield Text(f"    and {len(parts) - len(shown)} more; --format csv lists them all")


def _status_lines(item: str, name: object, count: object, detail: str) -> Iterator[Text]:
    label = visible(as_text(name))
    if item == "context":
        yield from wrapped(f"{label}: {detail}", f"  {'context':<20}{count!s:>8}", 32)
    elif label:
        yield from wrapped(f"{label}: {detail}", indent=4)
    else:
        yield from wrapped(detail, f"  {item.replace('_', ' '):<20}{count!s:>8}", 32)


def _widths(headers: list[list[str]], body: list[list[str]]) -> list[int]:
    return [
        max(map(cell_len, [*header, *(row[i] for row in body)])) for i, header in enumerate(headers)
    ]
