"""Naive Bayes over nominal features."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from relctx.arrays import MISSING, Codes, Floats
from relctx.classifiers.base import Categories, CountingClassifier
from relctx.classifiers.counts import Counts


class NaiveBayes(CountingClassifier):
    """Naive Bayes with Laplace smoothing. Missing and unseen values are skipped.

    Parameters
    ----------
    categories
        Each feature's possible values, whose number enters the smoothing. By default, or for an
        entry of None: a categorical column's categories, else the values seen in training.
    classes
        The possible classes. By default, those seen in training.
    """

    _counts_pairs = False

    def __init__(
        self, *, categories: Categories = None, classes: Sequence[Any] | None = None
    ) -> None:
        self.categories = categories
        self.classes = classes

    def _log_joint(self, codes: Codes) -> Floats:
        return naive_log_joint(self.counts_, codes)


def naive_log_joint(counts: Counts, codes: Codes) -> Floats:
    """The log of  (n(c) + 1) / (N + K)  *  prod_j (n(c, x_j) + 1) / (n(c, j known) + v_j)."""
    prior = (counts.classes + 1) / (counts.classes.sum() + len(counts.classes))
    scores = np.tile(np.log(prior), (len(codes), 1))
    is_known = codes != MISSING
    for j in np.flatnonzero(is_known.any(axis=0)):
        rows, first = is_known[:, j], counts.first[j]
        known = counts.classes - counts.singles[first + MISSING]
        scores[rows] += np.log(
            (counts.singles[first + codes[rows, j]] + 1) / (known + counts.sizes[j])
        )
    return scores
