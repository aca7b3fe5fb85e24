"""From the four tables of `effects` to a verdict in words for each row of the summary."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from relctx.contexts.effects.correction import significant_slopes
from relctx.contexts.effects.questions import QUESTIONS
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.vocabulary import Vocabulary

_NAMES = Vocabulary(names_features=True)


def verdicts_of(
    tables: Mapping[str, pd.DataFrame],
    settings_of: Callable[[Any], Mapping[str, Any]],
    vocabulary: Vocabulary = _NAMES,
) -> list[Verdict]:
    """Word each row of the summary. The tables may hold only one result for each context.

    `settings_of` gives the settings of a row's run.
    """
    rates, all_slopes, contrasts = (
        _by_context(tables[name]) for name in ("rates", "slopes", "contrasts")
    )
    slopes = _by_context(significant_slopes(tables["slopes"]))
    verdicts = []
    for row in tables["summary"].itertuples():
        pairs = contrasts(row)
        parts = rates(row), slopes(row), all_slopes(row), pairs[pairs["question"] == row.question]
        verdicts.append(QUESTIONS[row.question].verdict(row, *parts, settings_of(row), vocabulary))
    return verdicts


def _by_context(table: pd.DataFrame) -> Callable[[Any], pd.DataFrame]:
    """A look-up of the table's rows that have the study and the context of a given row."""
    positions = table.groupby(["study", "context"]).indices
    return lambda row: table.iloc[positions.get((row.study, row.context), [])]
