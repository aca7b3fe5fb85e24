"""Two-class AODE's cross-validated accuracy on subsets of features, without ever refitting.

A row's prediction uses only counts of that row's own values among the rows outside its fold.
Those are the counts over all rows, less its fold's. So each factor of AODE's formula is worked out
once for all rows, and adding a feature to a subset of k costs O(k) a row. The factors that pair a
feature with the others are worked out when the search first expands a subset that holds it.

A factor is a vector with every row's value for class 0, then every row's for class 1. Loops run
along these vectors, and so compile to SIMD instructions.
"""

import numpy as np
from numpy.typing import NDArray

from relctx.arrays import MISSING, Codes, Flags, Floats, Integers
from relctx.classifiers.base import TIE
from relctx.compiled import kernel
from relctx.selection.search import Subset

Keys = NDArray[np.uint32]
"""Unsigned, which spares numba a test for negative indices. A missing value is key 0."""

# Each feature's own vectors: n(c, x); P(c, x), or 0 if x cannot be a parent; and P(x | c).
_COUNT, _AS_PARENT, _AS_NAIVE = range(3)
# One 64-bit cell counts both classes: class 0 in its low half and class 1 in its high half.
_HALF = 32
# A factor is at least 1 / (rows + values), so this many of them cannot underflow.
_RESCALE_EVERY = 16


class AodeScorer:
    """Scores subsets by accuracy, averaged over the cross-validations given as rows of `folds`."""

    def __init__(self, codes: Codes, sizes: Integers, labels: Integers, folds: Integers) -> None:
        # Repeats stand side by side as further rows, and each is counted on its own.
        repeats, n_features = len(folds), len(sizes)
        keys = np.concatenate([codes.T - MISSING] * repeats, axis=1).astype(np.uint32, order="C")
        self._labels = np.concatenate([labels] * repeats)
        self._prior = np.empty(2 * folds.size)
        own = np.empty((3, n_features, 2 * folds.size))
        given = np.empty((n_features, n_features, 2 * folds.size))
        is_paired = np.zeros(n_features, np.bool_)
        self._merits = np.empty(n_features)
        data = keys, sizes, self._labels, folds, self._prior, own
        _fill_own(*data)
        self._state = *data, is_paired, given, self._merits

    def empty_merit(self) -> float:
        return _accuracy(self._prior, self._labels)

    def merits_of_additions(self, subset: Subset) -> list[float]:
        _expand(np.array(subset, np.int64), *self._state)
        merits: list[float] = self._merits.tolist()
        return merits


@kernel
def _expand(
    members: Integers,
    keys: Keys,
    sizes: Integers,
    labels: Integers,
    folds: Integers,
    prior: Floats,
    own: Floats,
    is_paired: Flags,
    given: Floats,
    merits: Floats,
) -> None:
    for member in members:
        if not is_paired[member]:
            _fill_pairs(member, keys, sizes, labels, folds, own, is_paired, given)
    _score_additions(members, prior, own, given, labels, merits)


@kernel
def _tally(keys: Keys, labels: Integers, folds: Integers, table: Integers) -> None:
    """Count the rows in table[repeat, fold, key], and sum the folds into the last."""
    repeats, n_rows = folds.shape
    total, n_keys = table.shape[1] - 1, table.shape[2]
    table.fill(0)
    for repeat in range(repeats):
        for i in range(n_rows):
            row, fold = np.uint64(repeat * n_rows + i), np.uint64(folds[repeat, i])
            table[repeat, fold, keys[row]] += 1 << (_HALF * labels[row])
        for fold_number in range(total):
            for key in range(n_keys):
                table[repeat, total, key] += table[repeat, fold_number, key]


@kernel
def _look_up(keys: Keys, folds: Integers, table: Integers, counts: NDArray[np.int32]) -> None:
    """For each class and row, how many rows outside its fold have its key."""
    repeats, n_rows = folds.shape
    total, second_class = table.shape[1] - 1, np.uint64(folds.size)
    for repeat in range(repeats):
        for i in range(n_rows):
            row, fold = np.uint64(repeat * n_rows + i), np.uint64(folds[repeat, i])
            both = table[repeat, total, keys[row]] - table[repeat, fold, keys[row]]
            counts[row] = both & (2**_HALF - 1)
            counts[second_class + row] = both >> _HALF


@kernel
def _new_table(folds: Integers, n_keys: int) -> Integers:
    """Room for each repeat's folds and, after them, their total."""
    return np.empty((len(folds), folds.max() + 2, n_keys), np.int64)


