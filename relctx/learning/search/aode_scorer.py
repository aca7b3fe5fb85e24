"""Two-class AODE's cross-validated accuracy on subsets of features, without ever refitting.

From the factors of its formula, adding a feature to a subset of k costs O(k) a row. The factors
that pair a feature with the others are worked out when the search first expands a subset with it.
"""

import numpy as np

from relctx.learning.arrays import Codes, Flags, Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.decisions import TIE
from relctx.learning.search.aode_factors import (
    AS_NAIVE,
    AS_PARENT,
    Factors,
    Rows,
    fill_pairs,
    prepare,
    vectors,
)
from relctx.learning.search.best_first import BEST, CURRENT, advance, start

_RESCALE_EVERY = 16
"""A factor is at least 1 / (rows + values), so a product of this many cannot underflow."""


@kernel
def select_features(columns: Codes, sizes: Integers, labels: Integers, folds: Integers) -> Flags:
    """Flag the features that a best-first search selects.

    `columns` has a row for each feature, and `folds` has a row for each repeat of the
    cross-validation.
    """
    factors = prepare(columns, sizes, labels, folds)
    search = start(len(sizes), accuracy(factors.prior, factors.rows))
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
def score_additions(factors: Factors, members: Integers, merits: Floats) -> None:
    """Fill `merits` with the accuracy that results from adding each feature to `members`."""
    for member in members:
        if not factors.is_paired[member]:
            fill_pairs(factors, member)
    rows, own, given = factors.rows, factors.own, factors.given
    size, length = len(members), len(factors.prior)
    # Each member's product as a parent, and naive Bayes's product.
    products, naive = vectors(size, length), factors.prior.copy()
    scales = np.empty((size // _RESCALE_EVERY, length))
    for p in range(size):
        parent = members[p]
        for i in range(length):
            products[p, i] = own[AS_PARENT, parent, i]
    for step in range(size):
        child = members[step]
        for p in range(size):
            if p == step:
                continue
            parent = members[p]
            for i in range(length):
                products[p, i] *= given[parent, child, i]
        for i in range(length):
            naive[i] *= own[AS_NAIVE, child, i]
        if (step + 1) % _RESCALE_EVERY == 0:
            _rescale(products, naive, scales[step // _RESCALE_EVERY])

    pair = vectors(2, length)
    as_parent, as_child = pair[0], pair[1]
    for feature in range(len(merits)):
        if feature in members:
            continue
        if size == 0:
            for i in range(length):
                as_parent[i], as_child[i] = own[AS_PARENT, feature, i], 0.0
        else:  # The first member starts both vectors, which saves a pass over them.
            first = members[0]
            for i in range(length):
                as_parent[i] = own[AS_PARENT, feature, i] * given[feature, first, i]
                as_child[i] = products[0, i] * given[first, feature, i]
        for p in range(1, size):
            member = members[p]
            for i in range(length):
                as_parent[i] *= given[feature, member, i]
                as_child[i] += products[p, i] * given[member, feature, i]
            if (p + 1) % _RESCALE_EVERY == 0:
                for i in range(length):
                    as_parent[i] *= scales[p // _RESCALE_EVERY, i]
        merits[feature] = _accuracy_of_sum(as_parent, as_child, naive, own[AS_NAIVE, feature], rows)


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
def accuracy(scores: Floats, rows: Rows) -> float:
    """Return the share of rows whose own class has the higher score. Class 0 wins a tie."""
    labels, n, correct = rows.labels, len(rows.labels), 0
    second_class = scores[n:]
    for row in range(n):
        correct += (second_class[row] > scores[row] * (1 + TIE)) == labels[row]
    return correct / rows.n_real


@kernel
def _accuracy_of_sum(a: Floats, b: Floats, naive: Floats, factor: Floats, rows: Rows) -> float:
    """Return the accuracy of the scores `a + b`.

    A row without an eligible parent has the sum 0, and is scored by naive Bayes, `naive * factor`.
    The loop multiplies by a flag where an `if` could keep it from compiling to SIMD instructions.
    """
    labels, n, correct = rows.labels, np.uint64(len(rows.labels)), 0
    for row in range(n):
        first, second = a[row] + b[row], a[n + row] + b[n + row]
        has_no_parent = first + second == 0
        first += has_no_parent * naive[row] * factor[row]
        second += has_no_parent * naive[n + row] * factor[n + row]
        correct += (second > first * (1 + TIE)) == labels[row]
    return correct / rows.n_real
