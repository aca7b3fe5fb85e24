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
    sizes, singles, pairs = counts.sizes, counts.singles, counts.pairs
    blanks = counts.first + MISSING  # The slots that count each feature's missing values.
    known = counts.classes.sum() - singles[blanks].sum(axis=1)
    shares = np.repeat(1 / np.maximum(known + len(counts.classes) * sizes, 1), sizes + 1)
    shares[singles.sum(axis=1) < min_parent_count] = 0
    starts = (singles + 1) * shares[:, None]
    # A pair is counted only under its earlier slot, so one of these two terms is 0.
    n_missing = pairs.take(blanks, axis=1) + pairs[blanks].transpose(1, 0, 2)
    scales = np.ascontiguousarray(1 / np.maximum(singles[:, None] - n_missing + sizes[:, None], 1))
    scores = sum_over_parents(counts, codes, starts, np.ones(len(sizes)), scales)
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
