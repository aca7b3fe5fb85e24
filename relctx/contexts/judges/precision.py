"""The standard errors of statistics of items, over the units that `effects` would choose."""

from collections.abc import Mapping

import numpy as np

from relctx.contexts.effects.inference.estimate import Estimate, degrees_of_freedom, multiway_views
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.sandwich import LARGEST_LEVERAGE
from relctx.contexts.effects.inference.scores import Scores
from relctx.contexts.effects.inference.units import choose_units
from relctx.learning.arrays import Floats, Integers
from relctx.learning.partition import Partition

ByClustering = dict[tuple[int, int], Floats]
"""An array for each of `Units.clusterings`."""


class Precision:
    """Turns the items' influences on some statistics into their multiway cluster-robust variance.

    An item's influence is how far it moves a statistic, to first order. Creating this raises
    `CannotTest` if the items have too few units of every kind.
    """

    def __init__(self, units: Mapping[str, Partition], items: Integers) -> None:
        whole = Partition.whole(len(items))
        of_items = {name: unit.take(items) for name, unit in units.items()}
        judgements = Judgements(np.zeros(len(items)), Scores([], [], []), whole, whole, of_items)
        self.units = choose_units(judgements)
        self._leverages = {
            key: (unit.counts / len(items)).clip(max=LARGEST_LEVERAGE)
            for key, unit in self.units.clusterings.items()
        }

    def totals(self, influences: Floats) -> ByClustering:
        """Each unit's influence, given a row for each item and a column for each statistic.

        A unit pulls a statistic towards itself, which hides some of its influence. That is undone
        as in the jackknife.
        """
        return {
            key: unit.sums(influences) / (1 - self._leverages[key])[:, None]
            for key, unit in self.units.clusterings.items()
        }

    def estimate(self, values: Floats, influences: Floats) -> Estimate:
        totals = self.totals(influences)
        return self.with_variances(values, products(totals, totals))

    def with_variances(self, values: Floats, variances: ByClustering) -> Estimate:
        degrees = []
        for kind in range(len(self.units.partitions)):
            squares = np.full(len(values), (self._leverages[kind, kind] ** 2).sum())
            degrees.append(degrees_of_freedom(np.ones(len(values)), squares, squares))
        return Estimate.widest(values, *multiway_views(variances, degrees))


def products(first: ByClustering, second: ByClustering) -> ByClustering:
    """The covariance of each statistic of `first` with the same column of `second`."""
    return {key: np.einsum("ij,ij->j", first[key], second[key]) for key in first}
