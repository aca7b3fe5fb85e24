"""The result of `context_impact`: a table for each study, with a row for each context."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd
from rich.table import Column
from rich.text import Text

from relctx.cli.tables.layout import context_label, heading, paragraph, table_lines
from relctx.output.units import units_sentences

_LABEL_WIDTH = 24
_FIGURES = ("groups", "docs", "gain", "sd", "shuffled", "p", "adjusted")
_KEY = (
    "The gain is the groups' held-out combined gain in percentage points, weighted by documents. "
    "It is the median of repeated cross-validations, and sd is their standard deviation. "
    "A context matters if its gain is positive and is significantly higher than in {} shuffles of "
    "that context, with Holm's correction at 5% over the study's contexts in this run. "
    "Otherwise it is not shown to matter, which does not prove that it has no effect."
)
_RATES_KEY = (
    "This does not test whether the groups judge different shares of their pages relevant. "
    "`relctx effects` tests those rates."
)
_CROSSED_KEY = " For a crossed context a,b, the test asks what b adds once a is known."


def impact_table(impact: pd.DataFrame) -> Iterator[Text]:
    for study, rows in impact.groupby("study", sort=False):
        yield heading(f"Study {study}")
        columns = [
            Column("context", max_width=_LABEL_WIDTH, overflow="fold"),
            *(Column(name, justify="right") for name in _FIGURES),
            Column("shuffled by"),
            Column("matters"),
        ]
        yield from table_lines(columns, map(_cells, rows.itertuples()))
        for sentence in units_sentences(rows, "The test holds"):
            yield from paragraph(sentence)
        for note, contexts in rows.groupby("note", sort=False)["context"]:
            yield from paragraph(f"{'; '.join(contexts)}: {note}")
        yield Text()
    if shuffles := impact["permutations"].max():
        key = _KEY.format(shuffles)
        if impact["context"].str.contains(",").any():
            key += _CROSSED_KEY
        yield from paragraph(key, "dim")
        yield from paragraph(_RATES_KEY, "dim")


def _cells(row: Any) -> list[Text]:
    cells = [context_label(row.context, _LABEL_WIDTH), str(row.groups), str(row.documents)]
    if not row.permutations:
        return list(map(Text, [*cells, "-", "-", "-", "-", "-", "-", "not tested"]))
    spread = "-" if math.isnan(row.gain_sd) else f"{row.gain_sd:.1f}"
    cells += [f"{row.gain:+z.1f}", spread, f"{row.shuffled_gain:+z.1f}"]
    cells += [f"{row.p_value:.3g}", f"{row.p_adjusted:.3g}"]
    cells += [row.unit, "yes" if row.significant else "not shown"]
    return [Text(cell, "bold green" if row.significant else "") for cell in cells]
