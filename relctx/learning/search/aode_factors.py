"""The factors of two-class AODE's formula for every row of a cross-validation, counted once.

A row's prediction uses only counts of that row's own values among the rows outside its fold.
Those are the counts over all rows, minus the counts in its fold.

A factor is a vector with every row's value for class 0, then every row's for class 1. Loops run
along these vectors, and so compile to SIMD instructions. A loop that writes two vectors or reads
an index from memory often does not, so profile any change.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from relctx.learning.arrays import MISSING, Codes, Flags, Floats, Integers
from relctx.learning.compiled import inlined, kernel, subroutine

Keys = NDArray[np.uint32]
"""Codes plus 1, so that a missing value is 0. They are unsigned, to spare a test for negatives."""

_COUNT, AS_PARENT, AS_NAIVE = range(3)
"""The vectors of a single feature: n(c, x); P(c, x), or 0 if x cannot be a parent; and P(x | c)."""
_HALF = 32
"""One 64-bit cell counts both classes: class 0 in its low half and class 1 in its high half."""
_LOW = 2**_HALF - 1
_LINE = 8
"""How many 64-bit numbers fit in a cache line."""
_STEP = 4 * _LINE
"""Tables of pairs are padded to whole SIMD steps, because a loop over a remainder is slower."""
_NO_CLASS = 2


class Rows(NamedTuple):
    """The rows of all repeats of the cross-validation, one repeat after another.

    Padding rows fill the last cache line. No fold counts them, and no prediction equals their
    label. `n_real` is the number of rows without the padding.
    """

    labels: Integers
    folds: Keys
    """The fold of each row. The numbering continues from one repeat to the next."""
    n_folds: int
    repeats: int
    n_real: int

    @classmethod
    def of(cls, labels: Integers, folds: Integers) -> Self:
        """`folds` has a row for each repeat."""
        repeats, per_repeat = len(folds), int(folds.max()) + 1
        n, n_folds = folds.size + -folds.size % _LINE, repeats * per_repeat
        all_labels, all_folds = np.full(n, _NO_CLASS), np.full(n, n_folds, np.uint32)
        all_labels[: folds.size] = np.tile(labels, repeats)
        all_folds[: folds.size] = (folds + per_repeat * np.arange(repeats)[:, None]).ravel()
        return cls(all_labels, all_folds, n_folds, repeats, folds.size)


class Features(NamedTuple):
    """The features among which one search selects."""

    keys: Keys
    """The value of each feature in each of the `Rows`."""
    sizes: Integers
    has_missing: Flags

    @classmethod
    def of(cls, columns: Codes, sizes: Integers, rows: Rows) -> Self:
        """`columns` has a row for each feature."""
        keys = np.zeros((len(sizes), len(rows.labels)), np.uint32)
        keys[:, : rows.n_real] = np.tile(columns - MISSING, rows.repeats)
        return cls(keys, sizes, (columns == MISSING).any(axis=1))

    def take(self, chosen: Integers) -> "Features":
        return Features(self.keys.take(chosen, 0), self.sizes[chosen], self.has_missing[chosen])


class Factors(NamedTuple):
    """The vectors from which the scorer builds AODE's prediction for any subset of features."""

    prior: Floats
    singles: Floats
    """Each feature's three vectors, indexed first by `_COUNT`, `AS_PARENT` or `AS_NAIVE`."""
    is_paired: Flags
    """Whether `fill_pairs` has run for each feature."""
    given: Floats
    """The vectors P(x_child | c, x_parent), in the order in which they were computed.

    With an axis each for parent and child, the compiler cannot tell that a pair's two vectors lie
    apart, and divides without SIMD instructions.
    """
    n_given: Integers
    """Its one element is the number of those vectors so far."""
    places: NDArray[np.uint64]
    """[parent, child] is their vector's position in `given`, once either of them is paired."""
    table: Integers
    """Working space for the counts of each fold and key."""
    cells: Keys
    """Working space for two cells of `table` for each row."""
    counts: NDArray[np.int32]
    """Working space for three vectors of counts."""

    @classmethod
    def empty(cls, rows: Rows, n_features: int, n_values: int) -> Self:
        """Make room for up to so many features, each with up to so many values."""
        n = len(rows.labels)
        return cls(
            prior=np.empty(2 * n),
            singles=vectors(3 * n_features, 2 * n).reshape(3, n_features, 2 * n),
            is_paired=np.empty(n_features, np.bool_),
            given=vectors(n_features**2, 2 * n),
            n_given=np.empty(1, np.int64),
            places=np.empty((n_features, n_features), np.uint64),
            table=np.empty((rows.n_folds + 1) * ((n_values + 1) ** 2 + _STEP), np.int64),
            cells=np.empty((2, n), np.uint32),
            counts=np.empty((3, 2 * n), np.int32),
        )


