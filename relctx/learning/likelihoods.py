"""Naive Bayes's smoothed probabilities, computed from counts."""

import numpy as np

from relctx.learning.arrays import MISSING, Codes, Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.counts import Counts


def naive_log_joint(counts: Counts, codes: Codes) -> Floats:
    """The log of  (n(c) + 1) / (N + K)  *  prod_j (n(c, x_j) + 1) / (n(c, j known) + v_j)."""
    scores = np.tile(log_prior(counts.classes), (len(codes), 1))
    _add_factors(np.ascontiguousarray(codes), counts.first, np.log(likelihoods(counts)), scores)
    return scores


def log_prior(class_counts: Integers) -> Floats:
    """Return the log probability of each class, with Laplace smoothing."""
    return np.asarray(np.log((class_counts + 1) / (class_counts.sum() + len(class_counts))))


def likelihoods(counts: Counts) -> Floats:
    """Return P(x | c) by slot and class. A missing value has the likelihood 1."""
    missing = counts.first + MISSING
    totals = counts.classes - counts.singles[missing] + counts.sizes[:, None]
    table = (counts.singles + 1) / np.repeat(np.maximum(totals, 1), counts.sizes + 1, axis=0)
    table[missing] = 1
    return np.asarray(table)


@kernel
def _add_factors(codes: Codes, first: Integers, logs: Floats, scores: Floats) -> None:
    for row in range(len(codes)):
        for j in range(len(first)):
            slot = np.uint64(first[j] + codes[row, j])
            for c in range(scores.shape[1]):
                scores[row, c] += logs[slot, c]
