"""The grades that one judge gave, and the pairs of grades that two judges gave the same items."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.partition import Partition


@dataclass(frozen=True)
class Scale:
    """The grades that occur in a study, from the lowest. A label holds its grade's position."""

    names: list[str]
    is_relevant: Flags
    numbers: Floats | None
    """Each grade as a number, if the grades have an order."""


@dataclass(frozen=True)
class Labels:
    """Each distinct grade that a judge gave an item, sorted by item and grade."""

    items: Integers
    grades: Integers
    shares: Floats
    """The grade's share of the judge's labels for its item. An item's shares add up to 1."""

    @classmethod
    def of(cls, items: Integers, grades: Integers) -> Self:
        """From the item and the grade of each judgement."""
        size = int(grades.max(initial=0)) + 1
        keys, counts = np.unique(items * size + grades, return_counts=True)
        distinct_items, distinct_grades = np.divmod(keys, size)
        totals = np.bincount(distinct_items, counts)
        return cls(distinct_items, distinct_grades, counts / totals[distinct_items])

    @cached_property
    def judged(self) -> Integers:
        """The items that have a label, in order."""
        return np.flatnonzero(np.bincount(self.items))

    def rate(self, scale: Scale) -> float:
        """The percentage of the items that are relevant."""
        return float(100 * self.shares @ scale.is_relevant[self.grades] / len(self.judged))

    def majorities(self, scale: Scale) -> pd.Series:
        """Whether most of each item's labels say relevant. An item whose votes tie is left out."""
        votes = self.shares * np.where(scale.is_relevant[self.grades], 1, -1)
        margins = pd.Series(np.bincount(self.items, votes)[self.judged].round(9), self.judged)
        return margins[margins != 0] > 0

    def medians(self) -> Integers:
        """The median grade of each of `judged`. Of two middle grades, it is the lower."""
        reached = pd.Series(self.shares).groupby(self.items).cumsum().to_numpy().round(9) >= 0.5
        firsts = np.unique(self.items[reached], return_index=True)[1]
        return np.asarray(self.grades[reached][firsts])


@dataclass(frozen=True)
class Pairs:
    """Two grades of one item in each row, with the weight that the pair has in a table."""

    items: Integers
    reference: Integers
    judge: Integers
    weights: Floats

    @classmethod
    def between(cls, reference: Labels, judge: Labels) -> Self:
        """Each label of the judge with each of the reference. An item's pairs weigh 1 together."""
        left, right = _joined(reference.items, judge.items)
        weights = reference.shares[left] * judge.shares[right]
        return cls(reference.items[left], reference.grades[left], judge.grades[right], weights)

    @classmethod
    def among(cls, items: Integers, grades: Integers, people: Integers) -> Self:
        """Each person's labels with each other person's, weighted as in Krippendorff's alpha.

        Two people keep their sides, which gives Cohen's kappa. More are paired both ways round,
        which gives Fleiss's.
        """
        ratings = Partition(items).crossed(Partition(people))
        shares = ratings.spread(1 / ratings.counts)
        raters = np.bincount(items, shares).round()[items]
        if len(np.unique(people[raters > 1])) == 2:
            is_first = people == people[raters > 1].min()
            sides = (is_first & (raters > 1), ~is_first & (raters > 1))
            return cls.between(*(Labels.of(items[side], grades[side]) for side in sides))

        # All pairs of an item's labels, less those within one rating. Pairing the distinct grades,
        # and not the people, keeps this small where hundreds rated each item.
        parts = []
        for sets, sign in ((Partition(items), 1), (ratings, -1)):
            alike = sets.crossed(Partition(grades))
            rows, totals = np.unique(alike.labels, return_index=True)[1], alike.sums(shares)
            left, right = _joined(sets.labels[rows], sets.labels[rows])
            others = raters[rows[left]] - 1
            weights = sign * totals[left] * totals[right] / (2 * others.clip(min=1))
            part = items[rows[left]], grades[rows[left]], grades[rows[right]], weights
            parts.append([column[others > 0] for column in part])
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def shared(self) -> Integers:
        """The items that have a pair, in order."""
        return np.flatnonzero(np.bincount(self.items))

    def only(self, items: Integers) -> Self:
        """The pairs of some of the shared items."""
        if len(items) == len(self.shared):
            return self
        rows = np.isin(self.items, items)
        return type(self)(
            self.items[rows], self.reference[rows], self.judge[rows], self.weights[rows]
        )

    def table(self, size: int) -> Floats:
        """The confusion table of so many grades, with a row for each grade of the reference."""
        cells = np.bincount(self.reference * size + self.judge, self.weights, size * size)
        return np.asarray(cells.reshape(size, size).round(9), np.float64)

    def influences(self, gradient: Floats) -> Floats:
        """How far each of `shared` moves a statistic, given its gradient in the table's shares."""
        shares = self.weights / self.weights.sum()
        moves = gradient[self.reference, self.judge]
        influences = np.bincount(self.items, shares * (moves - shares @ moves))
        return np.asarray(influences[self.shared], np.float64)


def _joined(left: Integers, right: Integers) -> tuple[Integers, Integers]:
    """The positions of all pairs of equal keys, in two sorted arrays."""
    starts, ends = (np.searchsorted(right, left, side) for side in ("left", "right"))
    counts = ends - starts
    in_left = np.repeat(np.arange(len(left)), counts)
    steps = np.arange(len(in_left)) - np.repeat(np.cumsum(counts) - counts, counts)
    return in_left, starts[in_left] + steps
