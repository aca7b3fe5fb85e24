"""How much the judgements of one participant, topic, page or other unit go together."""

from collections.abc import Collection, Iterator, Mapping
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
        sweeps = _SWEEPS if len(self._varying) > 1 else 1
        penalties = {name: self.dispersion / self.variances[name] for name in self._varying}
        pulls: dict[str, Floats] = {}
        columns = columns.copy()
        for _ in range(sweeps):
            for family in self._families:
                sums = family.finest.sums(columns, self.weights)
                columns -= family.finest.spread(family.shifts(sums, penalties, pulls))
        return columns

    def variance_of_scores(self, columns: Floats, not_noise: Collection[str] = ()) -> Floats:
        """The variance of each column's product with the residuals, under this covariance.

        The differences among the units of `not_noise` are left out.
        """
        total = self.dispersion * np.einsum("i,ij,ij->j", self.weights, columns, columns)
        for name, sums in self._sums(columns):
            if name not in not_noise:
                total += self.variances[name] * np.einsum("ij,ij->j", sums, sums)
        return np.asarray(total)

    def covariance_of_scores(self, columns: Floats) -> Floats:
        """The covariances among the columns' products with the residuals."""
        total = self.dispersion * columns.T @ (self.weights[:, None] * columns)
        for name, sums in self._sums(columns):
            total += self.variances[name] * sums.T @ sums
        return np.asarray(total)

    def _sums(self, columns: Floats) -> Iterator[tuple[str, Floats]]:
        """The weighted sums of the columns within each unit, for each kind that varies."""
        for family in self._families:
            sums = family.finest.sums(columns, self.weights)
            yield from ((name, family.added_up(sums, unit)) for name, unit in family.kinds.items())

    @cached_property
    def _varying(self) -> list[str]:
        return [name for name, variance in self.variances.items() if variance > 0]

    @cached_property
    def _families(self) -> list["_Family"]:
        """The kinds that vary, in order. Each joins the family before it if they are nested."""
        runs: list[dict[str, Partition]] = []
        for name in self._varying:
            unit = self.units[name]
            finest = _finest(runs[-1]) if runs else None
            if finest is None or not (unit.is_nested_in(finest) or finest.is_nested_in(unit)):
                runs.append({})
            runs[-1][name] = unit
        return [_Family.of(units, self.weights) for units in runs]


@dataclass(frozen=True)
class _Family:
    """Some kinds of unit in all of which the finest is nested, as sessions are in participants and
    in topics. One pass over the judgements serves them all."""

    finest: Partition
    weights: Floats
    """The weight of each of the finest units."""
    kinds: dict[str, Partition | None]
    """Each kind as a partition of the finest units, or None for those themselves."""

    @classmethod
    def of(cls, units: Mapping[str, Partition], weights: Floats) -> Self:
        finest = _finest(units)
        kinds = {
            name: None if unit is finest else Partition(finest.owners(unit))
            for name, unit in units.items()
        }
        return cls(finest, finest.sums(weights), kinds)

    def shifts(
        self, sums: Floats, penalties: Mapping[str, float], pulls: dict[str, Floats]
    ) -> Floats:
        """Update each kind's shrunken means in turn, and return how far each finest unit moves.

        `sums` are the finest units' weighted sums. `pulls` holds each kind's means times its
        penalty, and is updated in place.
        """
        moves: list[Floats] = []
        for position, (name, kind) in enumerate(self.kinds.items(), 1):
            steps = self.added_up(sums, kind) - pulls.get(name, 0)
            steps *= 1 / (self.added_up(self.weights, kind) + penalties[name])[:, None]
            pull = penalties[name] * steps
            pulls[name] = np.add(pulls[name], pull, out=pull) if name in pulls else pull
            moves.append(steps if kind is None else kind.spread(steps))
            if kind is None:  # What is left of a unit's sum now balances its pull.
                sums = pulls[name]
            elif position < len(self.kinds):
                sums = sums - self.weights[:, None] * moves[-1]
        for move in moves[1:]:
            moves[0] += move
        return moves[0]

    @staticmethod
    def added_up(values: Floats, kind: Partition | None) -> Floats:
        """Add up the finest units' values within each unit of one of `kinds`."""
        return values if kind is None else kind.sums(values)


def _finest(units: Mapping[str, Partition]) -> Partition:
    return max(units.values(), key=lambda unit: unit.size)


def _finer(first: Partition, second: Partition) -> Partition:
    """The crossing of two units. Where one is nested in the other, that costs nothing."""
    coarse, fine = sorted((first, second), key=lambda unit: unit.size)
    return fine if fine.is_nested_in(coarse) else fine.crossed(coarse)


def _sum_of_products(values: Floats, unit: Partition) -> float:
    """The sum over all ordered pairs of different judgements that share a unit."""
    if unit.size == len(values):
        return 0.0
    return float((np.bincount(unit.labels, values) ** 2).sum() - values @ values)
