"""95% intervals that allow for several kinds of unit, by the multiway sandwich estimator."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import stdtr, stdtrit

from relctx.learning.arrays import Floats, Integers
from relctx.learning.partition import Partition

_LARGEST_LEVERAGE = 0.99
_MOST_DEGREES = 1e6


@dataclass(frozen=True)
class Intervals:
    """Some estimates, with their standard errors and the degrees of freedom of those."""

    values: Floats
    errors: Floats
    degrees: Floats

    @property
    def critical_t(self) -> Floats:
        return np.asarray(stdtrit(self.degrees, 0.975))

    @property
    def low(self) -> Floats:
        return self.values - self.critical_t * self.errors

    @property
    def high(self) -> Floats:
        return self.values + self.critical_t * self.errors

    @property
    def p_values(self) -> Floats:
        """Two-sided, for the hypothesis that the true value is 0."""
        errors = np.where(self.errors > 0, self.errors, np.nan)
        return np.asarray(2 * stdtr(self.degrees, -np.abs(self.values) / errors))


@dataclass(frozen=True)
class GroupEstimates:
    """An estimate for each group, and what is needed for its interval and for differences."""

    values: Floats
    covariances: dict[tuple[int, int], Floats]
    """The covariance as seen in each kind of unit (k, k), and in each crossing of two kinds."""
    sizes: list[Floats]
    """For each kind of unit, how much of each group's variance each unit is expected to hold."""

    def each(self) -> Intervals:
        """The estimate of each group."""
        return self._combine(np.eye(len(self.values)), self.values)

    def differences(self, first: Integers, second: Integers) -> Intervals:
        """The estimate of each `first` group minus that of its `second` group."""
        identity = np.eye(len(self.values))
        values = self.values[first] - self.values[second]
        return self._combine(identity[first] - identity[second], values)

    def _combine(self, weights: Floats, values: Floats) -> Intervals:
        seen = {
            key: ((weights @ own) * weights).sum(axis=1) for key, own in self.covariances.items()
        }
        kinds = range(len(self.sizes))
        variance, degrees = np.zeros(len(weights)), np.full(len(weights), _MOST_DEGREES)
        for kind, sizes in enumerate(self.sizes):
            unseen = (
                (seen[other, other] - seen[min(kind, other), max(kind, other)]).clip(min=0)
                for other in kinds
            )
            variance = np.maximum(variance, seen[kind, kind] + sum(unseen))
            # Units of unequal size count for fewer, as in Kish's effective sample size.
            total = np.abs(weights) @ sizes.sum(axis=0)
            squares = ((np.abs(weights) @ (sizes.T @ sizes)) * np.abs(weights)).sum(axis=1)
            units = np.divide(total**2, squares, np.full(len(total), np.inf), where=squares > 0)
            degrees = np.minimum(degrees, (units - 1).clip(min=1))
        return Intervals(values, np.sqrt(variance), degrees)


class Sandwich:
    """Estimates covariances from how the judgements' terms add up within units."""

    def __init__(self, groups: Partition, units: Sequence[Partition]) -> None:
        self._groups = groups
        self._units = {(kind, kind): unit for kind, unit in enumerate(units)}
        for first, second in combinations(range(len(units)), 2):
            self._units[first, second] = units[first].crossed(units[second])
        self._in_groups = {key: unit.crossed(groups) for key, unit in self._units.items()}
        self._has_several = [unit.count_in(groups) > 1 for unit in units]

    def estimates(
        self, values: Floats, terms: Floats, information: Floats, loadings: Floats
    ) -> GroupEstimates:
        """Attach their covariance to the groups' estimated `values`.

        Each judgement has one of `terms`, its part of an estimating equation, and `information`,
        the expected square of that term. Its row of `loadings` says how far a unit of its term
        moves each group's estimate.
        """
        totals = self._groups.sums(information)[self._groups.labels]
        shares = np.divide(information, totals, np.zeros(len(totals)), where=totals > 0)
        covariances = {}
        for key, unit in self._units.items():
            # A unit pulls its group's estimate towards itself, which hides some of its residual.
            in_group = self._in_groups[key]
            leverage = in_group.sums(shares).clip(max=_LARGEST_LEVERAGE)[in_group.labels]
            influences = unit.sums((terms / np.sqrt(1 - leverage))[:, None] * loadings)
            covariances[key] = influences.T @ influences
        sizes = [
            self._units[kind, kind].sums(information[:, None] * loadings**2) * has_several
            for kind, has_several in enumerate(self._has_several)
        ]
        return GroupEstimates(values, covariances, sizes)
