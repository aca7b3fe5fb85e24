"""Fayyad and Irani's cut points by minimum description length, the same as Weka's."""

import math

import numpy as np
from scipy.special import xlogy

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.compiled import kernel, subroutine

_ROUNDING = 1e-11
"""A later cut must be better by this many nats, so that a tie goes to the earlier cut."""


def mdl_cuts(values: Floats, labels: Integers, n_classes: int, *, count_candidates: bool) -> Floats:
    """Return a row of cut points for each column, padded with infinity.

    The cost of a cut depends on the number C of possible cuts. With `count_candidates`, C counts
    the gaps between distinct values. Otherwise it counts the gaps between rows.
    """
    counts = np.arange(len(values) + 1.0)
    n_log_n, found = xlogy(counts, counts), []
    space = np.empty((3, n_classes), np.int64)
    for column in np.ascontiguousarray(values.T):
        order = column.argsort()[: np.count_nonzero(~np.isnan(column))]
        ranked = column[order]
        is_cut = np.zeros(len(ranked) + 1, np.bool_)
        _mark_cuts(ranked, labels[order], count_candidates, n_log_n, space, is_cut)
        gaps = np.flatnonzero(is_cut)
        found.append(ranked[gaps - 1] / 2 + ranked[gaps] / 2)
    cuts = np.full((len(found), max(map(len, found), default=0)), np.inf)
    for row, points in zip(cuts, found, strict=True):
        row[: len(points)] = points
    return cuts


@kernel
def _mark_cuts(
    ranked: Floats,
    labels: Integers,
    count_candidates: bool,
    n_log_n: Floats,
    space: Integers,
    is_cut: Flags,
) -> None:
    """Flag the rows before which a cut falls. A range is cut where the class entropy is least, if

    gain > (log2 C + log2(3^k - 2) - k H + k_left H_left + k_right H_right) / n.
    """
    total, left, best_left = space[0], space[1], space[2]
    start, n_classes = 0, len(total)
    while start < len(ranked):
        end = start + 1
        while end < len(ranked) and not is_cut[end]:
            end += 1
        for c in range(n_classes):
            total[c] = left[c] = 0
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
            whole, n_present = _entropy(total, n_log_n)
            cost = math.log(candidates if count_candidates else size - 1) - n_present * whole
            cost += n_present * math.log(3) + math.log1p(-2 * 3.0**-n_present)
            for c in range(n_classes):
                left[c] = total[c] - best_left[c]
            for side in (best_left, left):
                entropy, side_present = _entropy(side, n_log_n)
                cost += side_present * entropy
            gain = size * whole - least
            is_cut[best] = gain > _ROUNDING and gain > cost
        if not (best and is_cut[best]):  # After a cut, the range's left part is examined next.
            start = end


@subroutine
def _entropy(counts: Integers, n_log_n: Floats) -> tuple[float, int]:
    """Return the entropy in nats, and the number of classes that are present."""
    size, nats, n_present = 0, 0.0, 0
    for count in counts:
        size += count
        nats -= n_log_n[count]
        n_present += count > 0
    return (nats + n_log_n[size]) / size, n_present
