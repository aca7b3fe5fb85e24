"""How much the judgements of one participant, topic, page or other unit go together."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.optimize import nnls

from relctx.learning.arrays import Floats
from relctx.learning.partition import Partition

_SWEEPS = 3
_HALVING_REPEATS = 50
"""A variance that rests on so many repeated judgements is halved. One that rests on a few pairs is
mostly chance, and would give those pairs most of the weight."""
_LEAST_OWN_SHARE = 0.1
"""At least this share of a residual's variance is taken to be the judgement's own."""


@dataclass(frozen=True)
class Dependence:
    """The covariance of the residuals if each unit adds a random intercept to the log odds.

    The tests use it to weight the judgements. They lose power if it is wrong, but stay valid.
    """

    units: Mapping[str, Partition]
    variances: dict[str, float]
    """The variance of the intercepts of each kind of unit, on the marginal log-odds scale."""
    dispersion: float
    """The variance that is a judgement's own, as a multiple of its weight."""
    weights: Floats

    @classmethod
    def estimate(cls, residuals: Floats, weights: Floats, units: Mapping[str, Partition]) -> Self:
        """By the method of moments, from products of two residuals that share a unit."""
        units = {name: unit for name, unit in units.items() if unit.size < len(residuals)}
        kinds = list(units.values())
        expected = np.zeros((len(kinds), len(kinds)))
        for i, kind in enumerate(kinds):
            expected[i, i] = _sum_of_products(weights, kind)
            for j, other in enumerate(kinds[:i]):
                expected[i, j] = expected[j, i] = _sum_of_products(weights, _finer(kind, other))
        observed = np.array([_sum_of_products(residuals, kind) for kind in kinds])
        scales = np.sqrt(expected.diagonal().clip(0)) + 1
        variances = nnls(expected / scales[:, None], observed / scales)[0] if kinds else observed
        repeats = np.array([len(residuals) - kind.size for kind in kinds])
        variances *= repeats**2 / (repeats**2 + _HALVING_REPEATS**2)

        total = residuals @ residuals
        unshared = max(total - variances.sum() * (weights @ weights), _LEAST_OWN_SHARE * total)
        named = dict(zip(units, variances.tolist(), strict=True))
        return cls(units, named, float(unshared / weights.sum()), weights)

    def reweight(self, columns: Floats) -> Floats:
        """Multiply `columns` by the inverse of the covariance, as generalised least squares does.

        In effect, each unit's mean is subtracted, the more fully the more the units differ.
        """
        weights, varying = self.weights, self._varying()
        means: dict[str, Floats] = {}
        columns = columns.copy()
        for _ in range(_SWEEPS if len(varying) > 1 else 1):
            for name, unit, variance in varying:
                penalty = self.dispersion / variance
                gradients = unit.sums(columns, weights) - penalty * means.get(name, 0)
                steps = gradients / (self._totals[name] + penalty)[:, None]
                means[name] = means.get(name, 0) + steps
                columns -= unit.spread(steps)
        return columns

    def variance_of_scores(self, columns: Floats, not_noise: Collection[str] = ()) -> Floats:
        """The variance of each column's product with the residuals, under this covariance.

        The differences among the units of `not_noise` are left out.
        """
        total = self.dispersion * (self.weights @ columns**2)
        for name, unit, variance in self._varying():
            if name not in not_noise:
                sums = unit.sums(columns, self.weights)
                total += variance * np.einsum("ij,ij->j", sums, sums)
        return np.asarray(total)

    def covariance_of_scores(self, columns: Floats) -> Floats:
        """The covariances among the columns' products with the residuals."""
        total = self.dispersion * columns.T @ (self.weights[:, None] * columns)
        for _, unit, variance in self._varying():
            sums = unit.sums(columns, self.weights)
            total += variance * sums.T @ sums
        return np.asarray(total)

    @cached_property
    def _totals(self) -> dict[str, Floats]:
        return {name: unit.sums(self.weights) for name, unit, _ in self._varying()}

    def _varying(self) -> list[tuple[str, Partition, float]]:
        return [
            (name, self.units[name], variance)
            for name, variance in self.variances.items()
            if variance > 0
        ]


def _finer(first: Partition, second: Partition) -> Partition:
    """The crossing of two units. Where one is nested in the other, that costs nothing."""
    coarse, fine = sorted((first, second), key=lambda unit: unit.size)
    return fine if fine.is_nested_in(coarse) else fine.crossed(coarse)


def _sum_of_products(values: Floats, unit: Partition) -> float:
    """The sum over all ordered pairs of different judgements that share a unit."""
    if unit.size == len(values):
        return 0.0
    return float((np.bincount(unit.labels, values) ** 2).sum() - values @ values)
