"""From the four tables of `effects` to a verdict in words for each row of the summary."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from relctx.contexts.data.corpus import CUSTOM
from relctx.contexts.data.votes import INTERACTION
from relctx.contexts.effects.correction import significant_slopes
from relctx.contexts.effects.questions import QUESTIONS
from relctx.contexts.effects.wording.verdict import Verdict


def _with_category(feature: str, category: str) -> str:
    """A study's own features need no category."""
    return feature if category in (CUSTOM, INTERACTION) else f"{feature} ({category})"


def verdicts_of(
    tables: Mapping[str, pd.DataFrame],
    settings_of: Callable[[Any], Mapping[str, Any]],
    explain: Callable[[str, str], str] = _with_category,
) -> list[Verdict]:
    """Word each row of the summary. The tables may hold only one result for each context.

    `settings_of` gives the settings of a row's run, and `explain` names a feature in a sentence.
    """
    rates, slopes, contrasts = map(
        _by_context, (tables["rates"], significant_slopes(tables["slopes"]), tables["contrasts"])
    )
    verdicts = []
    for row in tables["summary"].itertuples():
        pairs = contrasts(row)
        parts = rates(row), slopes(row), pairs[pairs["question"] == row.question]
        verdicts.append(QUESTIONS[row.question].verdict(row, *parts, settings_of(row), explain))
    return verdicts


def _by_context(table: pd.DataFrame) -> Callable[[Any], pd.DataFrame]:
    """A look-up of the table's rows that have the study and the context of a given row."""
    positions = table.groupby(["study", "context"]).indices
    return lambda row: table.iloc[positions.get((row.study, row.context), [])]
