"""The rows that give each feature's slope in each group, and the findings that they make up."""

from collections.abc import Iterator, Mapping

import numpy as np

from relctx.contexts.effects import notes
from relctx.contexts.effects.features import Feature
from relctx.contexts.effects.inference.estimate import Estimate
from relctx.contexts.effects.inference.feature_tests import ALPHA, association_test
from relctx.contexts.effects.inference.findings import find_leaders
from relctx.contexts.effects.inference.note import CannotTest, Note
from relctx.contexts.effects.inference.pattern import find_pattern
from relctx.contexts.effects.inference.screening import Needs, screen
from relctx.contexts.effects.inference.sizes import Sizes
from relctx.contexts.effects.size_rows import Row, SizeRows, Tested, as_rows, contrast_rows
from relctx.learning.arrays import Floats


def of_association(tested: Tested) -> SizeRows:
    """Each feature's slope in the undivided study. The bound is that of the slopes themselves."""
    rows, bounds = [], []
    features = _slopes(tested, find_leaders(tested.evidence))
    for (slope, _, [row]), p_value in zip(features, tested.evidence.p_values.tolist(), strict=True):
        rows.append(row | {"p_value": p_value})
        bounds.append(slope.bound)
    return SizeRows({"bound": float(np.fmax.reduce(bounds))}, slopes=rows)


def of_preference(tested: Tested) -> SizeRows:
    """Each feature's slope in each group, and their differences where they may differ."""
    leaders = find_leaders(tested.evidence)
    in_groups = np.array(list(_p_values_in_groups(tested)))
    p_of_zero = (len(in_groups) * in_groups).clip(max=1).T.tolist()
    rows, contrasts, bounds = [], [], []
    for number, (_, differences, slopes) in enumerate(_slopes(tested, leaders)):
        p_differs = float(tested.evidence.p_values[number])
        for row, p_value in zip(slopes, p_of_zero[number], strict=True):
            rows.append(row | {"p_value": p_value, "p_value_differs": p_differs})
        bounds.append(differences.bound)
        if p_differs <= ALPHA:
            contrasts += contrast_rows(differences, slopes[0]["feature"], *tested.pair_names)
    summary = {"bound": float(np.fmax.reduce(bounds))} | _pattern(tested, leaders)
    return SizeRows(summary, contrasts, rows)


def _pattern(tested: Tested, leaders: Mapping[int, int]) -> Row:
    if not leaders or tested.evidence.shared is None:
        return {}
    pattern = find_pattern(
        tested.judgements, tested.units, tested.evidence.shared, leaders, tested.flips
    )
    if pattern.factors is None:
        return {"pattern": pattern.name}
    return {
        "pattern": pattern.name,
        "factor": float(pattern.factors.min()),
        "weaker_group": tested.names[pattern.factors.argmin()],
        "stronger_group": tested.names[pattern.factors.argmax()],
    }


def _slopes(
    tested: Tested, leaders: Mapping[int, int]
) -> Iterator[tuple[Estimate, Estimate, list[Row]]]:
    """For each feature: its slopes, their differences, and its row in each group."""
    sample, ends = tested.sample, _Ends(tested)
    no_slope = notes.worded([Note("no_slope")])
    estimates = Sizes(tested.judgements, tested.units).of_features(tested.pairs)
    for number, (slopes, differences) in enumerate(estimates):
        feature = sample.features[number]
        columns = {
            "group": tested.names,
            **slopes.columns("slope"),
            "note": [no_slope if np.isnan(slope) else None for slope in slopes.values],
        }
        about_ends, at_ends = ends.of(feature)
        about = {"feature": feature.name, "category": feature.category} | about_ends
        if number in leaders:
            about["finding"] = sample.features[leaders[number]].name
        yield slopes, differences, [row | about for row in as_rows(columns | at_ends)]


class _Ends:
    """The outcome in each group, among the judgements that are low and high in a feature."""

    def __init__(self, tested: Tested) -> None:
        sample = tested.sample
        self._groups = tested.judgements.groups
        self._rows = np.flatnonzero(tested.rows[sample.has_features])
        self._name, self._outcomes = "rate", np.where(sample.relevant[tested.rows], 100.0, 0.0)
        if sample.outcome.is_column:
            self._name, self._outcomes = "mean", tested.judgements.values

    def of(self, feature: Feature) -> tuple[Row, dict[str, Floats]]:
        """The bounds of the feature's outer thirds, and the outcome beyond each of them."""
        values = np.ascontiguousarray(feature.values).take(feature.positions)
        low, high = _low_and_high(values)
        values = values.take(self._rows)
        means = {}
        for end, is_beyond in (("low", values <= low), ("high", values >= high)):
            chosen = is_beyond.astype(np.float64)
            counts = self._groups.sums(chosen)
            totals = self._groups.sums(chosen, self._outcomes)
            means[f"{self._name}_{end}"] = totals / np.where(counts > 0, counts, np.nan)
        return {"low_up_to": low, "high_from": high}, means


def _low_and_high(values: Floats) -> tuple[float, float]:
    """The bounds of a feature's lowest and highest third. Equal values stay on one side."""
    known = np.sort(values[~np.isnan(values)])
    low, high = known[np.rint(np.array([1 / 3, 2 / 3]) * (len(known) - 1)).astype(np.int64)]
    if low < high:
        return float(low), float(high)
    above, below = known[known > low], known[known < low]
    if len(above) >= len(below):
        return float(low), float(above.min())
    return float(below.max()), float(high)


def _p_values_in_groups(tested: Tested) -> Iterator[Floats]:
    """Test each feature's slope against 0 in each group, if that group alone has enough units."""
    judgements = tested.judgements
    for group, name in enumerate(tested.names):
        p_values = np.full(len(judgements.scores), np.nan)
        try:
            alone = screen(
                judgements.take(judgements.groups.labels == group), Needs(groups=1), [name]
            )
            if set(tested.units.names) <= alone.units.sampled.keys():
                p_values = association_test(alone.judgements, alone.units, tested.flips).p_values
        except CannotTest:
            pass
        yield p_values
