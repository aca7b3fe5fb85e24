"""The result of `context_groups`: a table for each study."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from relctx.cli.tables.layout import heading, plain_table

if TYPE_CHECKING:
    import pandas as pd


def groups_table(groups: pd.DataFrame) -> Iterator[Text]:
    for number, (study, rows) in enumerate(groups.groupby("study", sort=False)):
        if number > 0:
            yield Text()
        yield heading(f"Study {study}")
        yield from plain_table(rows.drop(columns="study"))
