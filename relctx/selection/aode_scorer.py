"""AODE's cross-validated accuracy on subsets of features, without ever refitting.

A row's prediction uses only counts of that row's own values among the rows outside its fold.
Those are the counts over all rows, less its fold's. So each factor of AODE's formula is worked out
once for all rows, and adding a feature to a subset of k costs O(k) a row. The factors that pair a
feature with the others are worked out when the search first expands a subset that holds it.

Arrays keep rows last, so that the inner loops vectorise.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from relctx.arrays import MISSING, Codes, Floats, Integers
from relctx.classifiers.base import TIE
from relctx.compiled import kernel
from relctx.selection.search import Subset

Keys = NDArray[np.uint32]
"""Unsigned, which spares numba a test for negative indices. A missing value is key 0."""

# A factor is at least 1 / (rows + values), so this many of them cannot underflow.
_FACTORS_BETWEEN_RESCALINGS = 16


class AodeScorer:
    """Scores subsets by accuracy, averaged over the cross-validations given as rows of `folds`."""

    def __init__(
        self, codes: Codes, sizes: Integers, labels: Integers, n_classes: int, folds: Integers
    ) -> None:
        # Repeats stand side by side as further rows, each repeat counted on its own.
        repeats, n_rows = folds.shape
        self._keys = np.tile(np.ascontiguousarray((codes - MISSING).T, np.uint32), repeats)
        self._labels = np.tile(labels, repeats)
        self._sizes = sizes
        self._folds = folds.astype(np.uint32)

        shape = (len(sizes), n_classes, repeats * n_rows)
        self._prior = np.empty(shape[1:])
        self._singles, self._as_parent, self._as_naive = np.empty((3, *shape))
        _single_factors(*self._data(), self._prior, self._singles, self._as_parent, self._as_naive)
        self._places: dict[int, int] = {}
        self._pair_factors = np.empty((min(len(sizes), 32), 2, *shape))

    def empty_merit(self) -> float:
        return _accuracy(self._prior, self._labels)

    def merits_of_additions(self, subset: Subset) -> Sequence[float]:
        members = np.array([(feature, self._place(feature)) for feature in subset], np.int64)
        merits = np.zeros(len(self._sizes))
        _score_additions(
            members.reshape(-1, 2),
            self._pair_factors,
            self._as_parent,
            self._as_naive,
            self._prior,
            self._labels,
            merits,
        )
        return list(merits.tolist())

    def _data(self) -> tuple[Keys, Integers, Integers, Keys]:
        return self._keys, self._sizes, self._labels, self._folds

    def _place(self, feature: int) -> int:
        """Where the feature's pair factors are kept, once they have been worked out."""
        if feature not in self._places:
            place = self._places[feature] = len(self._places)
            if place == len(self._pair_factors):
                self._pair_factors = np.concatenate([self._pair_factors] * 2)
            _pair_factors(feature, *self._data(), self._singles, self._pair_factors[place])
        return self._places[feature]


@kernel
def _tally(keys: Keys, labels: Integers, folds: Keys, table: Floats, step: float) -> None:
    """Add `step` for each row to table[repeat, key, 1 + fold, class] and to its sum, at fold 0."""
    repeats, n_rows = folds.shape
    for repeat in range(repeats):
        for i in range(n_rows):
            row = np.uint32(repeat * n_rows + i)
            label = np.uint32(labels[row])
            table[repeat, keys[row], 0, label] += step
            table[repeat, keys[row], folds[repeat, i] + np.uint32(1), label] += step


@kernel
def _outside_fold(keys: Keys, folds: Keys, table: Floats, counts: Floats) -> None:
    """For each class and row, the tally of that row's key outside its fold."""
    repeats, n_rows = folds.shape
    for c in range(len(counts)):
        for repeat in range(repeats):
            for i in range(n_rows):
                row = np.uint32(repeat * n_rows + i)
                own = table[repeat, keys[row], folds[repeat, i] + np.uint32(1), c]
                counts[c, row] = table[repeat, keys[row], 0, c] - own


