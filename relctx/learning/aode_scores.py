"""The scores of AODE and its weighted form, from a table of counts."""

import numpy as np
from numpy.typing import NDArray

from relctx.learning.arrays import MISSING, Codes, Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.counts import Counts, Table
from relctx.learning.likelihoods import naive_log_joint

_TINY = 2.0**-400
"""A product that falls below this is rescaled."""
_BLOCK = 8
"""Products are checked after this many factors. Even twice as many cannot make one underflow."""


def aode_log_joint(counts: Counts, codes: Codes, min_parent_count: int = 1) -> Floats:
    """Return AODE's score for each row and class c: the log of the sum over eligible parents p of

        (n(c, x_p) + 1) / (n(p known) + K v_p)
            *  prod_j (n(c, x_p, x_j) + 1) / (n(c, x_p, j known) + v_j).

    Here n counts training rows, K is the number of classes, and feature j has v_j values.
    """
    starts = np.empty(counts.singles.shape)
    scales = np.empty((len(counts.singles), len(counts.sizes), len(counts.classes)))
    tables = counts.sizes, counts.first, counts.singles, counts.pairs
    _fill_denominators(*tables, int(counts.classes.sum()), min_parent_count, starts, scales)
    scores = sum_over_parents(counts, codes, starts, np.ones(len(counts.sizes)), scales)
    lacks_parent = scores[:, 0] == -np.inf
    if lacks_parent.any():
        scores[lacks_parent] = naive_log_joint(counts, codes[lacks_parent])
    return scores


def sum_over_parents(
    counts: Counts, codes: Codes, starts: Floats, priors: Floats, scales: Floats
) -> Floats:
    """Return, for each row and class c, the log of the sum over the row's known features p of

    starts[x_p, c]  *  prod_j (n(c, x_p, x_j) + priors[j]) * scales[x_p, j, c].
    """
    scores = np.empty((len(codes), len(counts.classes)))
    n = codes.shape[1]
    space = np.empty(n, np.uint64), np.empty(n, np.uint64), np.empty(n), np.empty(n, np.int64)
    _sum_products(codes, counts.first, counts.pairs, starts, priors, scales, scores, *space)
    return scores


@kernel
def _fill_denominators(
    sizes: Integers,
    first: Integers,
    singles: Table,
    pairs: Table,
    n_rows: int,
    min_parent_count: int,
    starts: Floats,
    scales: Floats,
) -> None:
    """Fill `starts` and `scales` so that `sum_over_parents` computes AODE's score."""
    n_classes = singles.shape[1]
    for p in range(len(sizes)):
        known = n_rows
        for c in range(n_classes):
            known -= singles[first[p] + MISSING, c]
        for slot in range(first[p], first[p] + sizes[p]):
            with_value = 0
            for c in range(n_classes):
                with_value += singles[slot, c]
            share = 1 / (known + n_classes * sizes[p]) if with_value >= min_parent_count else 0.0
            for c in range(n_classes):
                starts[slot, c] = (singles[slot, c] + 1) * share
                for j in range(len(sizes)):
                    blank = first[j] + MISSING  # The slot that counts the missing values of j.
                    n_missing = pairs[np.uint64(min(slot, blank)), np.uint64(max(slot, blank)), c]
                    scales[slot, j, c] = 1 / (singles[slot, c] - n_missing + sizes[j])


@kernel
def _sum_products(
    codes: Codes,
    first: Integers,
    pairs: Table,
    starts: Floats,
    priors: Floats,
    scales: Floats,
    scores: Floats,
    slots: NDArray[np.uint64],
    features: NDArray[np.uint64],
    products: Floats,
    powers: Integers,
) -> None:
    """Fill `scores` by the formula of `sum_over_parents`. The arrays after it are working space.

    A parent's product is held as `products[p] * _TINY ** powers[p]`. A plain product of thousands
    of factors would underflow, and a logarithm for each factor would be slow.
    """
    for row in range(len(codes)):
        known = 0
        for j in range(codes.shape[1]):
            if codes[row, j] != MISSING:
                slots[known], features[known] = first[j] + codes[row, j], j
                known += 1
        for c in range(scores.shape[1]):
            for p in range(known):
                products[p], powers[p] = starts[slots[p], c], 0
            total, total_power = 0.0, 0
            for p in range(known):
                slot, feature, product = slots[p], features[p], products[p]
                for block in range(p + 1, known, _BLOCK):
                    # Each pair's count serves both directions.
                    for q in range(np.uint64(block), np.uint64(min(block + _BLOCK, known))):
                        both = float(pairs[slot, slots[q], c])
                        product *= (both + priors[features[q]]) * scales[slot, features[q], c]
                        products[q] *= (both + priors[feature]) * scales[slots[q], feature, c]
                    if product < _TINY:
                        product, powers[p] = product / _TINY, powers[p] + 1
                if p % _BLOCK == _BLOCK - 1:
                    for q in range(p + 1, known):
                        if products[q] < _TINY:
                            products[q], powers[q] = products[q] / _TINY, powers[q] + 1
                if product and (not total or powers[p] < total_power):
                    total, total_power = total * _TINY ** max(total_power - powers[p], 0), powers[p]
                if product:
                    total += product * _TINY ** (powers[p] - total_power)
            scores[row, c] = np.log(total) + total_power * np.log(_TINY)
