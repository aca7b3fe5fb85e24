"""How much the judgements of one participant, session, page or cluster go together."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import nnls

from relctx.contexts.effects.inference.null_model import NullModel
from relctx.learning.arrays import Floats
from relctx.learning.partition import Partition

_SWEEPS = 3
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
    def estimate(cls, model: NullModel, units: Mapping[str, Partition]) -> Self:
        """By the method of moments, from products of two residuals that share a unit."""
        residuals, weights = model.residuals, model.weights
        kinds = list(units.values())
        expected = np.zeros((len(kinds), len(kinds)))
        for i, kind in enumerate(kinds):
            expected[i, i] = _sum_of_products(weights, kind)
            for j, other in enumerate(kinds[:i]):
                expected[i, j] = expected[j, i] = _sum_of_products(weights, kind.crossed(other))
        observed = np.array([_sum_of_products(residuals, kind) for kind in kinds])
        scales = np.sqrt(expected.diagonal().clip(0)) + 1
        variances = nnls(expected / scales[:, None], observed / scales)[0]

        total = residuals @ residuals
        own = max(total - variances.sum() * (weights @ weights), _LEAST_OWN_SHARE * total)
        named = dict(zip(units, variances.tolist(), strict=True))
        return cls(units, named, float(own / weights.sum()), weights)

    def reweight(self, columns: Floats) -> Floats:
        """Multiply `columns` by the inverse of the covariance, as generalised least squares does.

        In effect, each unit's mean is subtracted, the more fully the more the units differ.
        """
        weights = self.weights
        means: dict[str, Floats] = {}
        columns = columns.copy()
        for _ in range(_SWEEPS):
            for name, unit, variance in self._varying():
                penalty = self.dispersion / variance
                gradients = unit.sums(weights[:, None] * columns) - penalty * means.get(name, 0)
                steps = gradients / (unit.sums(weights) + penalty)[:, None]
                means[name] = means.get(name, 0) + steps
                columns -= steps[unit.labels]
        return columns

    def variance_of_scores(self, columns: Floats, fixed: Collection[str] = ()) -> Floats:
        """The variance of each column's product with the residuals, under this covariance.

        The `fixed` kinds of unit are no sample, so their differences are not noise.
        """
        weighted = self.weights[:, None] * columns
        total = self.dispersion * np.einsum("ij,ij->j", weighted, columns)
        for name, unit, variance in self._varying():
            if name not in fixed:
                total += variance * (unit.sums(weighted) ** 2).sum(axis=0)
        return np.asarray(total)

    def _varying(self) -> list[tuple[str, Partition, float]]:
        return [(name, self.units[name], own) for name, own in self.variances.items() if own > 0]


def _sum_of_products(values: Floats, unit: Partition) -> float:
    """The sum over all ordered pairs of different judgements that share a unit."""
    if unit.size == len(values):
        return 0.0
    return float((np.bincount(unit.labels, values) ** 2).sum() - values @ values)