@kernel
def _single_factors(
    keys: Keys,
    sizes: Integers,
    labels: Integers,
    folds: Keys,
    prior: Floats,
    singles: Floats,
    as_parent: Floats,
    as_naive: Floats,
) -> None:
    """Fill in n(c) + 1; n(c, x); P(c, x), or 0 if x cannot be a parent; and P(x | c)."""
    n_classes, n_rows = prior.shape
    table = np.zeros((len(folds), _largest(sizes) + 1, _largest(folds.ravel()) + 2, n_classes))
    nothing = np.zeros(n_rows, np.uint32)
    in_class, lacking = np.empty((n_classes, n_rows)), np.empty((n_classes, n_rows))
    _tally(nothing, labels, folds, table, 1.0)
    _outside_fold(nothing, folds, table, in_class)
    _tally(nothing, labels, folds, table, -1.0)
    for c in range(n_classes):
        for row in range(n_rows):
            prior[c, row] = in_class[c, row] + 1

    for j in range(len(sizes)):
        _tally(keys[j], labels, folds, table, 1.0)
        _outside_fold(keys[j], folds, table, singles[j])
        _outside_fold(nothing, folds, table, lacking)
        _tally(keys[j], labels, folds, table, -1.0)
        for row in range(n_rows):
            seen = known = 0.0
            for c in range(n_classes):
                seen += singles[j, c, row]
                known += in_class[c, row] - lacking[c, row]
            for c in range(n_classes):
                smoothed = singles[j, c, row] + 1
                joint = smoothed / (known + n_classes * sizes[j])
                conditional = smoothed / (in_class[c, row] - lacking[c, row] + sizes[j])
                as_parent[j, c, row] = joint if keys[j, row] and seen else 0.0
                as_naive[j, c, row] = conditional if keys[j, row] else 1.0


@kernel
def _pair_factors(
    member: int,
    keys: Keys,
    sizes: Integers,
    labels: Integers,
    folds: Keys,
    singles: Floats,
    factors: Floats,
) -> None:
    """Fill factors[0, j] with P(x_j | c, x_member), and factors[1, j] with the converse.

    A factor is 1 where the child is missing, and between the member and itself.
    """
    _, n_classes, n_rows = singles.shape
    width = np.uint32(_largest(sizes) + 1)
    cells = (sizes[member] + 1) * width
    table = np.zeros((len(folds), cells, _largest(folds.ravel()) + 2, n_classes))
    both, lacking = np.empty((n_classes, n_rows)), np.empty((n_classes, n_rows))
    own, cell = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    for row in range(n_rows):
        own[row] = keys[member, row] * width

    for j in range(len(sizes)):
        for row in range(n_rows):
            cell[row] = own[row] + keys[j, row]
        _tally(cell, labels, folds, table, 1.0)
        _outside_fold(cell, folds, table, both)
        for side in range(2):
            parent, child = (j, member) if side else (member, j)
            has_gaps = False
            for row in range(n_rows):
                has_gaps |= keys[child, row] == 0
            if has_gaps:  # The cell that pairs the parent's value with a missing child.
                _outside_fold(keys[j] if side else own, folds, table, lacking)
            size, is_other = float(sizes[child]), j != member
            for c in range(n_classes):
                factor, given = factors[side, j, c], singles[parent, c]
                for row in range(n_rows):
                    known = given[row] - (lacking[c, row] if has_gaps else 0.0)
                    conditional = (both[c, row] + 1) / (known + size)
                    factor[row] = conditional if is_other & (keys[child, row] != 0) else 1.0
        _tally(cell, labels, folds, table, -1.0)


