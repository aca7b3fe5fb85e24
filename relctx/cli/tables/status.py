"""The result of `study_status`: the totals of the warehouse and of each study, with examples."""

from collections.abc import Iterator

import pandas as pd
from rich.table import Column
from rich.text import Text

from relctx.cli.tables.layout import heading, indented, table_lines, wrap
from relctx.output.formats import as_text, plain_rows

_CASES_SHOWN = 10
_CASE_INDENT = 4
_DETAIL_WIDTH = 68


def status_table(entries: pd.DataFrame) -> Iterator[Text]:
    for study, study_entries in entries.groupby(entries["study"].fillna(""), sort=False):
        if study:
            yield Text()
        yield heading(f"Study {study}" if study else "Warehouse")
        for item, rows in study_entries.groupby("item", sort=False):
            shown = rows if item == "context" else rows[:_CASES_SHOWN]
            for _, _, name, count, detail in plain_rows(shown):
                yield from _entry(item, as_text(name), as_text(count), as_text(detail))
            if len(shown) < len(rows):
                yield Text(f"    and {len(rows) - len(shown)} more; --format csv lists them all")


def _entry(item: str, name: str, count: str, detail: str) -> Iterator[Text]:
    """A total or a context with its count, or one named case of the total above it."""
    text = f"{name}: {detail}" if name else detail
    if name and item != "context":
        return indented(text, _CASE_INDENT)
    columns = [Column(min_width=20), Column(min_width=6, justify="right"), Column()]
    row = [item.replace("_", " "), count, "\n".join(wrap(text, _DETAIL_WIDTH))]
    return table_lines(columns, [row], indent=2)
