"""How groups differ whose slopes differ: in the features' weights, or only in their strength.

A group that judges more noisily has all of its slopes shrunk by one factor, although it favours the
same pages. So a model is fitted in which the groups share one index of the features, and each has
its own factor. Only what that model cannot explain shows other weights.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects.inference.feature_tests import ALPHA, added_columns_test, members
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.effects.inference.null_model import SLOPE_PENALTY, NullModel, fit_slopes
from relctx.contexts.effects.inference.shared_effects import SharedEffects
from relctx.contexts.effects.inference.sign_flips import Flips
from relctx.contexts.effects.inference.sizes import Sizes
from relctx.contexts.effects.inference.units import Units
from relctx.learning.arrays import Flags, Floats

WEIGHTS, STRENGTH, UNDETERMINED = "weights", "strength", "undetermined"

_MOST_LEADERS = 5
_ROUNDS = 2


@dataclass(frozen=True)
class Pattern:
    name: str
    factors: Floats | None = None
    """For `strength`, how much the features count in each group. The largest factor is 1."""


def find_pattern(
    judgements: Judgements,
    units: Units,
    shared: SharedEffects,
    leaders: Mapping[int, int],
    flips: Flips,
) -> Pattern:
    """The pattern of a significant `preference`. `leaders` come from `find_leaders`."""
    leading = list(dict.fromkeys(leaders.values()))
    try:
        for feature in leading[:_MOST_LEADERS]:
            if feature not in shared.features:
                shared = shared.with_feature(judgements, feature)
        covariates = shared.model.covariates
        slopes, factors = _fit_one_index(judgements, shared.model)
        # Other proportions and other directions are two chances, so each gets half of the level.
        if _directions_differ(judgements, units, covariates @ slopes) or _proportions_differ(
            judgements, units, covariates, slopes, factors, flips
        ):
            return Pattern(WEIGHTS)
        is_first = np.array([leaders.get(feature) == leading[0] for feature in shared.features])
        if _rest_follows(judgements, units, shared.model, slopes, is_first, flips):
            return Pattern(STRENGTH, factors.clip(min=0))
    except CannotTest:  # A model did not converge, so nothing more is shown.
        pass
    return Pattern(UNDETERMINED)


def _fit_one_index(judgements: Judgements, model: NullModel) -> tuple[Floats, Floats]:
    """The index's slopes and the groups' factors, fitted in turn."""
    outcomes, cells, groups = judgements.outcomes, judgements.cells, judgements.groups
    covariates = model.covariates
    slopes = _first_direction(judgements, model)
    factors = np.zeros(groups.size)
    for _ in range(_ROUNDS):
        factors = fit_slopes(outcomes, cells, _by_group(judgements, covariates @ slopes)).slopes
        largest = factors[np.abs(factors).argmax()]
        factors, slopes = factors / largest, slopes * largest
        scaled = covariates * groups.spread(factors)[:, None]
        slopes = fit_slopes(outcomes, cells, scaled, slopes).slopes
    return slopes, factors


def _first_direction(judgements: Judgements, model: NullModel) -> Floats:
    """The direction in which the groups' slopes, roughly estimated, are largest.

    The shared slopes would be a poor start, since opposite slopes cancel in them.
    """
    centred = judgements.cells.centre(model.covariates, model.weights)
    information = centred.T @ (model.weights[:, None] * centred)
    root = np.linalg.cholesky(information + SLOPE_PENALTY * np.eye(len(information)))
    shares = judgements.groups.sums(model.weights)[:, None] / model.weights.sum()
    steps = np.linalg.solve(root, judgements.groups.sums(centred, model.residuals).T).T / shares
    _, lengths, directions = np.linalg.svd(np.sqrt(shares) * (model.slopes @ root + steps))
    return np.asarray(np.linalg.solve(root.T, lengths[0] * directions[0]))


def _directions_differ(judgements: Judgements, units: Units, index: Floats) -> bool:
    """Whether the index is shown to raise the outcome in one group, and to lower it in another."""
    slopes = Sizes(judgements, units).slopes(index).each()
    is_shown = slopes.p_values <= ALPHA / (judgements.groups.size - 1)
    return len(set(np.sign(slopes.values[is_shown]))) == 2


def _proportions_differ(
    judgements: Judgements,
    units: Units,
    covariates: Floats,
    slopes: Floats,
    factors: Floats,
    flips: Flips,
) -> bool:
    """Whether a covariate's slopes differ by more than the groups' factors explain."""
    scaled = covariates * judgements.groups.spread(factors)[:, None]
    free = np.hstack([scaled, _by_group(judgements, covariates @ slopes)])
    model = fit_slopes(judgements.outcomes, judgements.cells, free, slopes)
    contrasts = (covariates * member for member in members(judgements.groups))
    return bool(added_columns_test(contrasts, model, units, flips).p_values.min() <= ALPHA / 2)


def _rest_follows(
    judgements: Judgements,
    units: Units,
    shared: NullModel,
    slopes: Floats,
    is_first: Flags,
    flips: Flips,
) -> bool:
    """Whether the other features too count more where the first finding's features do."""
    covariates, groups = shared.covariates, judgements.groups
    first, rest = covariates @ (slopes * is_first), covariates @ (slopes * ~is_first)
    free = np.hstack([covariates, _by_group(judgements, first)])
    model = fit_slopes(judgements.outcomes, judgements.cells, free, shared.slopes)
    factors = model.slopes[-groups.size :]
    column = rest * groups.spread(factors - factors.mean())
    evidence = added_columns_test([column[:, None]], model, units, flips)
    return bool(evidence.p_values[0] <= ALPHA and evidence.scores[0].parts.sum() > 0)


def _by_group(judgements: Judgements, column: Floats) -> Floats:
    """A copy of the column for each group, with 0 outside that group."""
    return judgements.groups.spread(np.eye(judgements.groups.size)) * column[:, None]
