"""Sets of rows that belong together, such as the judgements of each participant."""

from copy import copy
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import coo_array, csc_array
from scipy.sparse.csgraph import connected_components

from relctx.learning.arrays import Flags, Floats, Integers

_DENSE_LABELS = 8
"""Labels that span at most so many numbers for each row are numbered by counting, not sorting."""


class Partition:
    """Puts each row in one part. The parts are numbered from 0, and none is empty."""

    def __init__(self, labels: Integers) -> None:
        offsets = labels - labels.min() if len(labels) else labels
        if len(labels) and offsets.max() < _DENSE_LABELS * len(labels):
            numbers = (np.bincount(offsets) > 0).cumsum() - 1
            self.labels: Integers = numbers[offsets]
            self.size = int(numbers[-1]) + 1
        else:
            distinct, self.labels = np.unique(labels, return_inverse=True)
            self.size = len(distinct)

    @classmethod
    def whole(cls, rows: int) -> Self:
        """One part that holds all the rows."""
        return cls(np.zeros(rows, np.int64))

    @cached_property
    def counts(self) -> Integers:
        """The number of rows in each part."""
        return np.bincount(self.labels)

    @cached_property
    def _starts(self) -> Integers | None:
        """Where each part begins, if the rows are sorted by part. Sums are then much faster."""
        is_sorted = len(self.labels) and (self.labels[1:] >= self.labels[:-1]).all()
        return np.cumsum(self.counts) - self.counts if is_sorted else None

    @cached_property
    def _members(self) -> csc_array:
        rows = len(self.labels)
        return csc_array((np.ones(rows), self.labels, np.arange(rows + 1)), (self.size, rows))

    def sums(self, values: Floats, weights: Floats | None = None) -> Floats:
        """Add up the rows of `values` within each part, each row times its weight.

        If `values` has a third axis, `weights` may have a column for each entry along it.
        """
        shape = self.size, *values.shape[1:]
        if weights is not None and weights.size != len(weights):
            values, weights = values * weights[:, None], None
        if weights is not None:
            weights = weights.ravel()
            if self.size == 1:
                return np.asarray(weights @ values.reshape(len(values), -1), float).reshape(shape)
        if values.size != len(values):
            members = self._members
            if weights is not None:
                members = copy(members)  # scipy's constructor would take longer than most sums.
                members.data = weights
            return np.asarray(members @ values.reshape(len(values), -1)).reshape(shape)
        column = values.ravel() if weights is None else values.ravel() * weights
        if self._starts is None:
            sums = np.bincount(self.labels, column)
        else:
            sums = np.add.reduceat(column, self._starts, dtype=np.float64)
        return np.asarray(sums, np.float64).reshape(shape)

    def maxima(self, values: Floats) -> Floats:
        """The largest of `values` within each part."""
        if self._starts is not None:
            return np.maximum.reduceat(values, self._starts)
        maxima = np.full(self.size, -np.inf)
        np.maximum.at(maxima, self.labels, values)
        return maxima

    def spread(self, values: Floats) -> Floats:
        """Give each row the entry of `values` that belongs to its part."""
        return values.take(self.labels, axis=0)

    def centre(self, values: Floats, weights: Floats) -> Floats:
        """Subtract from each row of `values` the weighted mean of its part."""
        means = self.sums(values, weights) / self.sums(weights)[:, None]
        return values - (means if self.size == 1 else self.spread(means))

    def take(self, rows: Flags | Integers) -> Self:
        """The same partition of only some rows."""
        return type(self)(self.labels[rows])

    def crossed(self, other: "Partition") -> "Partition":
        """A part for each pair of parts that share a row."""
        if other.size == 1:
            return self
        return Partition(self.labels * other.size + other.labels)

    def owners(self, other: "Partition") -> Integers:
        """For each of these parts, a part of `other` that shares a row with it."""
        owners = np.zeros(self.size, np.int64)
        owners[self.labels] = other.labels
        return owners

    def count_in(self, other: "Partition") -> Integers:
        """How many of these parts occur in each part of `other`."""
        return np.bincount(self.crossed(other).owners(other))

    def is_nested_in(self, other: "Partition") -> bool:
        """Whether each of these parts lies within one part of `other`."""
        if self.size < other.size:
            return False
        return np.array_equal(self.owners(other)[self.labels], other.labels)

    def equals(self, other: "Partition") -> bool:
        """Whether the two have the same parts, however those are numbered."""
        return self.size == other.size and self.is_nested_in(other)

    def linked_by(self, other: "Partition") -> Integers:
        """Number these parts so that those which a chain of `other`'s parts links are equal."""
        if other.size == 1:
            return np.zeros(self.size, np.int64)
        pairs = self.crossed(other)
        ends = pairs.owners(self), self.size + pairs.owners(other)
        links = coo_array((np.ones(pairs.size), ends), shape=(self.size + other.size,) * 2)
        return np.asarray(connected_components(links, directed=False)[1][: self.size], np.int64)
