"""Two-class AODE's cross-validated accuracy on subsets of features, without ever refitting.

A row's prediction uses only counts of that row's own values among the rows outside its fold.
Those are the counts over all rows, less its fold's. So each factor of AODE's formula is worked out
once for all rows, and adding a feature to a subset of k costs O(k) a row. The factors that pair a
feature with the others are worked out when the search first expands a subset that holds it.

A factor is a vector with every row's value for class 0, then every row's for class 1. Loops run
along these vectors, and so compile to SIMD instructions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from relctx.arrays import MISSING, Codes, Flags, Floats, Integers
from relctx.classifiers.base import TIE
from relctx.compiled import kernel
from relctx.selection.best_first import BEST, CURRENT, advance, start

Keys = NDArray[np.uint32]
"""Unsigned, which spares numba a test for negative indices. A missing value is key 0."""

# Each feature's own vectors: n(c, x); P(c, x), or 0 if x cannot be a parent; and P(x | c).
_COUNT, _AS_PARENT, _AS_NAIVE = range(3)
# One 64-bit cell counts both classes: class 0 in its low half and class 1 in its high half.
_HALF = 32
_LOW = 2**_HALF - 1
# A factor is at least 1 / (rows + values), so this many of them cannot underflow.
_RESCALE_EVERY = 16


class Factors(NamedTuple):
    """The repeats of the cross-validation stand one after another, as further rows."""

    keys: Keys
    """By feature and row."""
    sizes: Integers
    has_gaps: Flags
    labels: Integers
    folds: Keys
    """Numbered through all the repeats."""
    n_folds: int
    repeats: int
    prior: Floats
    own: Floats
    is_paired: Flags
    given: Floats
    """[parent, child] is P(x_child | c, x_parent), once either of them is paired."""


@kernel
def select_features(codes: Codes, sizes: Integers, labels: Integers, folds: Integers) -> Flags:
    """By best-first search. `folds` has a row for each repeat of the cross-validation."""
    factors = prepare(codes, sizes, labels, folds)
    search = start(len(sizes), accuracy(factors.prior, factors.labels))
    members, merits = np.empty(len(sizes), np.int64), np.empty(len(sizes))
    while True:
        size = 0
        for feature in range(len(sizes)):
            if search.subsets[CURRENT, feature]:
                members[size], size = feature, size + 1
        score_additions(factors, members[:size], merits)
        if not advance(search, merits):
            return search.subsets[BEST]  # type: ignore[no-any-return]


@kernel
def prepare(codes: Codes, sizes: Integers, labels: Integers, folds: Integers) -> Factors:
    (repeats, n_rows), n_features, n = folds.shape, len(sizes), folds.size
    n_folds = folds.max() + 1
    keys, has_gaps = np.empty((n_features, n), np.uint32), np.zeros(n_features, np.bool_)
    all_labels, all_folds = np.empty(n, np.int64), np.empty(n, np.uint32)
    for repeat in range(repeats):
        for i in range(n_rows):
            row = repeat * n_rows + i
            all_labels[row], all_folds[row] = labels[i], repeat * n_folds + folds[repeat, i]
            for j in range(n_features):
                keys[j, row] = codes[i, j] - MISSING
                has_gaps[j] |= codes[i, j] == MISSING
    own, given = np.empty((3, n_features, 2 * n)), np.empty((n_features, n_features, 2 * n))
    data = keys, sizes, has_gaps, all_labels, all_folds, repeats * n_folds, repeats
    factors = Factors(*data, np.empty(2 * n), own, np.zeros(n_features, np.bool_), given)
    _fill_own(factors)
    return factors


@kernel
def _count_outside(cells: Keys, labels: Integers, repeats: int, table: Integers) -> None:
    """A row's cell is its place in table[fold, key]. Each place gets the count of its key in the
    other folds of its repeat. The table's last row is scratch."""
    flat, width, n_folds = table.reshape(table.size), table.shape[1], (len(table) - 1) // repeats
    flat[:] = 0
    for row in range(len(cells)):
        flat[cells[row]] += 1 + labels[row] * _LOW
    total = table[-1]
    for first in range(0, repeats * n_folds, n_folds):
        total[:] = 0
        for fold in range(first, first + n_folds):
            own = table[fold]
            for key in range(width):
                total[key] += own[key]
        for fold in range(first, first + n_folds):
            own = table[fold]
            for key in range(width):
                own[key] = total[key] - own[key]


