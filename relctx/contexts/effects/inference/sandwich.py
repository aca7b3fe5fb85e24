"""The covariance of the groups' estimates, by the multiway sandwich estimator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from relctx.contexts.effects.inference.cancelling import cancelling_parts
from relctx.contexts.effects.inference.estimate import Estimate, degrees_of_freedom, multiway_views
from relctx.contexts.effects.inference.units import Units
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.partition import Partition

LARGEST_LEVERAGE = 0.99


@dataclass(frozen=True)
class _Contributions:
    """How much of each group's variance the units of one kind are expected to hold."""

    totals: Floats
    products: Floats
    """For each two groups, the sum over the units of the product of their contributions."""
    absorbed: Floats
    """The part of each total that the fit hides."""


@dataclass(frozen=True)
class GroupEstimates:
    """An estimate for each group, and what is needed for its interval and for differences.

    For several features, the arrays have a first axis for those, and the estimates a row for each.
    """

    values: Floats
    covariances: dict[tuple[int, int], Floats]
    """The covariance as seen in each of `Units.clusterings`."""
    contributions: list[_Contributions]
    is_lone: Flags
    """`Units.is_lone`. The variance of such a group is unknown."""

    def each(self) -> Estimate:
        """The estimate of each group."""
        return self.combined([np.arange(len(self.is_lone))], [1])

    def combined(self, groups: Sequence[Integers], signs: Sequence[int]) -> Estimate:
        """Sums and differences of estimates. Each of `groups` is one term of all the sums."""
        terms, factors = np.array(groups), np.array(signs, np.float64)
        pairs = ..., terms[:, None], terms[None, :]
        seen = {
            key: np.einsum("a,b,...abk->...k", factors, factors, covariance[pairs])
            for key, covariance in self.covariances.items()
        }
        degrees = [
            degrees_of_freedom(
                kind.totals[..., terms].sum(axis=-2),
                kind.products[pairs].sum(axis=(-3, -2)),
                kind.absorbed[..., terms].sum(axis=-2),
            )
            for kind in self.contributions
        ]
        values = factors @ self.values[..., terms]
        estimate = Estimate.widest(values, *multiway_views(seen, degrees))
        is_unknown = self.is_lone[terms].any(axis=0)
        return replace(estimate, errors=np.where(is_unknown, np.inf, estimate.errors))


class Sandwich:
    """Estimates covariances from how the judgements' terms add up within units."""

    def __init__(self, groups: Partition, cells: Partition, units: Units) -> None:
        self._groups, self._cells, self._units = groups, cells, units
        self._layouts = {
            key: _Layout(unit, groups, cells) for key, unit in units.clusterings.items()
        }

    def estimates(
        self,
        values: Floats,
        terms: Floats,
        information: Floats,
        loadings: Floats,
        *,
        levels_cancel: bool = False,
    ) -> GroupEstimates:
        """Attach their covariance to the groups' estimated `values`.

        Each judgement has one of `terms`, its part of an estimating equation, and `information`,
        the expected square of that term. Its cell's row of `loadings` says how far a unit of its
        term moves each group's estimate. Give `levels_cancel` if the terms hold the units'
        levels, and the estimates are for differences. For several features, each array has a
        last axis for those.
        """
        totals = self._groups.sums(information)
        totals = np.where(totals > 0, totals, np.inf)
        covariances, contributions = {}, []
        for (kind, other), layout in self._layouts.items():
            held, in_groups = layout.pieces.sums(information), layout.units_in_groups
            # A unit pulls its group's estimate towards itself, which hides some of its residual.
            shares = in_groups.spread(in_groups.sums(held)) / totals[layout.groups]
            leverages = shares.clip(max=LARGEST_LEVERAGE)
            moves = loadings.take(layout.cells, axis=0)
            inflated = layout.pieces.sums(terms) / np.sqrt(1 - leverages)
            influences = layout.units.sums(moves, inflated)
            if levels_cancel and (crossing := self._units.crossing):
                unit, columns = self._units.clusterings[kind, other], self._cells.spread(loadings)
                influences -= cancelling_parts(columns, terms, information, unit, crossing)
            covariances[kind, other] = _products(influences)
            if kind == other:
                squares = moves**2
                sizes = layout.units.sums(squares, held)
                total, absorbed = _total(squares, held), _total(squares, held * leverages)
                contributions.append(_Contributions(total, _products(sizes), absorbed))
        return GroupEstimates(values.T, covariances, contributions, self._units.is_lone)


def _total(by_piece: Floats, weights: Floats) -> Floats:
    """For each feature and each group, the weighted sum over the pieces."""
    return (by_piece.T @ weights.T[..., None])[..., 0]


def _products(by_unit: Floats) -> Floats:
    """For each feature and each two groups, the sum over the units of their values' product."""
    return np.asarray(by_unit.T @ by_unit.T.mT)


class _Layout:
    """One kind of unit, cut into pieces that each lie in one cell."""

    def __init__(self, unit: Partition, groups: Partition, cells: Partition) -> None:
        self.pieces = cells.crossed(unit)
        self.cells, self.groups = self.pieces.owners(cells), self.pieces.owners(groups)
        self.units = Partition(self.pieces.owners(unit))
        """The unit of each piece."""
        self.units_in_groups = Partition(self.groups).crossed(self.units)
