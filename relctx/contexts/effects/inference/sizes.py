"""The sizes of effects: each group's mean, and its slope for one feature.

Both are marginal: they describe the judgements of all participants and pages together. With several
strata, a cell's mean or slope is a part for its group plus a part for its stratum, and a group's
estimate is standardised to the whole study's mixture of strata.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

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


class Sizes:
    """Estimates means and slopes from one set of judgements."""

    def __init__(self, judgements: Judgements, units: Units) -> None:
        self._judgements = judgements
        groups, strata, cells = judgements.groups, judgements.strata, judgements.cells
        self._sandwich = Sandwich(groups, cells, units)
        self._cell_groups = cells.owners(groups)
        self._design = np.eye(groups.size)[self._cell_groups]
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

    def slopes(self, scores: Floats) -> GroupEstimates:
        """Each group's logistic slope for one feature, among the judgements that have its value.

        A slope is NaN where it has no finite value.
        """
        judgements, design = self._judgements, self._design
        cells, groups = judgements.cells, judgements.groups.size
        is_missing = np.isnan(scores)
        is_finite = ~self._is_separated(scores, is_missing)
        penalty = _SMALL_STRATUM_PENALTY if self._has_small_cells else _STRATUM_PENALTY
        penalties = np.full(design.shape[1], penalty, np.float64)
        penalties[:groups] = np.where(is_finite, _TINY, 1)

        scores, known = (
            (np.nan_to_num(scores), 1.0 - is_missing) if is_missing.any() else (scores, None)
        )
        model, start = CellSlopes(scores, cells, design, penalties), np.zeros(design.shape[1])
        fit = fit_logistic(
            judgements.outcomes, cells, model, start, tolerance=_TOLERANCE, row_weights=known
        )
        errors, weights = fit.residuals.errors, fit.residuals.weights
        means = cells.sums(weights, scores) / fit.residuals.cell_weights
        centred = scores[:, None] - cells.spread(means)
        terms = np.einsum("ik,ik->i", errors, centred)
        information = np.einsum("ik,ik->i", weights, centred**2)
        curvature = model.curvature(cells.sums(information))
        shrinkage = self._shrinkage(known)
        loadings = design @ np.linalg.solve(curvature, self._standardised.T) * np.sqrt(shrinkage)
        slopes = shrinkage * (self._standardised @ fit.slopes)
        estimates = self._sandwich.estimates(slopes, terms, information, loadings)
        is_known = is_finite & (self._effective_pages(information) >= _LEAST_EFFECTIVE_PAGES)
        return replace(estimates, values=np.where(is_known & fit.has_converged, slopes, np.nan))

    def _shrinkage(self, known: Floats | None) -> Floats:
        """For each group, the factor that undoes the bias of an intercept for each small cell.

        Such intercepts double a slope where cells have two judgements, and in general multiply it
        by about n / (n - 1). They do the same to its estimated variance. Only cells in which the
        outcomes differ bear on a slope.
        """
        judgements, cells = self._judgements, self._judgements.cells
        if not self._has_small_cells:
            return np.ones(judgements.groups.size)
        known = np.ones(len(judgements.values)) if known is None else known
        sizes = cells.sums(known)
        above = np.column_stack([cells.sums(known * column) for column in judgements.outcomes.T])
        intercepts = ((above > 0) & (above < sizes[:, None])).sum(axis=1)
        used = np.bincount(self._cell_groups, intercepts * sizes)
        return np.asarray(1 - np.bincount(self._cell_groups, intercepts) / np.maximum(used, 1))

    def _is_separated(self, scores: Floats, is_missing: Flags) -> Flags:
        """Whether a group's outcomes never overlap in the scores, as with a constant feature."""
        cells, (levels, places) = self._judgements.cells, self._levels_in_cells
        highest = np.full((2, cells.size, self._judgements.outcomes.shape[1] + 1), -np.inf)
        for extremes, directed in zip(highest, (scores, -scores), strict=True):
            extremes[places] = levels.maxima(np.where(is_missing, -np.inf, directed))
        below = np.maximum.accumulate(highest, axis=2)[..., :-1]
        above = np.maximum.accumulate(highest[..., ::-1], axis=2)[..., -2::-1]
        is_separated = np.zeros(self._judgements.groups.size, np.bool_)
        for highest_below, lowest_above in ((below[0], -above[1]), (below[1], -above[0])):
            in_cells = (highest_below > lowest_above).sum(axis=1)
            is_separated |= np.bincount(self._cell_groups, in_cells) == 0
        return is_separated

    @cached_property
    def _levels_in_cells(self) -> tuple[Partition, tuple[Integers, Integers]]:
        """Each level of the outcome within each cell, and the cell and the level of each."""
        cells = self._judgements.cells
        level_numbers = Partition(self._judgements.outcomes.sum(axis=1).astype(np.int64))
        levels = cells.crossed(level_numbers)
        return levels, (levels.owners(cells), levels.owners(level_numbers))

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
