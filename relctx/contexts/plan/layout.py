"""A planned study before its outcomes are drawn."""

from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.scores import Scores
from relctx.contexts.effects.term import Term
from relctx.learning.arrays import Floats, Integers
from relctx.learning.partition import Partition


@dataclass(frozen=True)
class Layout:
    """Who judges which page in which group. Each array has a row for each judgement."""

    term: Term
    groups: Integers
    """The position of each judgement's group in the term."""
    units: dict[str, Partition]
    fixed: frozenset[str]
    """The units of `--fixed`."""
    scores: Scores
    counts: Integers | None = None
    """How many judgements each row stands for, if an outcome counts once for each session."""

    @property
    def size(self) -> int:
        """The number of judgements."""
        return len(self.groups) if self.counts is None else int(self.counts.sum())

    @property
    def group_names(self) -> list[str]:
        """The names of the groups that have a judgement."""
        return self.term.names_among(self.groups)

    def judged(self, values: Floats) -> Judgements:
        """The study with these outcomes, as the tests take it."""
        term, groups = self.term, self.groups
        return Judgements(
            values,
            self.scores,
            Partition(groups),
            Partition.whole(len(groups)),
            self.units,
            self.fixed,
            steps=None if term.steps is None else np.array(term.steps)[groups],
            factors=tuple(Partition(each.places_of(groups)) for each in term.factors),
            counts=self.counts,
        )
