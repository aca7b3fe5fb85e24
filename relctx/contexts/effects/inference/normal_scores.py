"""Putting features on one scale, on which outliers and skew do no harm."""

import numpy as np
from scipy.special import ndtri

from relctx.learning.arrays import Floats, Integers

LEAST_VARYING_PAGES = 10


def normal_scores(values: Floats) -> Floats:
    """The normal quantiles of the midranks, with mean 0 and SD 1. A missing value scores 0."""
    is_known = ~np.isnan(values)
    _, positions, counts = np.unique(values[is_known], return_inverse=True, return_counts=True)
    midranks = np.cumsum(counts) - counts / 2
    quantiles = ndtri(midranks / is_known.sum())[positions]
    scores = np.zeros(len(values))
    scores[is_known] = (quantiles - quantiles.mean()) / quantiles.std()
    return scores


def varies_enough(values: Floats, pages: Integers) -> bool:
    """Whether at least `LEAST_VARYING_PAGES` pages have another value than the commonest."""
    is_known = ~np.isnan(values)
    if not is_known.any():
        return False
    distinct, counts = np.unique(values[is_known], return_counts=True)
    differs = is_known & (values != distinct[counts.argmax()])
    return len(np.unique(pages[differs])) >= LEAST_VARYING_PAGES
