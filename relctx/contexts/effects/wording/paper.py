"""The table of verdicts as a paper prints it."""

from collections.abc import Iterator, Sequence

import pandas as pd

from relctx.contexts.effects.outcome import RELEVANT
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.notes import first_notes, placed
from relctx.output.numbers import MISSING, counts
from relctx.output.paper_columns import significance_columns
from relctx.output.text import capitalised, listed

TEXT_COLUMNS = ("Question", "Generalises over", "Significant")
BOUND_DEFINITION = (
    "“At most” gives the largest effect that the data leaves possible, at 95% confidence."
)


def verdict_columns(summary: pd.DataFrame, verdicts: Sequence[Verdict]) -> dict[str, pd.Series]:
    """The columns for the rows of `summary`, whose verdicts these are."""
    scopes = [units_cell(each) for each in verdicts]
    bounds = ["" if each.is_found else each.bound for each in verdicts]
    columns = {
        "Question": summary["question"],
        "Judgements": counts(summary["judgements"]),
        "Generalises over": pd.Series(scopes, summary.index),
        **significance_columns(summary),
    }
    if any(bounds):
        columns["At most"] = pd.Series(bounds, summary.index)
    return columns


def verdict_notes(
    summary: pd.DataFrame, verdicts: Sequence[Verdict], correction: str
) -> Iterator[str]:
    """What the questions and the columns mean, and the caveats without their advice.

    The verdicts have one outcome. `correction` says over what their p-values were adjusted.
    """
    definitions = {each.row.question: each.definition for each in verdicts}
    yield capitalised(listed([f"{name} asks {text}" for name, text in definitions.items()])) + "."
    if verdicts[0].outcome != RELEVANT:
        yield f"The outcome is {verdicts[0].words.noun}."
    yield f"Each p allows for any features that were searched. {correction}"
    units = {each.row.question: each.bound_unit for each in verdicts if _shows_bound(each)}
    if units:
        yield BOUND_DEFINITION
        yield from (f"For the question “{name}”, it is {unit}." for name, unit in units.items())
    texts = [[*each.limits, *each.caveats(with_advice=False)] for each in verdicts]
    yield from first_notes(list(placed(summary, texts)))


def units_cell(verdict: Verdict) -> str:
    """What a result generalises over, and what it holds fixed."""
    if not verdict.is_tested:
        return MISSING
    return f"{verdict.units}, for {verdict.fixed} only" if verdict.fixed else verdict.units


def _shows_bound(verdict: Verdict) -> bool:
    return bool(verdict.bound) and not verdict.is_found
