"""Equal-frequency cut points, the same as Weka's."""

import numpy as np

from relctx.learning.arrays import MISSING, Codes, Floats
from relctx.learning.compiled import kernel


def equal_frequency_cuts(values: Floats, bins: int) -> Floats:
    """A row of `bins - 1` cut points for each column, padded with infinity."""
    cuts = np.full((values.shape[1], bins - 1), np.inf)
    columns = np.array(values.T, order="C")
    columns.sort()
    _place_cuts(columns, cuts)
    return cuts


def bin_codes(values: Floats, cuts: Floats) -> Codes:
    codes = np.empty(values.shape, np.int32)
    _count_cuts_below(np.ascontiguousarray(values), cuts.T.copy(), codes)
    return codes


@kernel
def _place_cuts(sorted_columns: Floats, cuts: Floats) -> None:
    """Walk the gaps between distinct values. Once a bin is full, cut at this gap or at the last
    one, whichever is closer to an equal share of the rows that remain."""
    bins = cuts.shape[1] + 1
    for j in range(len(sorted_columns)):
        column = sorted_columns[j]
        known = len(column)
        while known and np.isnan(column[known - 1]):
            known -= 1
        made = start = held = 0  # Gap g lies before row g, and 0 is no gap.
        for gap in range(1, known):
            if column[gap - 1] == column[gap]:
                continue
            share = (known - start) / (bins - made)
            if gap - start < share:
                held = gap
                continue
            if held and share - (held - start) < (gap - start) - share:
                start, held = held, gap
            else:
                start, held = gap, 0
            cuts[j, made] = column[start - 1] / 2 + column[start] / 2
            made += 1
        if held and made < bins - 1:
            cuts[j, made] = column[held - 1] / 2 + column[held] / 2


@kernel
def _count_cuts_below(values: Floats, cuts_by_rank: Floats, codes: Codes) -> None:
    for row in range(len(values)):
        for j in range(values.shape[1]):
            codes[row, j] = MISSING if np.isnan(values[row, j]) else 0
        for rank in range(len(cuts_by_rank)):
            for j in range(values.shape[1]):
                codes[row, j] += cuts_by_rank[rank, j] < values[row, j]
