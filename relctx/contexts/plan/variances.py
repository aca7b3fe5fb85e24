"""How much a pilot's participants, topics, pages and other units differ."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import nnls
from scipy.sparse import csr_array, eye_array
from scipy.special import ndtri

from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.null_model import NullModel, fit_intercepts, fit_slopes
from relctx.learning.arrays import Floats
from relctx.learning.partition import Partition

_LARGEST_CORRELATION = 0.9


def standard_deviations(judgements: Judgements) -> dict[str, float]:
    """Those of the units' intercepts, in log odds for one participant and one page.

    The residuals give marginal variances, which are smaller. They are converted through the
    correlation of a normal variable behind the judgements.
    """
    outcomes, steps = judgements.outcomes, judgements.steps
    if steps is None:
        model = fit_intercepts(outcomes, judgements.groups)
    else:  # A trend's groups may be so small that their means would hide the participants'.
        standardised = (steps[:, None] - steps.mean()) / steps.std()
        model = fit_slopes(outcomes, Partition.whole(len(steps)), standardised)
    units = {
        name: unit
        for name, unit in judgements.units.items()
        if unit.size < len(outcomes) and free_values(unit, judgements) > 0
    }
    marginal = _marginal_variances(model, list(units.values()))

    rates = outcomes.mean(axis=0)
    densities = np.exp(-(ndtri(rates) ** 2) / 2) / np.sqrt(2 * np.pi)
    noise_variance = (densities.sum() / (rates * (1 - rates)).sum()) ** 2
    correlations = _correlations(marginal / noise_variance, list(units.values()), ndtri(rates))
    total = correlations.sum()
    scale = noise_variance / (max(1, total / _LARGEST_CORRELATION) - total)
    return dict(zip(units, np.sqrt(scale * correlations).tolist(), strict=True))


def free_values(unit: Partition, judgements: Judgements) -> int:
    """A unit's degrees of freedom, once the groups' means or their trend have been fitted."""
    fitted = len(set(judgements.groups.linked_by(unit)))
    return unit.size - (fitted if judgements.steps is None else min(fitted, 2))


def _correlations(covariances: Floats, units: Sequence[Partition], cuts: Floats) -> Floats:
    """What each unit adds to the correlation of a normal variable that is cut into the outcomes.

    Two judgements of one session also share their participant. The outcomes' covariance is not
    linear in the correlation, so the whole is converted, and the coarser units' part taken off.
    """
    grid = np.linspace(0, _LARGEST_CORRELATION, 91)
    on_grid = _covariances_at(grid, cuts)
    correlations = np.zeros(len(units))
    order = sorted(range(len(units)), key=lambda kind: units[kind].size)
    for place, kind in enumerate(order):
        coarser = [other for other in order[:place] if units[kind].is_nested_in(units[other])]
        whole = np.interp(covariances[[kind, *coarser]].sum(), on_grid, grid)
        correlations[kind] = max(0, whole - correlations[coarser].sum())
    return correlations


def _covariances_at(correlations: Floats, cuts: Floats) -> Floats:
    """The covariance of two outcomes, in units in which it equals a small correlation.

    Its derivative is the sum of the bivariate normal densities at the pairs of cuts (Plackett).
    """
    shared, first, second = correlations[:, None, None], cuts[:, None], cuts
    apart = 1 - shared**2
    exponents = (first**2 - 2 * shared * first * second + second**2) / (2 * apart)
    densities = (np.exp(-exponents) / np.sqrt(apart)).sum(axis=(1, 2))
    return np.asarray(cumulative_trapezoid(densities / densities[0], correlations, initial=0))


def _marginal_variances(model: NullModel, units: Sequence[Partition]) -> Floats:
    """Equate the units' squared sums of residuals to their expected values (Rao's MINQUE).

    Those allow for what the model has fitted. In a pilot of few participants or topics, ignoring
    that would understate how the participants differ, and so overstate the power.
    """
    roots, cells = np.sqrt(model.weights), model.cells
    # These tables' rows are orthonormal, and span the fitted intercepts and the one slope, if any.
    slopes = cells.centre(model.covariates, model.weights) * roots[:, None]
    fitted = [
        _members(cells, roots / np.sqrt(cells.spread(cells.sums(model.weights)))),
        csr_array((slopes / np.linalg.norm(slopes, axis=0)).T),
    ]
    kinds = [*(_members(unit, roots) for unit in units), eye_array(len(roots), format="csr")]
    overlaps = [np.hstack([(kind @ part.T).toarray() for part in fitted]) for kind in kinds]

    expected = np.zeros((len(kinds), len(kinds)))
    for one, other in combinations_with_replacement(range(len(kinds)), 2):
        shared, left, right = kinds[one] @ kinds[other].T, overlaps[one], overlaps[other]
        # This is the squared norm of `shared - left @ right.T`, which is too large to hold.
        expected[one, other] = expected[other, one] = (
            (shared.data**2).sum()
            - 2 * (left * (shared @ right)).sum()
            + ((left.T @ left) * (right.T @ right)).sum()
        )
    observed = np.array([((kind @ (model.residuals / roots)) ** 2).sum() for kind in kinds])
    scales = np.sqrt(expected.diagonal().clip(0)) + 1
    return np.asarray(nnls(expected / scales[:, None], observed / scales)[0][:-1])


def _members(unit: Partition, values: Floats) -> csr_array:
    """A table with a row for each part, which holds the `values` of its judgements."""
    return csr_array((values, (unit.labels, np.arange(len(values)))), (unit.size, len(values)))
