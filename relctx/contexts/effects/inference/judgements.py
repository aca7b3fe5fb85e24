"""The judgements of one context, as the tests and the estimates take them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from relctx.contexts.effects.inference.scores import Scores
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.partition import Partition
from relctx_studies.grouping.design import PAGE

_MOST_THRESHOLDS = 9


@dataclass(frozen=True)
class Judgements:
    """Each array has a row for each judgement."""

    values: Floats
    """The outcome. A binary one is 1 for yes, and 0 for no."""
    scores: Scores
    groups: Partition
    strata: Partition
    """The levels within which the groups are compared: those of `--adjust` and of fixed units."""
    units: dict[str, Partition]
    """What makes judgements depend on each other: the design's units, and those of `--cluster`."""
    fixed: frozenset[str] = frozenset()
    """The units of `--fixed`."""
    required: frozenset[str] = frozenset()
    """The units of `--cluster`, which are never held fixed."""
    steps: Floats | None = None
    """For a trend, the place of each judgement's group in the order."""
    factors: tuple[Partition, ...] = ()
    """For an interaction, the two contexts whose crossing gives the groups."""
    counts: Integers | None = None
    """How many judgements each row stands for, if an outcome counts once for each session."""

    @cached_property
    def cells(self) -> Partition:
        """Each group within each stratum."""
        return self.groups.crossed(self.strata)

    @cached_property
    def links(self) -> Integers:
        """A number for each group. Groups that shared strata link, however indirectly, share it."""
        return self.groups.linked_by(self.strata)

    @cached_property
    def pages(self) -> Partition:
        """The pages. Where a row stands for several pages, each row counts as one."""
        return self.units.get(PAGE) or Partition(np.arange(len(self.values)))

    @cached_property
    def outcomes(self) -> Floats:
        """Whether the outcome lies above each threshold of its scale, with a column for each.

        A binary outcome has one threshold. A long scale, such as a time, is cut at its deciles. So
        only the order of the values counts in a test, and skew does no harm.
        """
        thresholds = np.unique(self.values)[:-1]
        if len(thresholds) > _MOST_THRESHOLDS:
            shares = np.linspace(0, 1, _MOST_THRESHOLDS + 2)[1:-1]
            deciles = np.quantile(self.values, shares, method="lower")
            thresholds = np.unique(np.minimum(deciles, thresholds[-1]))
        return (self.values[:, None] > thresholds).astype(np.float64)

    def take(self, rows: Flags) -> Self:
        """Only some of the judgements. Their groups, strata and units are numbered anew."""
        if rows.all():
            return self
        return replace(
            self,
            values=self.values[rows],
            scores=self.scores.take(rows),
            groups=self.groups.take(rows),
            strata=self.strata.take(rows),
            units={name: unit.take(rows) for name, unit in self.units.items()},
            steps=None if self.steps is None else self.steps[rows],
            factors=tuple(factor.take(rows) for factor in self.factors),
            counts=None if self.counts is None else self.counts[rows],
        )
