"""The sizes of effects: each group's rate, and its slope for one feature.

Both are marginal: they describe the judgements of all participants and pages together. With
`--adjust`, a cell's rate or slope is a part for its group plus a part for its stratum, and a
group's estimate is standardised to the whole study's mixture of strata.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from relctx.contexts.effects.inference.intervals import GroupEstimates, Sandwich
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.units import choose_units
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.logistic import CellSlopes, fit_logistic

_STRATUM_PENALTY = 0.1
"""A weak ridge penalty that keeps the slope of a small stratum finite."""
_TINY = 1e-9
_LEAST_EFFECTIVE_PAGES = 3


class Sizes:
    """Estimates rates and slopes from one set of judgements."""

    def __init__(self, judgements: Judgements) -> None:
        self._judgements = judgements
        groups, strata = judgements.groups, judgements.strata
        self._sandwich = Sandwich(groups, choose_units(judgements).partitions)
        self._cell_groups = judgements.owners(groups)
        self._cell_strata = judgements.owners(strata)
        self._design = np.eye(groups.size)[self._cell_groups]
        """A row for each cell, and a column for each group's part and each stratum's part."""
        self._standardised = np.eye(groups.size)
        """A row for each group, which turns the parts into its estimate."""
        if strata.size > 1:
            mixture = np.bincount(strata.labels) / len(strata.labels)
            self._design = np.hstack([self._design, np.eye(strata.size)[self._cell_strata]])
            self._standardised = np.hstack([self._standardised, np.tile(mixture, (groups.size, 1))])

    def comparable_pairs(self) -> tuple[Integers, Integers]:
        """Each later group and earlier group that shared strata link, however indirectly."""
        groups, strata = self._judgements.groups.size, self._judgements.strata.size
        ends = self._cell_groups, groups + self._cell_strata
        links = coo_array((np.ones(len(self._design)), ends), shape=(groups + strata,) * 2)
        components = connected_components(links, directed=False)[1]
        earlier, later = np.triu_indices(groups, 1)
        is_linked = components[earlier] == components[later]
        return later[is_linked], earlier[is_linked]

    def means(self, values: Floats) -> GroupEstimates:
        """Each group's mean of `values`, by least squares."""
        cells, design = self._judgements.cells, self._design
        inverse = np.linalg.pinv(design.T @ (np.bincount(cells.labels)[:, None] * design), 1e-12)
        parts = inverse @ (design.T @ cells.sums(values))
        residuals = values - (design @ parts)[cells.labels]
        loadings = (design @ inverse @ self._standardised.T)[cells.labels]
        estimates = self._standardised @ parts
        return self._sandwich.estimates(estimates, residuals, np.ones(len(values)), loadings)

    def slopes(self, scores: Floats) -> GroupEstimates:
        """Each group's logistic slope for one feature. It is NaN where it has no finite value."""
        judgements, design = self._judgements, self._design
        cells, outcomes, groups = judgements.cells, judgements.outcomes, judgements.groups.size
        is_finite = ~self._is_separated(scores)
        penalties = np.full(design.shape[1], _STRATUM_PENALTY)
        penalties[:groups] = np.where(is_finite, _TINY, 1)

        model = CellSlopes(scores, cells, design, penalties)
        fit = fit_logistic(outcomes, cells, model, np.zeros(design.shape[1]), tolerance=1e-6)
        is_finite &= fit.has_converged
        parts, weights = fit.slopes, fit.residuals.weights
        means = cells.sums(weights, scores) / fit.residuals.cell_weights
        centred = scores[:, None] - cells.spread(means)
        terms = (fit.residuals.errors * centred).sum(axis=1)
        information = (weights * centred**2).sum(axis=1)
        curvature = model.curvature(cells.sums(information))
        loadings = (design @ np.linalg.solve(curvature, self._standardised.T))[cells.labels]
        estimates = self._sandwich.estimates(
            self._standardised @ parts, terms, information, loadings
        )
        is_known = is_finite & (self._effective_pages(information) >= _LEAST_EFFECTIVE_PAGES)
        return replace(estimates, values=np.where(is_known, estimates.values, np.nan))

    def _is_separated(self, scores: Floats) -> Flags:
        """Whether a group's outcomes never overlap in the scores, as with a constant feature."""
        judgements = self._judgements
        is_separated = np.zeros(judgements.groups.size, np.bool_)
        for directed in (scores, -scores):
            overlaps = np.zeros(judgements.cells.size)
            for is_above in judgements.outcomes.T == 1:
                highest_below = self._highest_in_cells(np.where(is_above, -np.inf, directed))
                lowest_above = -self._highest_in_cells(np.where(is_above, -directed, -np.inf))
                overlaps += highest_below > lowest_above
            is_separated |= np.bincount(self._cell_groups, overlaps) == 0
        return is_separated

    def _highest_in_cells(self, values: Floats) -> Floats:
        highest = np.full(self._judgements.cells.size, -np.inf)
        np.maximum.at(highest, self._judgements.cells.labels, values)
        return highest

    def _effective_pages(self, information: Floats) -> Floats:
        """On about how many pages each group's slope rests."""
        judgements = self._judgements
        in_groups = judgements.pages_in_groups
        squares = judgements.groups.sums(
            information * in_groups.sums(information)[in_groups.labels]
        )
        return np.asarray(judgements.groups.sums(information) ** 2 / (squares + _TINY))


def rate_intervals(judgements: Judgements, relevant: Floats) -> tuple[Floats, Floats]:
    """Wilson's interval of each group's rate, at the sample size that its variance implies.

    A rate of 0 or 1 has no variance, so each of its coarsest units counts as one observation.
    """
    rates = Sizes(judgements).means(relevant).each()
    groups, shares = judgements.groups, rates.values.clip(0, 1)
    fewest = np.min([unit.count_in(groups) for unit in choose_units(judgements).partitions], axis=0)
    has_variance = rates.errors > _TINY
    implied = shares * (1 - shares) / np.where(has_variance, rates.errors, 1) ** 2
    sizes = np.where(has_variance, np.minimum(implied, np.bincount(groups.labels)), fewest)
    pull = rates.critical_t**2 / sizes
    middle = (shares + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4) / (1 + pull)
    return (middle - reach).clip(0, 1), (middle + reach).clip(0, 1)
