"""The result of `context_effects`: each verdict, and under it the sizes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich.table import Column
from rich.text import Text

from relctx.cli.tables.layout import WIDTH, heading, paragraph, table_lines, wrap
from relctx.output import effect_wording as wording
from relctx.output.text import visible

if TYPE_CHECKING:
    import pandas as pd

_INDENT = 2
_FEATURES_SHOWN = 3
_GROUPS_SHOWN = 12
_NAME_WIDTH = 26
_KEY = (
    "Each p allows for the number of features, and for the contexts of this run. A result that is "
    "not shown may still exist; `relctx plan` tells what a study of this size can find. --show "
    "rates, slopes or contrasts gives every number."
)
_SLOPE_KEY = (
    "A slope is the change in log odds for one standard deviation of a feature's normal scores. "
    "Low and high are the feature's outer thirds. Features go together, so a named one may stand "
    "for another."
)


def effects_tables(tables: Mapping[str, pd.DataFrame]) -> Iterator[Text]:
    from relctx.contexts.effects.correction import significant_slopes  # It loads pandas and scipy.

    named = significant_slopes(tables["slopes"])
    for study, summary in tables["summary"].groupby("study", sort=False):
        yield heading(f"Study {study}")
        noted: set[str] = set()
        for row in summary.itertuples():
            rates, slopes, contrasts = (
                own[(own["study"] == study) & (own["context"] == row.context)]
                for own in (tables["rates"], named, tables["contrasts"])
            )
            yield from paragraph(wording.verdict(row), "bold green" if row.significant else "bold")
            if row.question == "rate":
                yield from _rates(row, rates, contrasts)
            elif row.significant:
                yield from _slopes(slopes)
            if isinstance(row.note, str) and (row.note not in noted or math.isnan(row.p_value)):
                noted.add(row.note)
                yield from _indented(row.note)
            yield Text()
    if len(named):
        yield from paragraph(_SLOPE_KEY, "dim")
    yield from paragraph(_KEY, "dim")


def _rates(row: Any, rates: pd.DataFrame, contrasts: pd.DataFrame) -> Iterator[Text]:
    if row.significant:
        yield from _indented(wording.rate_sentence(rates, contrasts))
    headers = ["judgements", "% relevant (95% interval)"]
    if row.outcome == "grade":
        headers.append("mean grade")
    cells = []
    for own in rates[:_GROUPS_SHOWN].itertuples():
        rate = wording.interval_text(own.rate, own.ci_low, own.ci_high, ".1f")
        cells.append([own.group, f"{own.judgements:,}", rate, f"{own.mean_grade:.2f}"])
    yield from _table(["group"], headers, [own[: 1 + len(headers)] for own in cells])
    if len(rates) > _GROUPS_SHOWN:
        yield from _indented(f"and {len(rates) - _GROUPS_SHOWN:,} more groups")


def _slopes(slopes: pd.DataFrame) -> Iterator[Text]:
    features = [rows for _, rows in slopes.groupby("feature", sort=False)]
    yield from _indented(
        " ".join([wording.named_features(slopes), *wording.slope_sentences(features[0])])
    )
    is_whole = slopes["context"].iloc[0] == "all"
    cells = []
    for rows in features[:_FEATURES_SHOWN]:
        for number, own in enumerate(rows[:_GROUPS_SHOWN].itertuples()):
            slope = wording.interval_text(own.slope, own.ci_low, own.ci_high, "+z.2f")
            rates = [
                "-" if math.isnan(rate) else f"{rate:.0f}%"
                for rate in (own.rate_low, own.rate_high)
            ]
            group = [] if is_whole else [own.group]
            cells.append(["" if number else own.feature, *group, slope, *rates])
    names = ["feature"] if is_whole else ["feature", "group"]
    yield from _table(names, ["slope (95% interval)", "relevant if low", "if high"], cells)
    if len(features[0]) > _GROUPS_SHOWN:
        yield from _indented(f"and {len(features[0]) - _GROUPS_SHOWN:,} more groups")
    shown = slopes[
        slopes["feature"].isin([rows["feature"].iloc[0] for rows in features[:_FEATURES_SHOWN]])
    ]
    for note in shown["note"].dropna().unique():
        yield from _indented(f"- {note}")


def _table(names: Sequence[str], figures: Sequence[str], cells: list[list[str]]) -> Iterator[Text]:
    columns = [Column(name, max_width=_NAME_WIDTH, overflow="fold") for name in names]
    columns += (Column(name, justify="right") for name in figures)
    rows = ([Text(visible(cell)) for cell in row] for row in cells)
    return table_lines(columns, rows, indent=2 * _INDENT)


def _indented(text: str) -> Iterator[Text]:
    return (Text(" " * _INDENT + line) for line in wrap(text, WIDTH - _INDENT))
