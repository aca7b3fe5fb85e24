"""The result of `context_impact` at a glance."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from relctx.cli.tables.layout import pad, wrapped
from relctx.output.text import visible

if TYPE_CHECKING:
    import pandas as pd

_LABEL = 26
_HEADER = "groups   docs    gain  shuffled       p  adjusted  shuffled by   matters"
_KEY = (
    "The gain is the groups' held-out combined gain in percentage points, weighted by documents. "
    "A context matters if that is positive and beats the same context's {} shuffles, with Holm's "
    "correction at 5% over this run. Otherwise it is not shown to matter, which does not show that "
    "it has no effect."
)
_CROSSED_KEY = "For a,b the test asks what b adds once a is known."


def impact_table(impact: pd.DataFrame) -> Iterator[Text]:
    for study, own in impact.groupby("study", sort=False):
        yield Text(visible(f"Study {study}"), "bold")
        yield Text(pad("context", _LABEL) + _HEADER, "bold")
        for row in own.itertuples():
            label = visible(row.context)
            if cell_len(label) >= _LABEL:
                yield from wrapped(label)
                label = ""
            start = f"{pad(label, _LABEL)}{row.groups:6}{row.documents:7}"
            if row.permutations:
                gains = f"{row.gain:+z8.1f}{row.shuffled_gain:+z10.1f}"
                verdict = f"{row.unit:14}{'yes' if row.significant else 'not shown'}"
                line = f"{start}{gains}{row.p_value:8.3g}{row.p_adjusted:10.3g}  {verdict}"
                yield Text(line, "bold green" if row.significant else "")
                start = ""
            if isinstance(row.note, str):
                yield from wrapped(visible(row.note), start, _LABEL + 15)
        yield Text()
    if shuffles := impact["permutations"].max():
        is_crossed = impact["context"].str.contains(",").any()
        yield from wrapped(
            _KEY.format(shuffles) + f" {_CROSSED_KEY}" * bool(is_crossed), style="dim"
        )
