"""The judgements of one context, as the tests and the estimates take them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.partition import Partition

PARTICIPANT, SESSION, PAGE = "participant", "session", "page"

_MOST_THRESHOLDS = 9


@dataclass(frozen=True)
class Judgements:
    """Each array has a row for each judgement."""

    grades: Floats
    """The outcome, of which only the order counts. A binary outcome is 1 for relevant, else 0."""
    scores: Floats
    """The normal scores of the features, with a column for each."""
    groups: Partition
    strata: Partition
    """The levels of `--adjust`. Without that option, all judgements share one level."""
    units: dict[str, Partition]
    """What makes judgements depend on each other: always the page; the participant and the session
    if they are known; and each column of `--cluster`."""

    @cached_property
    def cells(self) -> Partition:
        """Each group within each stratum."""
        return self.groups.crossed(self.strata)

    @cached_property
    def pages_in_groups(self) -> Partition:
        """Each page within each group."""
        return self.units[PAGE].crossed(self.groups)

    @cached_property
    def outcomes(self) -> Floats:
        """Whether the grade lies above each threshold of the scale, with a column for each.

        A binary outcome has one threshold. A long scale, such as a slider's, is cut at its deciles.
        """
        thresholds = np.unique(self.grades)[:-1]
        if len(thresholds) > _MOST_THRESHOLDS:
            shares = np.linspace(0, 1, _MOST_THRESHOLDS + 2)[1:-1]
            deciles = np.quantile(self.grades, shares, method="lower")
            thresholds = np.unique(np.minimum(deciles, thresholds[-1]))
        return (self.grades[:, None] > thresholds).astype(np.float64)

    def take(self, rows: Flags) -> Self:
        """Only some of the judgements. Their groups, strata and units are numbered anew."""
        if rows.all():
            return self
        return type(self)(
            self.grades[rows],
            self.scores[rows],
            self.groups.take(rows),
            self.strata.take(rows),
            {name: unit.take(rows) for name, unit in self.units.items()},
        )

    def owners(self, partition: Partition) -> Integers:
        """The part of `partition`, the groups or the strata, in which each cell lies."""
        owners = np.zeros(self.cells.size, np.int64)
        owners[self.cells.labels] = partition.labels
        return owners