@kernel
def _fill_own(factors: Factors) -> None:
    keys, sizes, _, labels, folds, n_folds, repeats, prior, own, _, _ = factors
    n = len(labels)
    cells, classes = np.empty(n, np.uint32), np.empty((n_folds + 1, 1), np.int64)
    _count_outside(folds, labels, repeats, classes)
    for row in range(n):
        both = classes[folds[row], 0]
        prior[row], prior[n + row] = (both & _LOW) + 1, (both >> _HALF) + 1

    for j in range(len(sizes)):
        width = sizes[j] + 1
        table, found = np.empty((n_folds + 1, width), np.int64), np.empty((n_folds * width, 3, 2))
        for row in range(n):
            cells[row] = folds[row] * width + keys[j, row]
        _count_outside(cells, labels, repeats, table)
        for fold in range(n_folds):
            known = classes[fold, 0] - table[fold, 0]
            share = 1 / ((known & _LOW) + (known >> _HALF) + 2 * sizes[j])
            for c in range(2):
                naive_share = 1 / (((known >> _HALF * c) & _LOW) + sizes[j])
                for key in range(width):
                    count, cell = (table[fold, key] >> _HALF * c) & _LOW, fold * width + key
                    found[cell, _COUNT, c] = count
                    found[cell, _AS_PARENT, c] = (
                        (count + 1) * share if key and table[fold, key] else 0
                    )
                    found[cell, _AS_NAIVE, c] = (count + 1) * naive_share if key else 1
        for vector in range(3):
            low, high = own[vector, j, :n], own[vector, j, n:]
            for row in range(n):
                low[row], high[row] = found[cells[row], vector, 0], found[cells[row], vector, 1]


@kernel
def _padded(length: int) -> int:
    """To whole SIMD steps, since a scalar loop over the rest would take longer."""
    return length + -length % 32


@kernel
def _fill_pairs(factors: Factors, member: int) -> None:
    """Both ways between `member` and the other features. A missing child has the factor 1."""
    keys, sizes, has_gaps, labels, folds, n_folds, repeats, _, own, is_paired, given = factors
    n, step = len(labels), sizes[member] + 1
    room = np.empty((n_folds + 1) * _padded(step * (sizes.max() + 1)), np.int64)
    cells, both = np.empty(n, np.uint32), np.empty(2 * n, np.int32)
    others, lacking = np.empty_like(cells), np.empty_like(both)
    is_paired[member] = True
    for j in range(len(sizes)):
        if is_paired[j]:
            continue
        width = _padded(step * (sizes[j] + 1))
        for row in range(n):
            cells[row] = folds[row] * width + keys[j, row] * step + keys[member, row]
        _count_outside(cells, labels, repeats, room[: (n_folds + 1) * width].reshape(-1, width))
        _look_up(room, cells, both)
        size, own_size = float(sizes[j]), float(sizes[member])
        for i in range(2 * n):  # One division serves both directions.
            down, up = own[_COUNT, member, i] + size, own[_COUNT, j, i] + own_size
            ratio = (both[i] + 1.0) / (down * up)
            given[member, j, i], given[j, member, i] = ratio * up, ratio * down
        for parent, child, stride in ((member, j, step), (j, member, 1)):
            if has_gaps[child]:
                for row in range(n):  # The cell that pairs the parent's value with no value.
                    others[row] = cells[row] - keys[child, row] * stride
                _look_up(room, others, lacking)
                factor, size = given[parent, child], float(sizes[child])
                for i in range(2 * n):
                    factor[i] = (both[i] + 1.0) / (own[_COUNT, parent, i] - lacking[i] + size)
                for half in (factor[:n], factor[n:]):
                    for row in range(n):
                        half[row] = half[row] if keys[child, row] else 1.0


