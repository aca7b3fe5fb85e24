"""The factors of two-class AODE's formula for every row of a cross-validation, counted once.

A row's prediction uses only counts of that row's own values among the rows outside its fold.
Those are the counts over all rows, minus the counts in its fold.

A factor is a vector with every row's value for class 0, then every row's for class 1. Loops run
along these vectors, and so compile to SIMD instructions. A loop that writes two vectors or reads
an index from memory often does not, so profile any change.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from relctx.learning.arrays import MISSING, Codes, Flags, Floats, Integers
from relctx.learning.compiled import kernel

Keys = NDArray[np.uint32]
"""Codes plus 1, so that a missing value is 0. They are unsigned, to spare a test for negatives."""

_COUNT, AS_PARENT, AS_NAIVE = range(3)
"""Each feature's own vectors: n(c, x); P(c, x), or 0 if x cannot be a parent; and P(x | c)."""
_HALF = 32
"""One 64-bit cell counts both classes: class 0 in its low half and class 1 in its high half."""
_LOW = 2**_HALF - 1
_LINE = 8
"""How many 64-bit numbers fit in a cache line."""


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


class Factors(NamedTuple):
    """The vectors from which the scorer builds AODE's prediction for any subset of features."""

    rows: Rows
    keys: Keys
    """The value of each feature in each row."""
    sizes: Integers
    has_missing: Flags
    prior: Floats
    own: Floats
    """Each feature's three vectors, indexed first by `_COUNT`, `AS_PARENT` or `AS_NAIVE`."""
    is_paired: Flags
    """Whether `fill_pairs` has run for each feature."""
    given: Floats
    """[parent, child] is P(x_child | c, x_parent), once either of them is paired."""


