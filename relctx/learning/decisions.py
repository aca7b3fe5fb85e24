"""Choosing a class from its log probabilities."""

import numpy as np

from relctx.learning.arrays import Floats, Integers

TIE = 1e-9
"""Classes whose scores differ by less than this fraction are tied, and the earlier one wins.

Counts often give exactly equal scores. Without a margin, rounding would decide among them.
"""


def most_probable(log_joint: Floats) -> Integers:
    """Return the most probable class along the last axis. The earliest class wins a tie."""
    by_class = np.ascontiguousarray(np.moveaxis(log_joint, -1, 0))  # Short last axes are slow.
    return np.asarray((by_class >= by_class.max(axis=0) - TIE).argmax(axis=0))


def confident(log_probabilities: Floats, threshold: float) -> Integers:
    """Return each row's most probable class, or -1 if its probability is under the threshold."""
    is_sure = np.exp(log_probabilities.max(axis=1)) >= threshold
    return np.where(is_sure, most_probable(log_probabilities), -1)
