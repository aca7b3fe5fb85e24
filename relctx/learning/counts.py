"""The counting core: how often each value, and each pair of values, occurs in each class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from relctx.learning.arrays import Codes, Integers
from relctx.learning.compiled import kernel
from relctx.learning.frames import Sample

MOST_BYTES = 2**30
"""The most memory that one model's tables may take."""

Table = NDArray[np.int32]


class TooManyValues(ValueError):
    """A table would not fit in memory."""


@dataclass(frozen=True)
class Counts:
    """Tables of counts by class, in which every value of every feature has one row, its slot.

    Value `x` of feature `j` has the slot `first[j] + x`. So the slot before `first[j]` counts the
    feature's missing values.
    """

    sizes: Integers
    """The number of values of each feature."""
    first: Integers
    """The slot of each feature's value 0."""
    classes: Integers
    """n(c), the number of rows in each class."""
    singles: Table
    """n(slot, c), the number of rows with each value in each class."""
    pairs: Table
    """n(slot, later slot, c). This table is empty unless pairs were counted."""

    def single(self, j: int) -> Table:
        """n(x_j, c), with a first row for `MISSING`."""
        return self.singles[self._slots(j)]

    def pair(self, i: int, j: int) -> Table:
        """n(x_i, x_j, c), with a first row and column for `MISSING`."""
        if i > j:
            return self.pair(j, i).transpose(1, 0, 2)
        return self.pairs[self._slots(i), self._slots(j)]

    def _slots(self, j: int) -> slice:
        return slice(self.first[j] - 1, self.first[j] + self.sizes[j])


def count_sample(sample: Sample, *, with_pairs: bool) -> Counts:
    return count(sample.codes, sample.sizes, sample.labels, sample.n_classes, with_pairs=with_pairs)


def count(
    codes: Codes, sizes: Integers, labels: Integers, n_classes: int, *, with_pairs: bool
) -> Counts:
    """Count the values in each class, and also the pairs of values if `with_pairs` is true."""
    first = np.cumsum(sizes + 1) - sizes
    slots = int(sizes.sum()) + len(sizes)
    paired = slots if with_pairs else 0
    if (needed := 4 * n_classes * paired**2) > MOST_BYTES:
        raise TooManyValues(
            f"Counting pairs of {sizes.sum()} values would take {needed / 2**30:.1f} GiB."
        )
    singles = np.zeros((slots, n_classes), np.int32)
    pairs = np.zeros((paired, paired, n_classes), np.int32)
    row_slots = np.ascontiguousarray((codes + first).T, np.uint32)
    _fill(
        row_slots,
        labels.astype(np.uint32),
        singles,
        pairs.ravel(),
        np.empty(len(labels), np.uint32),
    )
    return Counts(sizes, first, np.bincount(labels, minlength=n_classes), singles, pairs)


@kernel
def _fill(
    slots: NDArray[np.uint32],
    classes: NDArray[np.uint32],
    singles: Table,
    flat_pairs: Table,
    starts: NDArray[np.uint32],
) -> None:
    """Count the slots and their pairs. `starts` is working space.

    Unsigned indices need no test for being negative.
    """
    n_features, n_rows = slots.shape
    n_slots, n_classes = np.uint32(len(singles)), np.uint32(singles.shape[1])
    for one in range(n_features):
        for row in range(n_rows):
            singles[slots[one, row], classes[row]] += 1
            starts[row] = slots[one, row] * n_slots * n_classes + classes[row]
        if len(flat_pairs) == 0:
            continue
        for other in range(one + 1, n_features):
            for row in range(n_rows):
                flat_pairs[starts[row] + slots[other, row] * n_classes] += 1
