"""Equal-frequency cut points, the same as Weka's."""

import numpy as np

from relctx.learning.arrays import MISSING, Codes, Floats
from relctx.learning.compiled import kernel


def equal_frequency_cuts(values: Floats, bins: int) -> Floats:
    """Return a row of `bins - 1` cut points for each column, padded with infinity."""
    cuts = np.full((values.shape[1], bins - 1), np.inf)
    columns = np.array(values.T, order="C")
    columns.sort()
    _place_cuts(columns, cuts)
    return cuts


def bin_codes(values: Floats, cuts: Floats) -> Codes:
    """Return the number of each value's bin. A value equal to a cut point falls below it."""
    codes = np.empty(values.shape, np.int32)
    _count_cuts_below(np.ascontiguousarray(values), cuts.T.copy(), codes)
    return codes


@kernel
def _place_cuts(sorted_columns: Floats, cuts: Floats) -> None:
    """Fill `cuts` by walking through the gaps between distinct values.

    Once a bin is full, the cut falls at this gap or at the previous one, whichever gives the bin
    closer to an equal share of the rows that remain.
    """
    bins = cuts.shape[1] + 1
    for j in range(len(sorted_columns)):
        column = sorted_columns[j]
        known = len(column)
        while known and np.isnan(column[known - 1]):
            known -= 1
        n_cuts = start = previous = 0  # Gap g lies before row g, and 0 is no gap.
        for gap in range(1, known):
            if column[gap - 1] == column[gap]:
                continue
            share = (known - start) / (bins - n_cuts)
            if gap - start < share:
                previous = gap
                continue
            if previous and share - (previous - start) < (gap - start) - share:
                start, previous = previous, gap
            else:
                start, previous = gap, 0
            cuts[j, n_cuts] = column[start - 1] / 2 + column[start] / 2
            n_cuts += 1
        if previous and n_cuts < bins - 1:
            cuts[j, n_cuts] = column[previous - 1] / 2 + column[previous] / 2


@kernel
def _count_cuts_below(values: Floats, cuts_by_rank: Floats, codes: Codes) -> None:
    for row in range(len(values)):
        for j in range(values.shape[1]):
            codes[row, j] = MISSING if np.isnan(values[row, j]) else 0
        for rank in range(len(cuts_by_rank)):
            for j in range(values.shape[1]):
                codes[row, j] += cuts_by_rank[rank, j] < values[row, j]
