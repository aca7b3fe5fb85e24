"""Fayyad and Irani's cut points by minimum description length, the same as Weka's."""

import math
from typing import Any

import numpy as np
from scipy.special import xlogy

from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import kernel

_ROUNDING = 1e-11
"""Nats by which a later cut must be better, so that a tie goes to the earlier."""


def mdl_cuts(values: Floats, labels: Integers, n_classes: int, *, count_candidates: bool) -> Floats:
    """A row of cut points for each column, padded with infinity."""
    counts = np.arange(len(values) + 1.0)
    n_log_n, found = xlogy(counts, counts), []
    for column in np.ascontiguousarray(values.T):
        order = column.argsort()[: np.count_nonzero(column == column)]
        ranked = column[order]
        gaps = np.flatnonzero(
            _mark_cuts(ranked, labels[order], n_classes, count_candidates, n_log_n)
        )
        found.append(ranked[gaps - 1] / 2 + ranked[gaps] / 2)
    cuts = np.full((len(found), max(map(len, found), default=0)), np.inf)
    for row, own in zip(cuts, found, strict=True):
        row[: len(own)] = own
    return cuts


@kernel
def _mark_cuts(
    ranked: Floats, labels: Integers, n_classes: int, count_candidates: bool, n_log_n: Floats
) -> Any:
    """Flags the rows before which a cut falls. A range is cut where the class entropy is least, if

    gain > (log2 C + log2(3^k - 2) - k H + k_left H_left + k_right H_right) / n.
    """
    is_cut = np.zeros(len(ranked) + 1, np.bool_)
    total, left, best_left = np.zeros((3, n_classes), np.int64)
    start = 0
    while start < len(ranked):
        end = start + 1
        while end < len(ranked) and not is_cut[end]:
            end += 1
        total[:], left[:] = 0, 0
        for row in range(start, end):
            total[labels[row]] += 1
        least, best, candidates = np.inf, 0, 0
        for gap in range(start + 1, end):
            left[labels[gap - 1]] += 1
            if ranked[gap - 1] < ranked[gap]:
                candidates += 1
                nats = n_log_n[gap - start] + n_log_n[end - gap]
                for c in range(n_classes):
                    nats -= n_log_n[left[c]] + n_log_n[total[c] - left[c]]
                if nats < least - _ROUNDING:
                    least, best = nats, gap
                    for c in range(n_classes):
                        best_left[c] = left[c]
        size = end - start
        if best:
            whole, kinds = _entropy(total, n_log_n)
            cost = math.log(candidates if count_candidates else size - 1) - kinds * whole
            cost += kinds * math.log(3) + math.log1p(-2 * 3.0**-kinds)
            for c in range(n_classes):
                left[c] = total[c] - best_left[c]
            for side in (best_left, left):
                entropy, side_kinds = _entropy(side, n_log_n)
                cost += side_kinds * entropy
            gain = size * whole - least
            is_cut[best] = gain > _ROUNDING and gain > cost
        if not (best and is_cut[best]):  # Otherwise its left part comes next.
            start = end
    return is_cut


@kernel
def _entropy(counts: Integers, n_log_n: Floats) -> tuple[float, int]:
    """In nats, and the number of classes present."""
    size, nats, kinds = 0, 0.0, 0
    for count in counts:
        size, nats, kinds = size + count, nats - n_log_n[count], kinds + (count > 0)
    return (nats + n_log_n[size]) / size, kinds
