"""The rows that give sizes: rates, slopes and the differences between groups."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from relctx.contexts.effects.inference.intervals import GroupEstimates
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.null_model import CannotTest
from relctx.contexts.effects.inference.questions import ALPHA, PREFERENCE, RATE
from relctx.contexts.effects.inference.screening import MOST_GROUPS
from relctx.contexts.effects.inference.sizes import Sizes, rate_intervals
from relctx.contexts.effects.sample import Sample
from relctx.evaluation.significance import holm
from relctx.learning.arrays import Flags, Floats
from relctx.learning.partition import Partition

Row = dict[str, Any]

_NO_SLOPE = "No finite slope: the feature separates the outcomes, or hardly varies, in this group."


def rate_rows(sample: Sample, is_graded: bool) -> list[Row]:
    """Each group's observed rate. All of its judgements count, with or without a stored page."""
    rows = sample.groups >= 0
    if not rows.any():
        return []
    judgements = sample.judgements(rows, with_features=False)
    judgements = replace(judgements, strata=Partition(np.zeros(rows.sum(), np.int64)))
    groups, relevant = judgements.groups, sample.relevant[rows].astype(np.float64)
    counts = np.bincount(groups.labels)
    columns = {"judgements": counts, "rate": 100 * groups.sums(relevant) / counts}
    if is_graded:
        columns["mean_grade"] = groups.sums(judgements.grades) / counts
    try:
        if groups.size <= MOST_GROUPS:
            low, high = rate_intervals(judgements, relevant)
            columns |= {"ci_low": 100 * low, "ci_high": 100 * high}
    except CannotTest:  # The summary gives the reason.
        pass
    return _rows({"group": sample.group_names, **columns})


def rate_contrasts(
    judgements: Judgements, names: Sequence[str], outcomes: Mapping[str, Floats]
) -> Iterator[Row]:
    """The differences between groups in the mean of each of `outcomes`."""
    sizes = Sizes(judgements)
    for name, values in outcomes.items():
        for row in _contrasts(sizes, sizes.means(values), names):
            yield row | {"feature": name, "question": RATE}


def slope_rows(
    sample: Sample,
    rows: Flags,
    judgements: Judgements,
    names: Sequence[str],
    p_differs: Sequence[float | None],
) -> Iterator[tuple[list[Row], list[Row]]]:
    """For each feature, its row in each group, and its contrasts if its slopes may differ.

    `judgements` are the sample's `rows`, and `names` those of their groups.
    """
    sizes, relevant = Sizes(judgements), sample.relevant[rows]
    among_featured = rows[sample.has_features]
    for feature, scores, p_value in zip(
        sample.features, judgements.scores.T, p_differs, strict=True
    ):
        estimates = sizes.slopes(np.ascontiguousarray(scores))
        slopes = estimates.each()
        values = feature.values[feature.positions]
        low, high = _low_and_high(values)
        values = values[among_featured]
        columns = {
            "group": names,
            "slope": slopes.values,
            "ci_low": slopes.low,
            "ci_high": slopes.high,
            "rate_low": _rates(relevant, values <= low, judgements.groups),
            "rate_high": _rates(relevant, values >= high, judgements.groups),
            "note": [_NO_SLOPE if np.isnan(slope) else None for slope in slopes.values],
        }
        about = {"feature": feature.name, "category": feature.category}
        about_ends = {"low_up_to": low, "high_from": high}
        contrasts = []
        if p_value is not None and p_value <= ALPHA:
            own = {"feature": feature.name, "question": PREFERENCE}
            contrasts = [row | own for row in _contrasts(sizes, estimates, names)]
        yield [row | about | about_ends for row in _rows(columns)], contrasts


def _low_and_high(values: Floats) -> tuple[float, float]:
    """The bounds of a feature's lowest and highest third. Equal values stay on one side."""
    known = values[~np.isnan(values)]
    low, high = np.quantile(known, [1 / 3, 2 / 3], method="nearest")
    if low < high:
        return float(low), float(high)
    above, below = known[known > low], known[known < low]
    if len(above) >= len(below):
        return float(low), float(above.min())
    return float(below.max()), float(high)


def _rates(relevant: Flags, chosen: Flags, groups: Partition) -> Floats:
    """The percentage of each group's `chosen` judgements that are relevant, or NaN without any."""
    counts = groups.sums(chosen.astype(np.float64))
    hits = groups.sums((chosen & relevant).astype(np.float64))
    return np.asarray(100 * hits / np.where(counts > 0, counts, np.nan))


def _contrasts(sizes: Sizes, estimates: GroupEstimates, names: Sequence[str]) -> list[Row]:
    """Each later group minus each earlier one, with Holm's correction over the pairs."""
    later, earlier = sizes.comparable_pairs()
    differences = estimates.differences(later, earlier)
    p_values = differences.p_values
    is_tested = ~np.isnan(p_values)
    p_values[is_tested] = holm(p_values[is_tested])
    columns = {
        "group": [names[group] for group in later],
        "versus": [names[group] for group in earlier],
        "difference": differences.values,
        "ci_low": np.where(is_tested, differences.low, np.nan),
        "ci_high": np.where(is_tested, differences.high, np.nan),
        "p_adjusted": p_values,
    }
    return _rows(columns)


def _rows(columns: Mapping[str, Any]) -> list[Row]:
    """Turn columns into rows of Python's own values, which JSON can hold."""
    lists = [own.tolist() if isinstance(own, np.ndarray) else own for own in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]