@kernel
def _look_up(table: Integers, cells: Keys, counts: NDArray[np.int32]) -> None:
    low, high = counts[: len(cells)], counts[len(cells) :]
    for row in range(len(cells)):
        both = table[cells[row]]
        low[row], high[row] = both & _LOW, both >> _HALF


@kernel
def score_additions(factors: Factors, members: Integers, merits: Floats) -> None:
    """For each other feature, the accuracy of the members with it."""
    for member in members:
        if not factors.is_paired[member]:
            _fill_pairs(factors, member)
    labels, own, given = factors.labels, factors.own, factors.given
    size, length = len(members), len(factors.prior)
    # Each member's product as a parent, and naive Bayes's product.
    products, naive = np.empty((size, length)), factors.prior.copy()
    scales = np.empty((size // _RESCALE_EVERY, length))
    for p in range(size):
        for i in range(length):
            products[p, i] = own[_AS_PARENT, members[p], i]
    for step in range(size):
        child = members[step]
        for p in range(size):
            parent = members[p]
            for i in range(length if p != step else 0):
                products[p, i] *= given[parent, child, i]
        for i in range(length):
            naive[i] *= own[_AS_NAIVE, child, i]
        if (step + 1) % _RESCALE_EVERY == 0:
            _rescale(products, naive, scales[step // _RESCALE_EVERY])

    as_parent, as_child = np.empty(length), np.empty(length)
    for feature in range(len(merits)):
        if feature in members:
            continue
        if size == 0:
            for i in range(length):
                as_parent[i], as_child[i] = own[_AS_PARENT, feature, i], 0.0
        else:  # The first member starts both vectors, which saves a pass over them.
            first = members[0]
            for i in range(length):
                as_parent[i] = own[_AS_PARENT, feature, i] * given[feature, first, i]
                as_child[i] = products[0, i] * given[first, feature, i]
        for p in range(1, size):
            member = members[p]
            for i in range(length):
                as_parent[i] *= given[feature, member, i]
                as_child[i] += products[p, i] * given[member, feature, i]
            if (p + 1) % _RESCALE_EVERY == 0:
                for i in range(length):
                    as_parent[i] *= scales[p // _RESCALE_EVERY, i]
        merits[feature] = _accuracy_of_sum(
            as_parent, as_child, naive, own[_AS_NAIVE, feature], labels
        )


@kernel
def _rescale(products: Floats, naive: Floats, scale: Floats) -> None:
    """Bring each row's largest product back to 1, and note the parents' factor in `scale`."""
    n = len(naive) // 2
    for row in range(n):
        largest, largest_naive = 0.0, max(naive[row], naive[n + row])
        for p in range(len(products)):
            largest = max(largest, products[p, row], products[p, n + row])
        for i in (row, n + row):
            scale[i] = 1 / (largest if largest else largest_naive)
            naive[i] /= largest_naive
            for p in range(len(products)):
                products[p, i] *= scale[i]


@kernel
def accuracy(scores: Floats, labels: Integers) -> float:
    n, correct = len(labels), 0
    second_class = scores[n:]
    for row in range(n):
        correct += (second_class[row] > scores[row] * (1 + TIE)) == labels[row]
    return correct / n


@kernel
def _accuracy_of_sum(
    a: Floats, b: Floats, naive: Floats, factor: Floats, labels: Integers
) -> float:
    """Where a row has no eligible parent, the sum is 0, and naive Bayes with `factor` steps in."""
    n, correct = np.uint64(len(labels)), 0
    for row in range(n):
        first, second = a[row] + b[row], a[n + row] + b[n + row]
        is_orphan = first + second == 0
        first += is_orphan * naive[row] * factor[row]
        second += is_orphan * naive[n + row] * factor[n + row]
        correct += (second > first * (1 + TIE)) == labels[row]
    return correct / len(labels)
