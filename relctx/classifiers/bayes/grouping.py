"""Grouping the cases of an attribute that say the same of the class (the thesis's Algorithm 5).

Each criterion scores two cases apart less the two together. A case's score is a sum of terms of its
class counts, less a term of their total. The lowest pair is merged for as long as it passes.
"""

import numpy as np
from scipy.special import chdtri, digamma, gammaln, xlogy

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.compiled import kernel

CRITERIA = ("bde", "l1o", "lrt")

_SAMPLE_SIZE = 2
_ALPHA = 0.01
_ROUNDING = 1e-9


def group_cases(counts: Integers, criterion: str) -> Integers:
    """Each case's group, from n(case, class). A case that never occurs gets -1."""
    occurs = counts.any(axis=1)
    seen, n_classes = counts[occurs].astype(np.int64), counts.shape[1]
    n = np.arange(counts.sum() + 1.0)
    limits = np.zeros(len(seen) + 1)  # By the number of cases that are left.
    if criterion == "bde":
        apart, together = (
            _bde_terms(n, size, n_classes) for size in (_SAMPLE_SIZE / 2, _SAMPLE_SIZE)
        )
    elif criterion == "l1o":
        apart = together = np.array([xlogy(n, n), xlogy(n, n + n_classes - 1)])
    else:
        apart = together = np.array([2 * xlogy(n, n)] * 2)
        active = np.arange(len(limits)) + (not occurs.all())
        limits = chdtri(
            max(1, n_classes - 1), _ALPHA / harmonic(np.maximum(active * (active - 1) // 2, 1))
        )
    leaders = np.arange(len(seen))
    _merge(seen, apart, together, limits + _ROUNDING, leaders)
    groups = np.full(len(counts), -1)
    groups[occurs] = np.unique(leaders, return_inverse=True)[1]
    return groups


def harmonic(tests: Integers | int) -> Floats:
    """1 + 1/2 + ... + 1/tests, by which the thesis divides a significance level."""
    return np.asarray(digamma(tests + 1) + np.euler_gamma)


def _bde_terms(n: Floats, sample_size: float, n_classes: int) -> Floats:
    return np.array(
        [gammaln(prior + n) - gammaln(prior) for prior in (sample_size / n_classes, sample_size)]
    )


@kernel
def _merge(
    counts: Integers, apart: Floats, together: Floats, limits: Floats, leaders: Integers
) -> None:
    """Each case remembers its best later partner, so a merge seldom makes it search again."""
    size = len(counts)
    is_alive, partners = np.ones(size, np.bool_), np.zeros(size, np.int64)
    alone, lowest = np.empty((2, size))
    for i in range(size):
        alone[i] = _score(counts, i, -1, apart)
    for i in range(size):
        lowest[i], partners[i] = _best_partner(counts, i, is_alive, alone, together)
    for left in range(size, 1, -1):
        kept = 0
        for i in range(size):
            if lowest[i] < lowest[kept] - _ROUNDING:
                kept = i
        if lowest[kept] > limits[left]:
            return
        gone = partners[kept]
        for c in range(counts.shape[1]):
            counts[kept, c] += counts[gone, c]
        is_alive[gone], lowest[gone], alone[kept] = False, np.inf, _score(counts, kept, -1, apart)
        for i in range(size):
            if leaders[i] == gone:
                leaders[i] = kept
            if not is_alive[i]:
                continue
            is_stale = i == kept or partners[i] == kept or partners[i] == gone
            if i < kept:
                score = alone[i] + alone[kept] - _score(counts, i, kept, together)
                margin = _ROUNDING if kept <= partners[i] else -_ROUNDING
                if score < lowest[i] + margin:
                    lowest[i], partners[i], is_stale = score, kept, False
            if is_stale:
                lowest[i], partners[i] = _best_partner(counts, i, is_alive, alone, together)


@kernel
def _best_partner(
    counts: Integers, i: int, is_alive: Flags, alone: Floats, together: Floats
) -> tuple[float, int]:
    lowest, partner = np.inf, -1
    for j in range(i + 1, len(counts)):
        if is_alive[j]:
            score = alone[i] + alone[j] - _score(counts, i, j, together)
            if score < lowest - _ROUNDING:
                lowest, partner = score, j
    return lowest, partner


@kernel
def _score(counts: Integers, i: int, j: int, terms: Floats) -> float:
    """Of case i, together with case j unless that is -1."""
    score, total = 0.0, 0
    for c in range(counts.shape[1]):
        n = counts[i, c] + (counts[j, c] if j >= 0 else 0)
        score, total = score + terms[0, np.uint64(n)], total + n
    return float(score - terms[1, total])