@kernel
def _fill_own(
    keys: Keys, sizes: Integers, labels: Integers, folds: Integers, prior: Floats, own: Floats
) -> None:
    n = len(labels)
    missing = np.zeros(n, np.uint32)
    in_class, count = np.empty(2 * n, np.int32), np.empty(2 * n, np.int32)
    lacking = np.empty(2 * n, np.int32)
    table = _new_table(folds, 1)
    _tally(missing, labels, folds, table)
    _look_up(missing, folds, table, in_class)
    for i in range(2 * n):
        prior[i] = in_class[i] + 1

    for j in range(len(sizes)):
        table = _new_table(folds, sizes[j] + 1)
        _tally(keys[j], labels, folds, table)
        _look_up(keys[j], folds, table, count)
        _look_up(missing, folds, table, lacking)
        size = float(sizes[j])
        for i in range(2 * n):
            own[_COUNT, j, i] = count[i]
            own[_AS_NAIVE, j, i] = (count[i] + 1.0) / (in_class[i] - lacking[i] + size)
        for row in range(n):
            known = in_class[row] + in_class[n + row] - lacking[row] - lacking[n + row]
            is_parent = keys[j, row] != 0 and count[row] + count[n + row] > 0
            share = 1 / (known + 2 * size) if is_parent else 0.0
            own[_AS_PARENT, j, row] = (count[row] + 1) * share
            own[_AS_PARENT, j, n + row] = (count[n + row] + 1) * share
            if keys[j, row] == 0:
                own[_AS_NAIVE, j, row] = own[_AS_NAIVE, j, n + row] = 1.0


@kernel
def _fill_pairs(
    member: int,
    keys: Keys,
    sizes: Integers,
    labels: Integers,
    folds: Integers,
    own: Floats,
    is_paired: Flags,
    given: Floats,
) -> None:
    """Set given[parent, child] to P(x_child | c, x_parent), both ways between `member` and the
    other features. It is 1 where the child is missing."""
    n = len(labels)
    width = np.uint32(sizes.max() + 1)
    table = _new_table(folds, (sizes[member] + 1) * width)
    both, lacking = np.empty(2 * n, np.int32), np.empty(2 * n, np.int32)
    member_part, cell = np.empty(n, np.uint32), np.empty(n, np.uint32)
    for row in range(n):
        member_part[row] = keys[member, row] * width

    is_paired[member] = True
    for j in range(len(sizes)):
        if is_paired[j]:
            continue
        for row in range(n):
            cell[row] = member_part[row] + keys[j, row]
        _tally(cell, labels, folds, table)
        _look_up(cell, folds, table, both)
        for side in range(2):
            parent, child = (j, member) if side else (member, j)
            size, gaps = float(sizes[child]), 0
            for row in range(n):
                gaps += keys[child, row] == 0
            if not gaps:
                for i in range(2 * n):
                    given[parent, child, i] = (both[i] + 1.0) / (own[_COUNT, parent, i] + size)
                continue
            # The cell that pairs the parent's value with a missing child.
            _look_up(keys[j] if side else member_part, folds, table, lacking)
            for i in range(2 * n):
                known = own[_COUNT, parent, i] - lacking[i]
                given[parent, child, i] = (both[i] + 1.0) / (known + size)
            for row in range(n):
                if keys[child, row] == 0:
                    given[parent, child, row] = given[parent, child, n + row] = 1.0


@kernel
def _score_additions(
    members: Integers, prior: Floats, own: Floats, given: Floats, labels: Integers, merits: Floats
) -> None:
    size, length = len(members), len(prior)
    # Each member's product as a parent, and naive Bayes's product.
    products, naive = np.empty((size, length)), prior.copy()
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
        orphans = 0
        for i in range(length):
            as_child[i] += as_parent[i]
            orphans += as_child[i] == 0
        for i in range(length if orphans else 0):  # With no eligible parent, naive Bayes steps in.
            if as_child[i] == 0:
                as_child[i] = naive[i] * own[_AS_NAIVE, feature, i]
        merits[feature] = _accuracy(as_child, labels)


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
def _accuracy(scores: Floats, labels: Integers) -> float:
    n, correct = len(labels), 0
    second_class = scores[n:]
    for row in range(n):
        correct += (second_class[row] > scores[row] * (1 + TIE)) == labels[row]
    return correct / n
