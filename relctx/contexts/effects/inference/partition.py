"""Sets of judgements that belong together, such as those of each participant."""

from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csc_array

from relctx.learning.arrays import Flags, Floats, Integers


class Partition:
    """Puts each judgement in one part. The parts are numbered from 0, and none is empty."""

    def __init__(self, labels: Integers) -> None:
        distinct, self.labels = np.unique(labels, return_inverse=True)
        self.size = len(distinct)

    @cached_property
    def _members(self) -> csc_array:
        rows = len(self.labels)
        return csc_array((np.ones(rows), self.labels, np.arange(rows + 1)), (self.size, rows))

    def sums(self, values: Floats) -> Floats:
        """Add up the rows of `values` within each part."""
        if values.ndim == 1:
            return np.asarray(np.bincount(self.labels, values), np.float64)
        return np.asarray(self._members @ values)

    def centre(self, values: Floats, weights: Floats) -> Floats:
        """Subtract from each row of `values` the weighted mean of its part."""
        means = self.sums(weights[:, None] * values) / self.sums(weights)[:, None]
        return np.asarray(values - means[self.labels])

    def take(self, rows: Flags) -> Self:
        """The same partition of only some judgements."""
        return type(self)(self.labels[rows])

    def crossed(self, other: "Partition") -> Self:
        """A part for each pair of parts that share a judgement."""
        return type(self)(self.labels * other.size + other.labels)

    def count_in(self, other: "Partition") -> Integers:
        """How many of these parts occur in each part of `other`."""
        pairs = np.unique(other.labels * self.size + self.labels)
        return np.bincount(pairs // self.size)

    def is_nested_in(self, other: "Partition") -> bool:
        """Whether each of these parts lies within one part of `other`."""
        return bool(other.count_in(self).max() == 1)
