"""The sizes of effects: each group's mean, and its slope for one feature.

Both are marginal: they describe the judgements of all participants and pages together. With several
strata, a cell's mean or slope is a part for its group plus a part for its stratum, and a group's
estimate is standardised to the whole study's mixture of strata.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from relctx.contexts.effects.inference.estimate import Estimate
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.sandwich import GroupEstimates, Sandwich
from relctx.contexts.effects.inference.units import Units
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.logistic import CellSlopes, fit_logistic
from relctx.learning.partition import Partition

_STRATUM_PENALTY = 0.1
"""A weak ridge penalty that keeps the slope of a small stratum finite."""
_TINY = 1e-9
_TOLERANCE = 1e-4
"""The last step is still taken, which leaves an error of about the square of this."""
_LEAST_EFFECTIVE_PAGES = 3
_SMALL_CELL = 50
_SMALL_STRATUM_PENALTY = 25
"""Slopes fitted to small cells are exaggerated, and so is their mean. This penalty holds them
together, as if they had a standard deviation of 0.2."""
_VALUES_AT_ONCE = 100_000
"""Features are fitted together while their arrays stay so small, and so fit a CPU's cache."""
_LEAST_AT_ONCE = 6
"""numpy is slow on shorter rows, so fewer features are fitted one by one."""


class Sizes:
    """Estimates means and slopes from one set of judgements."""

    def __init__(self, judgements: Judgements, units: Units) -> None:
        self._judgements = judgements
        groups, strata, cells = judgements.groups, judgements.strata, judgements.cells
        self._sandwich = Sandwich(groups, cells, units)
        self._cell_groups = Partition(cells.owners(groups))
        self._design = self._cell_groups.spread(np.eye(groups.size))
        """A row for each cell, and a column for each group's part and each stratum's part."""
        self._standardised = np.eye(groups.size)
        """A row for each group, which turns the parts into its estimate."""
        self._has_small_cells = strata.size > 1 and cells.counts.mean() < _SMALL_CELL
        if strata.size > 1:
            mixture = strata.counts / len(strata.labels)
            self._design = np.hstack([self._design, np.eye(strata.size)[cells.owners(strata)]])
            self._standardised = np.hstack([self._standardised, np.tile(mixture, (groups.size, 1))])

    def means(self, values: Floats, *, for_differences: bool = False) -> GroupEstimates:
        """Each group's mean of `values`, by least squares."""
        cells, design = self._judgements.cells, self._design
        inverse = np.linalg.pinv(design.T @ (cells.counts[:, None] * design), 1e-12)
        parts = inverse @ (design.T @ cells.sums(values))
        residuals = values - cells.spread(design @ parts)
        residuals[np.abs(residuals) < _TINY * np.abs(values).max()] = 0
        loadings = design @ inverse @ self._standardised.T
        estimates = self._standardised @ parts
        information = np.ones(len(values))
        return self._sandwich.estimates(
            estimates, residuals, information, loadings, levels_cancel=for_differences
        )

    def of_features(self, pairs: Sequence[Integers]) -> Iterator[tuple[Estimate, Estimate]]:
        """For each feature, its slope in each group, and the difference in each of some pairs."""
        judgements = self._judgements
        rows, thresholds = judgements.outcomes.shape
        size = rows * max(thresholds, judgements.groups.size) + self._design.size
        width = _VALUES_AT_ONCE // size
        for features in judgements.scores.ranges(width if width >= _LEAST_AT_ONCE else 1):
            slopes = self.slopes(judgements.scores.table(features))
            differences = slopes.combined(pairs, [1, -1])
            yield from zip(slopes.each().rows(), differences.rows(), strict=True)

    def slopes(self, scores: Floats) -> GroupEstimates:
        """Each group's logistic slope for a feature, among the judgements that have its value.

        `scores` may have a column for each of several features. A slope is NaN where it has no
        finite value.
        """
        judgements, design = self._judgements, self._design
        cells, groups = judgements.cells, judgements.groups.size
        outcomes = judgements.outcomes if scores.ndim == 1 else judgements.outcomes[..., None]
        is_missing = np.isnan(scores)
        is_finite = ~self._is_separated(scores)
        start = np.zeros((design.shape[1], *scores.shape[1:]))
        penalties = start + (_SMALL_STRATUM_PENALTY if self._has_small_cells else _STRATUM_PENALTY)
        penalties[:groups] = np.where(is_finite, _TINY, 1)

        scores, known = (
            (np.nan_to_num(scores), 1.0 - is_missing) if is_missing.any() else (scores, None)
        )
        model = CellSlopes(scores, cells, design, penalties)
        fit = fit_logistic(outcomes, cells, model, start, tolerance=_TOLERANCE, row_weights=known)
        errors, weights = fit.residuals.errors, fit.residuals.weights
        means = cells.sums(weights, scores) / fit.residuals.cell_weights
        centred = scores[:, None] - cells.spread(means)
        terms = np.einsum("ik...,ik...->i...", errors, centred)
        information = np.einsum("ik...,ik...->i...", weights, centred**2)
        moves = np.linalg.solve(model.curvature(cells.sums(information)), self._standardised.T)
        shrinkage = self._shrinkage(outcomes, ~is_missing) if self._has_small_cells else 1.0
        loadings = np.tensordot(design, moves.T, (1, 1)) * np.sqrt(shrinkage)
        is_known = is_finite & (self._effective_pages(information) >= _LEAST_EFFECTIVE_PAGES)
        slopes = shrinkage * (self._standardised @ fit.slopes)
        slopes[~(is_known & fit.has_converged)] = np.nan
        return self._sandwich.estimates(slopes, terms, information, loadings)

    def _shrinkage(self, outcomes: Floats, has_value: Flags) -> Floats:
        """For each group, the factor that undoes the bias of an intercept for each small cell.

        Such intercepts double a slope where cells have two judgements, and in general multiply it
        by about n / (n - 1). They do the same to its estimated variance. Only cells in which the
        outcomes differ bear on a slope.
        """
        cells, groups = self._judgements.cells, self._cell_groups
        sizes = cells.sums(has_value.astype(np.float64))
        above = cells.sums(outcomes * has_value[:, None])
        intercepts = ((above > 0) & (above < sizes[:, None])).sum(axis=1)
        return 1 - groups.sums(intercepts) / np.maximum(groups.sums(intercepts * sizes), 1)

    def _is_separated(self, scores: Floats) -> Flags:
        """Whether a group's outcomes never overlap in the scores, as with a constant feature."""
        judgements, (order, starts, places) = self._judgements, self._levels_in_cells
        shape = judgements.cells.size, judgements.outcomes.shape[1] + 1, *scores.shape[1:]
        lowest, highest = np.full((2, *shape), np.nan)
        by_level = scores.take(order, axis=0)
        lowest[places] = np.fmin.reduceat(by_level, starts)
        highest[places] = np.fmax.reduceat(by_level, starts)
        # Whether a higher level of the outcome has a lower score in some cell, and a higher one.
        falls = lowest[:, 1:] < np.fmax.accumulate(highest, axis=1)[:, :-1]
        rises = highest[:, 1:] > np.fmin.accumulate(lowest, axis=1)[:, :-1]
        in_groups = [self._cell_groups.sums(each.sum(axis=1)) for each in (falls, rises)]
        return np.asarray(np.minimum(*in_groups) == 0)

    @cached_property
    def _levels_in_cells(self) -> tuple[Integers, Integers, tuple[Integers, Integers]]:
        """The judgements in the order of their cells and their levels of the outcome, where each
        level of each cell starts in that order, and which cell and level that is."""
        outcomes = self._judgements.outcomes
        levels = outcomes.shape[1] + 1
        keys = self._judgements.cells.labels * levels + outcomes.sum(axis=1).astype(np.int64)
        order = np.argsort(keys, kind="stable")
        distinct, starts = np.unique(keys[order], return_index=True)
        return order, starts, np.divmod(distinct, levels)

    @cached_property
    def _pages_in_groups(self) -> tuple[Partition, Partition]:
        """Each page within each group, and the group of each."""
        pages = self._judgements.groups.crossed(self._judgements.pages)
        return pages, Partition(pages.owners(self._judgements.groups))

    def _effective_pages(self, information: Floats) -> Floats:
        """On about how many pages each group's slope rests."""
        pages, groups = self._pages_in_groups
        held = pages.sums(information)
        return np.asarray(groups.sums(held) ** 2 / (groups.sums(held**2) + _TINY))


