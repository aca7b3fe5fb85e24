"""The factors of two-class AODE's formula for every row of a cross-validation, counted once.

A row's prediction uses only counts of that row's own values among the rows outside its fold.
Those are the counts over all rows, less its fold's.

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
"""Unsigned, which spares numba a test for negative indices. A missing value is key 0."""

# Each feature's own vectors: n(c, x); P(c, x), or 0 if x cannot be a parent; and P(x | c).
_COUNT, AS_PARENT, AS_NAIVE = range(3)
# One 64-bit cell counts both classes: class 0 in its low half and class 1 in its high half.
_HALF = 32
_LOW = 2**_HALF - 1
_LINE = 8
"""The numbers in a cache line."""


class Rows(NamedTuple):
    """The repeats of the cross-validation stand one after another. Fillers follow to the end of a
    cache line: no fold counts them, and no prediction equals their label."""

    labels: Integers
    folds: Keys
    """Numbered through all the repeats."""
    n_folds: int
    repeats: int
    n_real: int


class Factors(NamedTuple):
    rows: Rows
    keys: Keys
    """By feature and row."""
    sizes: Integers
    has_gaps: Flags
    prior: Floats
    own: Floats
    is_paired: Flags
    given: Floats
    """[parent, child] is P(x_child | c, x_parent), once either of them is paired."""


@kernel
def prepare(columns: Codes, sizes: Integers, labels: Integers, folds: Integers) -> Factors:
    """`columns` has a row for each feature, and `folds` one for each repeat."""
    (repeats, n_rows), n_features, n = folds.shape, len(sizes), _padded(folds.size, _LINE)
    n_folds = repeats * (folds.max() + 1)
    rows = Rows(np.full(n, 2), np.full(n, n_folds, np.uint32), n_folds, repeats, folds.size)
    keys, has_gaps = np.zeros((n_features, n), np.uint32), np.zeros(n_features, np.bool_)
    for repeat in range(repeats):
        first = repeat * n_rows
        for i in range(n_rows):
            rows.labels[first + i] = labels[i]
            rows.folds[first + i] = repeat * (n_folds // repeats) + folds[repeat, i]
        for j in range(n_features):
            own_keys, gaps = keys[j, first:], 0
            for i in range(n_rows):
                own_keys[i] = columns[j, i] - MISSING
                gaps += columns[j, i] == MISSING
            has_gaps[j] = gaps > 0
    own = vectors(3 * n_features, 2 * n).reshape(3, n_features, 2 * n)
    given = vectors(n_features**2, 2 * n).reshape(n_features, n_features, 2 * n)
    is_paired = np.zeros(n_features, np.bool_)
    factors = Factors(rows, keys, sizes, has_gaps, np.empty(2 * n), own, is_paired, given)
    _fill_own(factors)
    return factors


@kernel
def fill_pairs(factors: Factors, member: int) -> None:
    """Both ways between `member` and the other features."""
    rows, keys, sizes, has_gaps, _, own, is_paired, given = factors
    folds, n, step = rows.folds, len(rows.folds), sizes[member] + 1
    table = np.empty((rows.n_folds + 1) * _padded(step * (sizes.max() + 1), 4 * _LINE), np.int64)
    cells, both = np.empty(n, np.uint32), np.empty(2 * n, np.int32)
    others, lacking = np.empty_like(cells), np.empty_like(both)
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
            if not has_gaps[child]:
                for i in range(2 * n):
                    given[parent, child, i] = (both[i] + 1.0) / (own[_COUNT, parent, i] + size)
                continue
            for row in range(n):  # The cell that pairs the parent's value with no value.
                others[row] = cells[row] - keys[child, row] * stride
            _look_up(table, others, lacking)
            factor = given[parent, child]
            for i in range(2 * n):
                factor[i] = (both[i] + 1.0) / (own[_COUNT, parent, i] - lacking[i] + size)
            _skip_gaps(factor, keys[child])


@kernel
def vectors(count: int, length: int) -> Floats:
    """Each starts on a cache line, so that no SIMD load straddles two."""
    flat = np.empty(count * length + _LINE)
    first = -(np.int64(flat.ctypes.data) // flat.itemsize) % _LINE
    return flat[first : first + count * length].reshape(count, length)


@kernel
def _fill_own(factors: Factors) -> None:
    rows, keys, sizes, has_gaps, prior, own, _, _ = factors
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
        if has_gaps[j]:
            for row in range(n):
                cells[row] = folds[row] * width
            _look_up(table, cells, known)
        for i in range(len(prior)):
            known[i] = classes[i] - known[i] * has_gaps[j]
        for i in range(len(prior)):
            own[_COUNT, j, i] = counts[i]
        for i in range(len(prior)):
            own[AS_NAIVE, j, i] = (counts[i] + 1.0) / (known[i] + size)
        if has_gaps[j]:
            _skip_gaps(own[AS_NAIVE, j], keys[j])
        for row in range(n):
            is_parent = (keys[j, row] > 0) & (counts[row] + counts[n + row] > 0)
            shares[row] = is_parent / (known[row] + known[n + row] + 2 * size)
        for first in (np.uint64(0), n):
            for row in range(n):
                own[AS_PARENT, j, first + row] = (counts[first + row] + 1.0) * shares[row]


@kernel
def _count_outside(rows: Rows, cells: Keys, table: Integers, width: int) -> None:
    """A row's cell is `fold * width + key`. Each cell of the table gets the count of its key in the
    other folds of its repeat. One more fold's worth of cells is scratch."""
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
    low, high = counts[: len(cells)], counts[len(cells) :]
    for row in range(len(cells)):
        both = table[cells[row]]
        low[row], high[row] = both & _LOW, both >> _HALF


@kernel
def _skip_gaps(factor: Floats, keys: Keys) -> None:
    """A missing value has the factor 1."""
    for half in (factor[: len(keys)], factor[len(keys) :]):
        for row in range(len(keys)):
            half[row] = half[row] if keys[row] else 1.0


@kernel
def _padded(length: int, step: int) -> int:
    """To whole SIMD steps, since a scalar loop over the rest would take longer."""
    return length + -length % step