@kernel
def _score_additions(
    members: Integers,
    pair_factors: Floats,
    as_parent: Floats,
    as_naive: Floats,
    prior: Floats,
    labels: Integers,
    merits: Floats,
) -> None:
    """Each row of `members` is a feature and its place in `pair_factors`."""
    n_features, n_classes, n_rows = as_parent.shape
    size = len(members)
    # Each member's product as a parent; and last, naive Bayes's product.
    products = np.empty((size + 1, n_classes, n_rows))
    scales = np.empty((size // _FACTORS_BETWEEN_RESCALINGS, n_classes, n_rows))
    for p in range(size + 1):
        _copy(products[p], as_parent[members[p, 0]] if p < size else prior)
    for step in range(size):
        child, place = members[step, 0], members[step, 1]
        for p in range(size):
            _multiply(products[p], pair_factors[place, 1, members[p, 0]])
        _multiply(products[size], as_naive[child])
        if (step + 1) % _FACTORS_BETWEEN_RESCALINGS == 0:
            _rescale(products, scales[step // _FACTORS_BETWEEN_RESCALINGS])

    scores = np.empty((n_classes, n_rows))
    for feature in range(n_features):
        is_member = False
        for p in range(size):
            is_member |= members[p, 0] == feature
        if is_member:
            continue
        _copy(scores, as_parent[feature])
        for step in range(size):
            _multiply(scores, pair_factors[members[step, 1], 1, feature])
            if (step + 1) % _FACTORS_BETWEEN_RESCALINGS == 0:
                _multiply(scores, scales[step // _FACTORS_BETWEEN_RESCALINGS])
        for c in range(n_classes):
            for p in range(size):
                for row in range(n_rows):
                    factor = pair_factors[members[p, 1], 0, feature, c, row]
                    scores[c, row] += products[p, c, row] * factor
            for row in range(n_rows):  # A sum of 0 has no eligible parent in it.
                naive = products[size, c, row] * as_naive[feature, c, row]
                scores[c, row] = scores[c, row] if scores[c, row] > 0 else naive
        merits[feature] = _accuracy(scores, labels)


@kernel
def _rescale(products: Floats, scale: Floats) -> None:
    """Bring each row's largest product back to 1, and note the parents' factor in `scale`."""
    size = len(products) - 1
    _, n_classes, n_rows = products.shape
    for row in range(n_rows):
        parents = naive = 0.0
        for c in range(n_classes):
            naive = max(naive, products[size, c, row])
            for p in range(size):
                parents = max(parents, products[p, c, row])
        for c in range(n_classes):
            scale[c, row] = 1 / (parents if parents else naive)
            products[size, c, row] /= naive
            for p in range(size):
                products[p, c, row] *= scale[c, row]


@kernel
def _accuracy(scores: Floats, labels: Integers) -> float:
    """A row is right if its class beats each earlier one, and no later one beats it."""
    n_classes, n_rows = scores.shape
    own, right = np.empty(n_rows), np.ones(n_rows, np.int64)
    for c in range(n_classes):
        for row in range(n_rows):
            own[row] = scores[c, row] if labels[row] == c else own[row]
    for c in range(n_classes):
        for row in range(n_rows):
            margin = 1 - TIE if c < labels[row] else 1 + TIE
            right[row] &= scores[c, row] < own[row] * margin
    correct = 0
    for row in range(n_rows):
        correct += right[row]
    return correct / n_rows


# numpy's own forms of these three take numba seconds to compile, and run no faster.


@kernel
def _copy(target: Floats, source: Floats) -> None:
    for c in range(target.shape[0]):
        for row in range(target.shape[1]):
            target[c, row] = source[c, row]


@kernel
def _multiply(target: Floats, factor: Floats) -> None:
    for c in range(target.shape[0]):
        for row in range(target.shape[1]):
            target[c, row] *= factor[c, row]


@kernel
def _largest(values: Integers | Keys) -> int:
    largest = 0
    for value in values:
        largest = max(largest, int(value))
    return largest