@kernel
def prepare(columns: Codes, sizes: Integers, labels: Integers, folds: Integers) -> Factors:
    """Compute the factors of single features, and make room for those of pairs.

    `columns` has a row for each feature, and `folds` has a row for each repeat.
    """
    (repeats, n_rows), n_features, n = folds.shape, len(sizes), _padded(folds.size, _LINE)
    n_folds = repeats * (folds.max() + 1)
    rows = Rows(np.full(n, 2), np.full(n, n_folds, np.uint32), n_folds, repeats, folds.size)
    keys, has_missing = np.zeros((n_features, n), np.uint32), np.zeros(n_features, np.bool_)
    for repeat in range(repeats):
        first = repeat * n_rows
        for i in range(n_rows):
            rows.labels[first + i] = labels[i]
            rows.folds[first + i] = repeat * (n_folds // repeats) + folds[repeat, i]
        for j in range(n_features):
            own_keys, n_missing = keys[j, first:], 0
            for i in range(n_rows):
                own_keys[i] = columns[j, i] - MISSING
                n_missing += columns[j, i] == MISSING
            has_missing[j] = n_missing > 0
    own = vectors(3 * n_features, 2 * n).reshape(3, n_features, 2 * n)
    given = vectors(n_features**2, 2 * n).reshape(n_features, n_features, 2 * n)
    is_paired = np.zeros(n_features, np.bool_)
    factors = Factors(rows, keys, sizes, has_missing, np.empty(2 * n), own, is_paired, given)
    _fill_own(factors)
    return factors


@kernel
def fill_pairs(factors: Factors, member: int) -> None:
    """Compute the factors between `member` and each other feature, with either as the parent."""
    rows, keys, sizes, has_missing, _, own, is_paired, given = factors
    folds, n, step = rows.folds, len(rows.folds), sizes[member] + 1
    table = np.empty((rows.n_folds + 1) * _padded(step * (sizes.max() + 1), 4 * _LINE), np.int64)
    cells, both = np.empty(n, np.uint32), np.empty(2 * n, np.int32)
    others, without_child = np.empty_like(cells), np.empty_like(both)
    is_paired[member] = True
    for j in range(len(sizes)):
        if is_paired[j]:
            continue
        width = _padded(step * (sizes[j] + 1), 4 * _LINE)
        for row in range(n):
            cells[row] = folds[row] * width + keys[j, row] * step + keys[member, row]
        _count_outside(rows, cells, table, width)
        _look_up(table, cells, both)
        for parent, child, stride in ((member, j, step), (j, member, 1)):
            size = float(sizes[child])
            if not has_missing[child]:
                for i in range(2 * n):
                    given[parent, child, i] = (both[i] + 1.0) / (own[_COUNT, parent, i] + size)
                continue
            for row in range(n):  # The cell that pairs the parent's value with no value.
                others[row] = cells[row] - keys[child, row] * stride
            _look_up(table, others, without_child)
            factor = given[parent, child]
            for i in range(2 * n):
                factor[i] = (both[i] + 1.0) / (own[_COUNT, parent, i] - without_child[i] + size)
            _skip_missing(factor, keys[child])


@kernel
def vectors(count: int, length: int) -> Floats:
    """Allocate vectors that each start on a cache line, so that no SIMD load spans two lines."""
    flat = np.empty(count * length + _LINE)
    first = -(np.int64(flat.ctypes.data) // flat.itemsize) % _LINE
    return flat[first : first + count * length].reshape(count, length)


@kernel
def _fill_own(factors: Factors) -> None:
    """Compute the class prior, and each feature's own three vectors."""
    rows, keys, sizes, has_missing, prior, own, _, _ = factors
    folds, n = rows.folds, np.uint64(len(rows.folds))
    table = np.empty((rows.n_folds + 1) * (sizes.max() + 1), np.int64)
    cells, shares, classes = np.empty_like(folds), np.empty(n), np.empty(len(prior), np.int32)
    counts, known = np.empty_like(classes), np.empty_like(classes)
    _count_outside(rows, folds, table, 1)
    _look_up(table, folds, classes)
    for i in range(len(prior)):
        prior[i] = classes[i] + 1

    for j in range(len(sizes)):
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
            own[_COUNT, j, i] = counts[i]
        for i in range(len(prior)):
            own[AS_NAIVE, j, i] = (counts[i] + 1.0) / (known[i] + size)
        if has_missing[j]:
            _skip_missing(own[AS_NAIVE, j], keys[j])
        for row in range(n):
            is_parent = (keys[j, row] > 0) & (counts[row] + counts[n + row] > 0)
            shares[row] = is_parent / (known[row] + known[n + row] + 2 * size)
        for first in (np.uint64(0), n):
            for row in range(n):
                own[AS_PARENT, j, first + row] = (counts[first + row] + 1.0) * shares[row]


@kernel
def _count_outside(rows: Rows, cells: Keys, table: Integers, width: int) -> None:
    """Fill each cell of `table` with the count of its key in the other folds of its repeat.

    A row's cell is `fold * width + key`. The cells after the last fold's are working space.
    """
    labels, per_repeat = rows.labels, rows.n_folds // rows.repeats
    table[: (rows.n_folds + 1) * width] = 0
    for row in range(len(cells)):
        table[cells[row]] += 1 + labels[row] * _LOW
    total = table[rows.n_folds * width :][:width]
    for first in range(0, rows.n_folds, per_repeat):
        total[:] = 0
        for fold in range(first, first + per_repeat):
            own = table[fold * width :]
            for key in range(width):
                total[key] += own[key]
        for fold in range(first, first + per_repeat):
            own = table[fold * width :]
            for key in range(width):
                own[key] = total[key] - own[key]


@kernel
def _look_up(table: Integers, cells: Keys, counts: NDArray[np.int32]) -> None:
    """Copy each row's two counts from `table` into the two halves of `counts`."""
    low, high = counts[: len(cells)], counts[len(cells) :]
    for row in range(len(cells)):
        both = table[cells[row]]
        low[row], high[row] = both & _LOW, both >> _HALF


@kernel
def _skip_missing(factor: Floats, keys: Keys) -> None:
    """Set the factor to 1 in the rows whose value is missing."""
    for half in (factor[: len(keys)], factor[len(keys) :]):
        for row in range(len(keys)):
            half[row] = half[row] if keys[row] else 1.0


@kernel
def _padded(length: int, step: int) -> int:
    """Round up to whole SIMD steps, because a scalar loop over a remainder takes longer."""
    return length + -length % step