def rate_columns(judgements: Judgements, units: Units, yes: Floats) -> dict[str, Floats]:
    """The standard error of each group's share of `yes`, and Wilson's interval at the sample size
    which that error implies.

    A share of 0 or 1 has no variance, so each of its coarsest units counts as one observation.
    """
    rates = Sizes(judgements, units).means(yes).each()
    groups, shares = judgements.groups, rates.values.clip(0, 1)
    fewest = np.min([unit.count_in(groups) for unit in units.partitions], axis=0)
    has_variance = (rates.errors > _TINY) & np.isfinite(rates.errors)
    implied = shares * (1 - shares) / np.where(has_variance, rates.errors, 1) ** 2
    sizes = np.where(has_variance, np.minimum(implied, groups.counts), fewest)
    pull = rates.critical_t**2 / sizes
    middle = (shares + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4) / (1 + pull)
    return {
        "std_error": np.where(has_variance, rates.errors, np.nan),
        "ci_low": (middle - reach).clip(0, 1),
        "ci_high": (middle + reach).clip(0, 1),
    }


def mean_columns(judgements: Judgements, units: Units) -> dict[str, Floats]:
    """Each group's mean outcome, with its standard error and interval.

    An outcome that is never negative, such as a time or a count, tends to be skewed. Its interval
    is therefore found for the logarithm of the mean, and reaches further up than down.
    """
    values = judgements.values
    means = Sizes(judgements, units).means(values).each()
    columns = means.columns("mean")
    if np.isin(values, (0, 1)).all():
        return columns | rate_columns(judgements, units, values)
    if values.min() >= 0:
        ratio = np.exp(means.critical_t * columns["std_error"] / means.values.clip(min=_TINY**2))
        columns |= {"ci_low": means.values / ratio, "ci_high": means.values * ratio}
    return columns
