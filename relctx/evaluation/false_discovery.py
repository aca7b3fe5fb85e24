"""The false discovery rate. scipy.stats has it too, but takes half a second to load."""

import numpy as np
from numpy.typing import ArrayLike

from relctx.learning.arrays import Floats


def q_values(p_values: ArrayLike) -> Floats:
    """Adjust p-values by Benjamini and Hochberg's step-up method."""
    values = np.asarray(p_values, np.float64)
    descending = np.argsort(values)[::-1]
    ranks = np.arange(len(values), 0, -1)
    adjusted = np.empty_like(values)
    adjusted[descending] = np.minimum.accumulate(values[descending] * (len(values) / ranks))
    return adjusted