def vectors(count: int, length: int) -> Floats:
    """Allocate vectors that each start on a cache line, so that no SIMD load spans two lines."""
    flat = np.empty(count * length + _LINE)
    first = -(flat.ctypes.data // flat.itemsize) % _LINE
    return flat[first : first + count * length].reshape(count, length)


@kernel
def fill_singles(rows: Rows, features: Features, factors: Factors) -> None:
    """Start on new features: compute the class prior, and each single feature's three vectors."""
    keys, sizes, has_missing = features
    folds, n = rows.folds, np.uint64(len(rows.folds))
    prior, singles, table, cells = factors.prior, factors.singles, factors.table, factors.cells[0]
    classes, counts, known = factors.counts[0], factors.counts[1], factors.counts[2]
    _count_outside(rows, folds, table, np.int64(1))  # A plain 1 would compile a second version.
    _look_up(table, folds, classes)
    for i in range(len(prior)):
        prior[i] = classes[i] + 1
    factors.n_given[0] = 0

    for j in range(len(sizes)):
        factors.is_paired[j] = False
        size, width = float(sizes[j]), sizes[j] + 1
        for row in range(n):
            cells[row] = folds[row] * width + keys[j, row]
        _count_outside(rows, cells, table, width)
        _look_up(table, cells, counts)
        if has_missing[j]:
            for row in range(n):
                cells[row] = folds[row] * width
            _look_up(table, cells, known)
        for i in range(len(prior)):
            known[i] = classes[i] - known[i] if has_missing[j] else classes[i]
        for i in range(len(prior)):
            singles[_COUNT, j, i] = counts[i]
        for i in range(len(prior)):
            singles[AS_NAIVE, j, i] = (counts[i] + 1.0) / (known[i] + size)
        if has_missing[j]:
            _skip_missing(singles[AS_NAIVE, j], keys[j])
        for row in range(n):
            is_parent = (keys[j, row] > 0) & (counts[row] + counts[n + row] > 0)
            share = is_parent / (known[row] + known[n + row] + 2 * size)
            singles[AS_PARENT, j, row] = (counts[row] + 1.0) * share
            singles[AS_PARENT, j, n + row] = (counts[n + row] + 1.0) * share


@inlined
def fill_pairs(rows: Rows, features: Features, factors: Factors, member: int) -> None:
    """Compute the factors between `member` and each other feature, with either as the parent."""
    keys, sizes, has_missing = features
    folds, n, step, table = rows.folds, len(rows.folds), sizes[member] + 1, factors.table
    cells, cells_without_child = factors.cells[0], factors.cells[1]
    both, without_child = factors.counts[0], factors.counts[1]
    given, places, free = factors.given, factors.places, factors.n_given
    factors.is_paired[member] = True
    for j in range(len(sizes)):
        if factors.is_paired[j]:
            continue
        places[member, j], places[j, member] = free[0], free[0] + 1
        free[0] += 2
        width = step * (sizes[j] + 1)
        width += -width % _STEP
        for row in range(n):
            cells[row] = folds[row] * width + keys[j, row] * step + keys[member, row]
        _count_outside(rows, cells, table, width)
        _look_up(table, cells, both)
        if not (has_missing[member] or has_missing[j]):
            # Division is the slowest step, so one serves both directions.
            forward, backward = given[places[member, j]], given[places[j, member]]
            with_member, with_j = factors.singles[_COUNT, member], factors.singles[_COUNT, j]
            member_size, j_size = float(sizes[member]), float(sizes[j])
            for i in range(2 * n):
                of_forward, of_backward = with_member[i] + j_size, with_j[i] + member_size
                shared = (both[i] + 1.0) / (of_forward * of_backward)
                forward[i], backward[i] = shared * of_backward, shared * of_forward
            continue
        for parent, child, stride in ((member, j, step), (j, member, 1)):
            size, factor = float(sizes[child]), given[places[parent, child]]
            with_parent = factors.singles[_COUNT, parent]
            for row in range(n):
                cells_without_child[row] = cells[row] - keys[child, row] * stride
            _look_up(table, cells_without_child, without_child)
            for i in range(2 * n):
                factor[i] = (both[i] + 1.0) / (with_parent[i] - without_child[i] + size)
            _skip_missing(factor, keys[child])


@subroutine
def _count_outside(rows: Rows, cells: Keys, table: Integers, width: int | np.int64) -> None:
    """Fill each cell of `table` with the count of its key in the other folds of its repeat.

    A row's cell is `fold * width + key`. The cells after the last fold's are working space.
    """
    labels, per_repeat = rows.labels, rows.n_folds // rows.repeats
    for cell in range((rows.n_folds + 1) * width):
        table[cell] = 0
    for row in range(len(cells)):
        table[cells[row]] += 1 + labels[row] * _LOW
    total = table[rows.n_folds * width :]
    for first in range(0, rows.n_folds, per_repeat):
        for key in range(width):
            total[key] = 0
        for fold in range(first, first + per_repeat):
            of_fold = table[fold * width :]
            for key in range(width):
                total[key] += of_fold[key]
        for fold in range(first, first + per_repeat):
            of_fold = table[fold * width :]
            for key in range(width):
                of_fold[key] = total[key] - of_fold[key]


@subroutine
def _look_up(table: Integers, cells: Keys, counts: NDArray[np.int32]) -> None:
    """Copy each row's two counts from `table` into the two halves of `counts`."""
    second_class = counts[len(cells) :]
    for row in range(len(cells)):
        both = table[cells[row]]
        counts[row], second_class[row] = both & _LOW, both >> _HALF


@subroutine
def _skip_missing(factor: Floats, keys: Keys) -> None:
    """Set the factor to 1 in the rows whose value is missing."""
    second_class = factor[len(keys) :]
    for row in range(len(keys)):
        if not keys[row]:
            factor[row] = second_class[row] = 1.0
