"""The three questions: association, rate and preference. Each test returns its p-values."""

from collections.abc import Iterator

import numpy as np

from relctx.contexts.effects.inference.dependence import Dependence
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.null_model import (
    CannotTest,
    NullModel,
    fit_intercepts,
    fit_shared_slopes,
)
from relctx.contexts.effects.inference.sign_flips import family_wise_p_values
from relctx.contexts.effects.inference.units import choose_units
from relctx.learning.arrays import Flags, Floats

ASSOCIATION, RATE, PREFERENCE = "association", "rate", "preference"

ALPHA = 0.05

_ROUNDING = 1e-7
"""A column with less than this share of the weights is rounding error, and counts as constant."""


def association_p_values(
    judgements: Judgements, resamples: int, rng: np.random.Generator
) -> Floats:
    """Test whether each feature's slope is 0, within the strata. There is one group."""
    model = fit_intercepts(judgements.outcomes, judgements.cells)
    dependence = Dependence.estimate(model, judgements.units)
    columns = _efficient(judgements.scores, model, dependence)
    if not columns.any():
        raise CannotTest("No feature varies among the judgements that can be compared.")
    units = choose_units(judgements)
    return family_wise_p_values([columns], model, dependence, units, resamples, rng)


def rate_p_values(judgements: Judgements, resamples: int, rng: np.random.Generator) -> Floats:
    """Test whether the groups have the same rate, within the strata. There is one p-value."""
    model = fit_intercepts(judgements.outcomes, judgements.strata)
    dependence = Dependence.estimate(model, judgements.units)
    members = np.column_stack(list(_members(judgements))).astype(np.float64)
    columns = _efficient(members, model, dependence)
    if not columns.any():
        raise CannotTest("The outcome is constant wherever the groups can be compared.")
    contrasts = np.hsplit(columns, columns.shape[1])
    units = choose_units(judgements)
    return family_wise_p_values(contrasts, model, dependence, units, resamples, rng)


def preference_p_values(judgements: Judgements, resamples: int, rng: np.random.Generator) -> Floats:
    """Test whether each feature has the same slope in all groups, within the strata."""
    model = fit_shared_slopes(judgements)
    if np.abs(model.residuals).max() < 0.5 and model.covariates.size:
        raise CannotTest(
            "The features separate the outcomes completely, in the same way in all groups, so no "
            "slope is finite."
        )
    dependence = Dependence.estimate(model, judgements.units)
    strata, weights = judgements.strata, model.weights[:, None]
    scores = model.cells.centre(judgements.scores, model.weights)
    weighted = weights * scores
    information = strata.sums(weighted * scores) + _ROUNDING**2

    def without_shared_slope(columns: Floats) -> Floats:
        """Remove from each feature's column what one slope in each stratum explains."""
        slopes = strata.sums(weighted * columns) / information
        return np.asarray(columns - scores * slopes[strata.labels])

    def contrasts() -> Iterator[Floats]:
        is_comparable = False
        for member in _members(judgements):
            columns = _without_rounding(without_shared_slope(scores * member[:, None]), model)
            is_comparable |= bool(columns.any())
            yield without_shared_slope(_efficient(columns, model, dependence))
        if not is_comparable:
            raise CannotTest("No feature varies within more than one group.")

    units = choose_units(judgements)
    return family_wise_p_values(contrasts(), model, dependence, units, resamples, rng)


TESTS = {ASSOCIATION: association_p_values, RATE: rate_p_values, PREFERENCE: preference_p_values}


def _members(judgements: Judgements) -> Iterator[Flags]:
    """Which judgements each group has. Of two groups, the second would only repeat the first."""
    groups = judgements.groups
    for group in range(1 if groups.size == 2 else groups.size):
        yield groups.labels == group


def _efficient(columns: Floats, model: NullModel, dependence: Dependence) -> Floats:
    """Weight the columns for the dependence, and remove what the null model has fitted."""
    unexplained = _without_rounding(model.remove_fitted(columns), model)
    return model.remove_fitted(dependence.reweight(unexplained))


def _without_rounding(columns: Floats, model: NullModel) -> Floats:
    information = np.einsum("i,ij,ij->j", model.weights, columns, columns)
    return np.where(information > _ROUNDING * model.weights.sum(), columns, 0)
