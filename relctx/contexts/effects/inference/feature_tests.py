"""The tests that search the features: whether a slope is 0, and whether groups share it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects.inference.dependence import Dependence
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.effects.inference.null_model import NullModel, fit_intercepts
from relctx.contexts.effects.inference.scores import Block
from relctx.contexts.effects.inference.shared_effects import SharedEffects
from relctx.contexts.effects.inference.sign_flips import (
    Flips,
    UnitScores,
    family_wise_p_values,
    least_p_value,
    unit_scores,
)
from relctx.contexts.effects.inference.units import Units
from relctx.learning.arrays import Floats
from relctx.learning.partition import Partition

ALPHA = 0.05
ROUNDING = 1e-7
"""A column with less than this share of the weights is rounding error, and counts as constant."""


@dataclass(frozen=True)
class Evidence:
    """What a test found."""

    p_values: Floats
    """One for each feature, allowing for all of them, or just one if no features are searched."""
    least_p_value: float = 0.0
    """The smallest p-value that any outcomes could have given in this design."""
    scores: tuple[UnitScores, ...] = ()
    shared: SharedEffects | None = None


def association_test(judgements: Judgements, units: Units, flips: Flips) -> Evidence:
    """Test whether each feature's slope is 0, within the strata. There is one group."""
    model = fit_intercepts(judgements.outcomes, judgements.cells)
    dependence = Dependence.estimate(model.residuals, model.weights, units.varying)

    def contrasts(block: Block) -> Iterator[Floats]:
        scores = _without_rounding(_centred(block.scores, block, model), model)
        yield _centred(dependence.reweight(scores), block, model)

    scores = unit_scores(map(contrasts, judgements.scores.blocks()), model, dependence, units)
    if not scores[0].parts.any():
        raise CannotTest("no_feature_within_strata")
    return Evidence(family_wise_p_values(scores, flips), least_p_value(units), tuple(scores))


def preference_test(judgements: Judgements, units: Units, flips: Flips) -> Evidence:
    """Test whether each feature has the same effect in all groups, within the strata."""
    shared = SharedEffects.fit(judgements)
    model = shared.model
    if np.abs(model.residuals).max() < 0.5 and model.covariates.size:
        raise CannotTest("features_separate")
    dependence = Dependence.estimate(model.residuals, model.weights, units.varying)

    def contrasts(block: Block) -> Iterator[Floats]:
        curve = _SharedCurve(block, model, judgements.strata)
        for member in members(judgements.groups):
            columns = _efficient(curve.remove(curve.line * member), model, dependence)
            yield curve.remove(columns if block.known is None else _centred(columns, block, model))

    scores = unit_scores(map(contrasts, judgements.scores.blocks()), model, dependence, units)
    if not scores[0].parts.any():
        raise CannotTest("no_feature_within_groups")
    p_values = family_wise_p_values(scores, flips)
    return Evidence(p_values, least_p_value(units), tuple(scores), shared)


def added_columns_test(
    contrasts: Iterable[Floats], model: NullModel, units: Units, flips: Flips
) -> Evidence:
    """Test whether some columns add to a model. Each contrast has a column for each hypothesis."""
    dependence = Dependence.estimate(model.residuals, model.weights, units.varying)
    block = (_efficient(columns, model, dependence) for columns in contrasts)
    scores = unit_scores([block], model, dependence, units)
    return Evidence(family_wise_p_values(scores, flips), least_p_value(units), tuple(scores))


def members(groups: Partition) -> Iterator[Floats]:
    """A column that marks each group's judgements. The second of two would repeat the first."""
    for group in range(1 if groups.size == 2 else groups.size):
        yield (groups.labels == group).astype(np.float64)[:, None]


class _SharedCurve:
    """What each feature could explain if all groups shared it: a parabola in each stratum.

    It is taken out of every feature's columns, also of one that the null model does not hold.
    """

    def __init__(self, block: Block, model: NullModel, strata: Partition) -> None:
        self._strata, self._weights = strata, model.weights
        self._terms: list[tuple[Floats, Floats]] = []
        self.line = _centred(block.scores, block, model)
        self._add(self.line)
        self._add(self.remove(_centred(block.scores**2, block, model)))

    def remove(self, columns: Floats) -> Floats:
        strata = self._strata
        for term, information in self._terms:
            slopes = strata.sums(term * columns, self._weights) / information
            columns = columns - term * (slopes if strata.size == 1 else strata.spread(slopes))
        return columns

    def _add(self, term: Floats) -> None:
        information = self._strata.sums(term**2, self._weights)
        is_real = information > ROUNDING * self._strata.sums(self._weights)[:, None]
        self._terms.append((term, np.where(is_real, information, np.inf)))


def _centred(columns: Floats, block: Block, model: NullModel) -> Floats:
    """Centre each column in each cell, among the judgements that have its feature's value.

    The others get 0, so that a slope rests on the pages that have the value.
    """
    cells, weights, known = model.cells, model.weights, block.known
    if known is None:
        return cells.centre(columns, weights)
    totals = cells.sums(known, weights)
    means = cells.sums(columns * known, weights) / np.where(totals > 0, totals, np.inf)
    return (columns - cells.spread(means)) * known


def _efficient(columns: Floats, model: NullModel, dependence: Dependence) -> Floats:
    """Weight the columns for the dependence, and remove what the null model has fitted."""
    unexplained = _without_rounding(model.remove_fitted(columns), model)
    return model.remove_fitted(dependence.reweight(unexplained))


def _without_rounding(columns: Floats, model: NullModel) -> Floats:
    is_real = model.weights @ columns**2 > ROUNDING * model.weights.sum()
    return columns if is_real.all() else columns * is_real
