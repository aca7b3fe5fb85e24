"""Grouping the cases of an attribute that predict the class alike (the thesis's Algorithm 5).

The loss from merging two cases is their score apart minus their score together. The pair with the
lowest loss is merged, for as long as that loss is within the criterion's limit.

Under every criterion, a case's score is a sum of terms for its class counts, minus a term for their
total. Both kinds of term are computed in advance for every possible count, as the two rows of an
array.
"""

import numpy as np
from scipy.special import chdtri, digamma, gammaln, xlogy

from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import kernel, subroutine

CRITERIA = ("bde", "l1o", "lrt")
"""The Bayesian Dirichlet score, the leave-one-out likelihood and the likelihood-ratio test."""

_SAMPLE_SIZE = 2
_ALPHA = 0.01
_ROUNDING = 1e-9
_NO_CASE = -1


def group_cases(counts: Integers, criterion: str) -> Integers:
    """Return each case's group, from counts by case and class. A case that never occurs gets -1."""
    occurs = counts.any(axis=1)
    seen, n_classes = counts[occurs].astype(np.int64), counts.shape[1]
    n = np.arange(counts.sum() + 1.0)
    limits = np.zeros(len(seen) + 1)  # The largest loss allowed, by the number of cases left.
    if criterion == "bde":
        apart = _bde_terms(n, _SAMPLE_SIZE / 2, n_classes)
        together = _bde_terms(n, _SAMPLE_SIZE, n_classes)
    elif criterion == "l1o":
        apart = together = np.array([xlogy(n, n), xlogy(n, n + n_classes - 1)])
    else:
        apart = together = np.array([2 * xlogy(n, n)] * 2)
        n_cases = np.arange(len(limits)) + (0 if occurs.all() else 1)  # Unseen cases count as one.
        n_pairs = np.maximum(n_cases * (n_cases - 1) // 2, 1)
        limits = chdtri(max(1, n_classes - 1), _ALPHA / harmonic(n_pairs))
    merged_into, partners = np.arange(len(seen)), np.zeros(len(seen), np.int64)
    alone, lowest = np.empty((2, len(seen)))
    _merge(seen, apart, together, limits + _ROUNDING, merged_into, partners, alone, lowest)
    groups = np.full(len(counts), -1)
    groups[occurs] = np.unique(merged_into, return_inverse=True)[1]
    return groups


def harmonic(tests: Integers | int) -> Floats:
    """Return 1 + 1/2 + ... + 1/tests, by which the thesis divides a significance level."""
    return np.asarray(digamma(tests + 1) + np.euler_gamma)


def _bde_terms(n: Floats, sample_size: float, n_classes: int) -> Floats:
    return np.array(
        [gammaln(prior + n) - gammaln(prior) for prior in (sample_size / n_classes, sample_size)]
    )


@kernel
def _merge(
    counts: Integers,
    apart: Floats,
    together: Floats,
    limits: Floats,
    merged_into: Integers,
    partners: Integers,
    alone: Floats,
    lowest: Floats,
) -> None:
    """Merge cases in place, and record in `merged_into` the case that each one ends up in.

    Each case remembers its score in `alone`, its best partner among the later cases, and their loss
    in `lowest`. After a merge, few cases have to search again.
    """
    size, none = len(counts), int(_NO_CASE)  # The constant itself would compile `_score` again.
    for i in range(size):
        alone[i] = _score(counts, i, none, apart)
    for i in range(size):
        lowest[i], partners[i] = _best_partner(counts, i, merged_into, alone, together)
    for left in range(size, 1, -1):
        kept = merged_into[0]  # The first case always remains.
        for i in range(size):
            if lowest[i] < lowest[kept] - _ROUNDING:
                kept = i
        if lowest[kept] > limits[left]:
            return
        gone = partners[kept]
        for c in range(counts.shape[1]):
            counts[kept, c] += counts[gone, c]
        merged_into[gone], lowest[gone] = kept, np.inf
        alone[kept] = _score(counts, kept, none, apart)
        for i in range(size):
            if merged_into[i] == gone:
                merged_into[i] = kept
            if merged_into[i] != i:
                continue
            is_stale = i == kept or partners[i] == kept or partners[i] == gone
            if i < kept:
                score = alone[i] + alone[kept] - _score(counts, i, kept, together)
                margin = _ROUNDING if kept <= partners[i] else -_ROUNDING
                if score < lowest[i] + margin:
                    lowest[i], partners[i], is_stale = score, kept, False
            if is_stale:
                lowest[i], partners[i] = _best_partner(counts, i, merged_into, alone, together)


@subroutine
def _best_partner(
    counts: Integers, i: int, merged_into: Integers, alone: Floats, together: Floats
) -> tuple[float, int]:
    """Return the lowest loss from merging case i with a later case, and that case."""
    lowest, partner = np.inf, -1
    for j in range(i + 1, len(counts)):
        if merged_into[j] == j:
            score = alone[i] + alone[j] - _score(counts, i, j, together)
            if score < lowest - _ROUNDING:
                lowest, partner = score, j
    return lowest, partner


@subroutine
def _score(counts: Integers, i: int, j: int, terms: Floats) -> float:
    """Return the score of cases i and j together, or of case i alone if j is `_NO_CASE`."""
    score, total = 0.0, 0
    for c in range(counts.shape[1]):
        n = counts[i, c] + (counts[j, c] if j >= 0 else 0)
        score, total = score + terms[0, np.uint64(n)], total + n
    return float(score - terms[1, total])
