"""Two-class AODE's cross-validated accuracy on subsets of features, without ever refitting.

From the factors of its formula, adding a feature to a subset of k costs O(k) a row. The factors
that pair a feature with the others are worked out when the search first expands a subset with it.
"""

from collections.abc import Sequence

import numpy as np

from relctx.learning.arrays import Codes, Flags, Floats, Integers
from relctx.learning.compiled import inlined, kernel, subroutine
from relctx.learning.decisions import TIE
from relctx.learning.search.aode_factors import (
    AS_NAIVE,
    AS_PARENT,
    Factors,
    Features,
    Rows,
    fill_pairs,
    fill_singles,
    vectors,
)
from relctx.learning.search.best_first import BEST, CURRENT, Search, advance, start

_RESCALE_EVERY = 16
"""A factor is at least 1 / (rows + values), so a product of this many cannot underflow."""
_NAIVE_PRODUCT, _AS_PARENT, _AS_CHILD, _PRODUCTS = range(4)
"""The vectors of the working space. After each member's product come the scales of `_rescale`."""


def select_features(
    columns: Codes,
    sizes: Integers,
    labels: Integers,
    folds: Integers,
    categories: Sequence[Integers],
) -> Flags:
    """Flag the features that a best-first search within each category selects.

    `columns` has a row for each feature, and `folds` has a row for each repeat of the
    cross-validation. A category lists the numbers of its features.
    """
    rows, largest = Rows.of(labels, folds), max(map(len, categories), default=0)
    all_features = Features.of(columns, sizes, rows)
    factors = Factors.empty(rows, largest, sizes.max(initial=0))
    space, members, merits = working_space(factors), np.empty(largest, np.int64), np.empty(largest)
    selected = np.zeros(len(sizes), np.bool_)
    for category in categories:
        features = all_features.take(category)
        fill_singles(rows, features, factors)
        search = start(len(category), accuracy(factors.prior, rows))
        _search(rows, features, factors, space, search, members, merits[: len(category)])
        selected[category] = search.subsets[BEST]
    return selected


def working_space(factors: Factors) -> Floats:
    """The vectors in which `score_additions` multiplies."""
    n_features = len(factors.places)
    return vectors(_PRODUCTS + n_features + n_features // _RESCALE_EVERY, len(factors.prior))


@kernel
def _search(
    rows: Rows,
    features: Features,
    factors: Factors,
    space: Floats,
    search: Search,
    members: Integers,
    merits: Floats,
) -> None:
    """Run `search` to its end. `members` and `merits` are working space."""
    while True:
        size = 0
        for feature in range(len(merits)):
            if search.subsets[CURRENT, feature]:
                members[size], size = feature, size + 1
                if not factors.is_paired[feature]:
                    fill_pairs(rows, features, factors, feature)
        score_additions(rows, factors, space, members[:size], merits)
        if not advance(search, merits):
            return


@inlined
def score_additions(
    rows: Rows, factors: Factors, space: Floats, members: Integers, merits: Floats
) -> None:
    """Fill `merits` with the accuracy that results from adding each feature to `members`.

    The members must have been paired.
    """
    singles, given, places = factors.singles, factors.given, factors.places
    size, length = len(members), len(factors.prior)
    # Each member's product as a parent, and naive Bayes's product.
    products, naive = space[_PRODUCTS : _PRODUCTS + size], space[_NAIVE_PRODUCT]
    scales = space[_PRODUCTS + size :]
    for i in range(length):
        naive[i] = factors.prior[i]
    for p in range(size):
        parent = members[p]
        for i in range(length):
            products[p, i] = singles[AS_PARENT, parent, i]
    for step in range(size):
        child = members[step]
        for p in range(size):
            if p == step:
                continue
            place = places[members[p], child]
            for i in range(length):
                products[p, i] *= given[place, i]
        for i in range(length):
            naive[i] *= singles[AS_NAIVE, child, i]
        if (step + 1) % _RESCALE_EVERY == 0:
            _rescale(products, naive, scales[step // _RESCALE_EVERY])

    as_parent, as_child = space[_AS_PARENT], space[_AS_CHILD]
    for feature in range(len(merits)):
        is_member = False
        for p in range(size):
            is_member |= members[p] == feature
        if is_member:
            continue
        if size == 0:
            for i in range(length):
                as_parent[i], as_child[i] = singles[AS_PARENT, feature, i], 0.0
        else:  # The first member starts both vectors, which saves a pass over them.
            forward, backward = places[feature, members[0]], places[members[0], feature]
            for i in range(length):
                as_parent[i] = singles[AS_PARENT, feature, i] * given[forward, i]
                as_child[i] = products[0, i] * given[backward, i]
        for p in range(1, size):
            forward, backward = places[feature, members[p]], places[members[p], feature]
            for i in range(length):
                as_parent[i] *= given[forward, i]
                as_child[i] += products[p, i] * given[backward, i]
            if (p + 1) % _RESCALE_EVERY == 0:
                for i in range(length):
                    as_parent[i] *= scales[p // _RESCALE_EVERY, i]
        merits[feature] = _accuracy_of_sum(
            as_parent, as_child, naive, singles[AS_NAIVE, feature], rows
        )


@inlined
def _rescale(products: Floats, naive: Floats, scale: Floats) -> None:
    """Bring each row's largest product back to 1, and note the parents' factor in `scale`."""
    n = len(naive) // 2
    for row in range(n):
        largest, largest_naive = 0.0, max(naive[row], naive[n + row])
        for p in range(len(products)):
            largest = max(largest, max(products[p, row], products[p, n + row]))
        for i in range(row, 2 * n, n):
            scale[i] = 1 / (largest if largest else largest_naive)
            naive[i] /= largest_naive
            for p in range(len(products)):
                products[p, i] *= scale[i]


@kernel
def accuracy(scores: Floats, rows: Rows) -> float:
    """Return the share of rows whose true class has the higher score. Class 0 wins a tie."""
    labels, n, correct = rows.labels, len(rows.labels), 0
    second_class = scores[n:]
    for row in range(n):
        correct += (second_class[row] > scores[row] * (1 + TIE)) == labels[row]
    return correct / rows.n_real


@subroutine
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
