"""The training data as the tree grower reads it, and the counting and dividing of a node's rows."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import xlogy

from relctx.learning.arrays import MISSING, Codes, Flags, Floats, Integers
from relctx.learning.compiled import allocating_kernel, subroutine
from relctx.learning.frames import NUMERIC, Frame
from relctx.learning.reductions import total_of

Split = tuple[int, float, int, int]
"""A node's feature, its threshold, its first child and the number of its children."""
Visit = tuple[int, Integers, Floats]
"""A node, with the rows that reach it and their weights."""


class Columns(NamedTuple):
    """A frame as the grower reads it. A number is replaced by its rank among the distinct ones."""

    codes: Codes
    """The code of each value, with shape (n_features, n_rows)."""
    levels: Integers
    """How many codes each feature has."""
    is_numeric: Flags
    numbers: Floats
    """The number that each code stands for, by feature and code."""
    labels: Integers
    n_classes: int
    n_log_n: Floats
    """The value of n log n for each possible count n."""

    @classmethod
    def of(cls, frame: Frame) -> Self:
        values = np.array(frame.values.T, order="C")
        is_numeric, levels = frame.sizes == NUMERIC, frame.sizes.copy()
        numbers = np.empty(values.shape if is_numeric.any() else (0, 0))
        for j in np.flatnonzero(is_numeric):
            is_known = ~np.isnan(values[j])
            distinct, values[j, is_known] = np.unique(values[j, is_known], return_inverse=True)
            levels[j], numbers[j, : len(distinct)] = len(distinct), distinct
        codes, n = np.fmax(values, MISSING).astype(np.int32), np.arange(len(frame.labels) + 1.0)
        return cls(codes, levels, is_numeric, numbers, frame.labels, frame.n_classes, xlogy(n, n))


@subroutine
def tally(
    columns: Columns,
    j: int,
    rows: Integers,
    weights: Floats,
    table: Floats,
    is_seen: Flags,
    order: Integers,
) -> int:
    """Add the rows' weights to `table[code, class]` for feature j, and count the codes seen.

    `order` then starts with those codes, ascending for a numeric feature. This is the grower's
    innermost loop, so it avoids a branch: it always writes `order[n]`, and advances n to keep it.
    """
    codes, labels, n = columns.codes[j], columns.labels, 0
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        if codes[row] != MISSING:
            code = np.uint64(codes[row])
            table[code, np.uint64(labels[row])] += weights[i]
            order[n] = code
            n += not is_seen[code]
            is_seen[code] = True
    if columns.is_numeric[j] and n * n > 8 * columns.levels[j]:
        n = 0
        for level in range(columns.levels[j]):
            order[n] = level
            n += is_seen[level]
    elif columns.is_numeric[j]:  # With so few codes, an insertion sort is faster than a scan.
        for i in range(1, n):
            moved, slot = order[i], i
            while slot and order[slot - 1] > moved:
                order[slot], slot = order[slot - 1], slot - 1
            order[slot] = moved
    return n


@subroutine
def count_classes(columns: Columns, rows: Integers, weights: Floats, counts: Floats) -> None:
    """Fill `counts` with the rows' weight in each class."""
    for c in range(len(counts)):
        counts[c] = 0.0
    for i in range(len(rows)):
        counts[columns.labels[rows[i]]] += weights[i]


@allocating_kernel
def queue_branches(
    columns: Columns, split: Split, rows: Integers, weights: Floats, waiting: list[Visit]
) -> None:
    """Append each child of a split, with the rows that reach it and their weights.

    A row with a missing value goes down every branch that has other rows, with that branch's share
    of its weight.
    """
    j, threshold, first_child, size = split
    branches, known = np.empty(len(rows), np.int64), np.zeros(size)
    ends, n_missing = np.zeros(size + 2, np.int64), 0
    for i in range(len(rows)):
        branches[i] = code = columns.codes[j, rows[i]]
        if code == MISSING:
            n_missing += 1
            continue
        if columns.is_numeric[j]:
            branches[i] = columns.numbers[j, code] > threshold
        known[branches[i]] += weights[i]
        ends[branches[i] + 2] += 1
    for branch in range(size):
        ends[branch + 2] += ends[branch + 1] + (n_missing if known[branch] > 0 else 0)
    branch_rows, branch_weights = np.empty(ends[-1], np.int64), np.empty(ends[-1])
    total = total_of(known)
    for i in range(len(rows)):
        is_known = branches[i] != MISSING
        for branch in range(branches[i], branches[i] + 1) if is_known else range(size):
            if known[branch]:
                branch_rows[ends[branch + 1]] = rows[i]
                share = 1.0 if is_known else known[branch] / total
                branch_weights[ends[branch + 1]] = weights[i] * share
                ends[branch + 1] += 1
    for branch in range(size):
        start, end = ends[branch], ends[branch + 1]
        waiting.append((first_child + branch, branch_rows[start:end], branch_weights[start:end]))
