"""The rows of the tables `agreement` and `confusion`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from relctx.contexts.effects.inference.estimate import Estimate
from relctx.contexts.effects.inference.note import CannotTest, Note
from relctx.contexts.effects.notes import unit_columns
from relctx.contexts.effects.size_rows import Row
from relctx.contexts.judges import notes
from relctx.contexts.judges.best import versus_best
from relctx.contexts.judges.coefficients import COEFFICIENTS, RATE_DIFFERENCE
from relctx.contexts.judges.comparison import Comparison
from relctx.contexts.judges.panel import Panel
from relctx.contexts.judges.precision import Precision
from relctx.learning.arrays import Floats

_ROUNDING = 1e-12


def agreement_rows(comparisons: Sequence[Comparison]) -> dict[str, dict[str, Row]]:
    """The row of each judge and measure."""
    by_name = {comparison.name: comparison for comparison in comparisons}
    rows = {name: _measured(comparison) for name, comparison in by_name.items()}
    leads = cache(partial(_leads, by_name))
    for measure in COEFFICIENTS:
        merits = {
            name: _direction(measure, measured[measure]["estimate"]) * measured[measure]["estimate"]
            for name, measured in rows.items()
            if "estimate" in measured[measure]
        }

        def lead(judge: str, other: str, measure: str = measure) -> Estimate | None:
            return leads(judge, other).get(measure)

        for name, columns in versus_best(merits, lead).items():
            rows[name][measure] |= columns
    return rows


def ceiling_rows(panel: Panel) -> list[Row]:
    """How far the reference's people agree with each other, if several judged the same items."""
    if panel.ceiling is None:
        return []
    name = f"{panel.reference_name} (ceiling)"
    comparison = Comparison(name, panel.reference, panel.ceiling, panel.scale, panel.items)
    about = {"judge": name, "ceiling": True, "skipped": 0}
    return [
        about | {"measure": measure} | row
        for measure, row in _measured(comparison).items()
        if measure != RATE_DIFFERENCE
    ]


def confusion_rows(comparison: Comparison) -> Iterator[Row]:
    """The number of items that have each pair of grades."""
    names = comparison.scale.names
    for reference, judge in np.argwhere(comparison.table).tolist():
        yield {
            "judge": comparison.name,
            "reference_grade": names[reference],
            "judge_grade": names[judge],
            "reference_position": reference,
            "judge_position": judge,
            "items": comparison.table[reference, judge],
        }


def estimate_columns(estimate: Estimate, lowest: float, highest: float) -> Row:
    """The columns of one estimate, whose interval stays within the values that it can take."""
    row: Row = {name: float(values[0]) for name, values in estimate.columns("estimate").items()}
    if np.isnan(row["std_error"]):
        return row | {"note": notes.worded([Note("no_variance")])}
    return row | {"ci_low": max(row["ci_low"], lowest), "ci_high": min(row["ci_high"], highest)}


def _measured(comparison: Comparison) -> dict[str, Row]:
    """Each measure's estimate, or the reason why it has none."""
    rows: dict[str, Row] = {measure: dict(comparison.counts) for measure in COEFFICIENTS}
    try:
        comparison.check()
        precision = Precision(comparison.items.units, comparison.pairs.shared)
    except CannotTest as refusal:
        return {name: row | {"note": notes.worded(refusal.notes)} for name, row in rows.items()}
    for measure, row in rows.items():
        try:
            estimate = _estimate(precision, *_with_influences(comparison, measure))
        except CannotTest as refusal:
            row["note"] = notes.worded(refusal.notes)
        else:
            reach = 100 if measure == RATE_DIFFERENCE else 1
            row |= estimate_columns(estimate, -reach, reach) | unit_columns(precision.units)
    return rows


def _leads(comparisons: Mapping[str, Comparison], judge: str, other: str) -> dict[str, Estimate]:
    """How much better `judge` is than `other` in each measure, on the items that they share."""
    both = [comparisons[judge], comparisons[other]]
    shared = np.intersect1d(both[0].pairs.shared, both[1].pairs.shared, assume_unique=True)
    first, second = (replace(each, pairs=each.pairs.only(shared)) for each in both)
    try:
        first.check()
        second.check()
        precision = Precision(first.items.units, shared)
    except CannotTest:
        return {}
    leads = {}
    for measure in COEFFICIENTS:
        try:
            merit, influences = _merit(first, measure)
            other_merit, other_influences = _merit(second, measure)
        except CannotTest:
            continue
        leads[measure] = _estimate(precision, merit - other_merit, influences - other_influences)
    return leads


def _with_influences(comparison: Comparison, measure: str) -> tuple[float, Floats]:
    coefficient = COEFFICIENTS[measure](comparison.table, comparison.scale)
    return coefficient.value, comparison.pairs.influences(coefficient.gradient)


def _merit(comparison: Comparison, measure: str) -> tuple[float, Floats]:
    """A measure, turned so that higher is better, with its influences."""
    value, influences = _with_influences(comparison, measure)
    direction = _direction(measure, value)
    return direction * value, direction * influences


def _direction(measure: str, value: float) -> int:
    """Whether a higher value would be better (1) or worse (-1). Rates are best when equal."""
    return -1 if measure == RATE_DIFFERENCE and value > 0 else 1


def _estimate(precision: Precision, value: float, influences: Floats) -> Estimate:
    estimate = precision.estimate(np.array([value]), influences[:, None])
    return replace(estimate, errors=np.where(estimate.errors > _ROUNDING, estimate.errors, 0))
