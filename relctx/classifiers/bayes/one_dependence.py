"""WAODE and HNB, two weightings of the same estimates:

Q(j | p) = (n(c, x_p, x_j) + 1 / v_j) / (n(c, x_p) + 1).
"""

import math

import numpy as np

from relctx.classifiers.base import CountingClassifier
from relctx.classifiers.bayes.aode import sum_over_parents
from relctx.classifiers.bayes.dependence import (
    WEKA_FLOOR,
    class_information,
    conditional_information,
)
from relctx.learning.arrays import Codes, Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.counts import Table, count_sample
from relctx.learning.frames import Sample

_TINY = 1e-250
"""A product is moved into its logarithm before it can underflow."""


class WAODE(CountingClassifier):
    """Weightily averaged one-dependence estimators (Jiang and Zhang, 2006).

    `weights_` holds each parent's mutual information with the class. Where all are 0, they are
    made equal. For `categories` and `classes`, see `NaiveBayes`.
    """

    _steps = ("impute", "mdl")

    def _learn(self, sample: Sample) -> None:
        self._counts = count_sample(sample, with_pairs=True)
        weights = np.maximum(class_information(self._counts, WEKA_FLOOR), 0)
        self.weights_ = weights if weights.any() else np.ones(len(weights))
        values = int(sample.sizes.sum())
        self.n_parameters_ = sample.n_classes * (values**2 + values + 1) + len(weights)

    def _log_joint(self, codes: Codes) -> Floats:
        counts = self._counts
        shares, weights = (
            np.repeat(own, counts.sizes + 1) for own in (1 / counts.sizes, self.weights_)
        )
        starts = (counts.singles + shares[:, None] / len(counts.classes)) * weights[:, None]
        scales = np.repeat(1 / (counts.singles[:, None] + 1), len(counts.sizes), axis=1)
        return sum_over_parents(counts, codes, starts, 1 / counts.sizes, scales)


class HNB(CountingClassifier):
    """Hidden naive Bayes (Zhang, Jiang and Su, 2005).

    Each feature has a hidden parent that mixes all the others. `weights_[j, p]` is I(X_j; X_p | C).
    For `categories` and `classes`, see `NaiveBayes`.
    """

    _steps = ("impute", "mdl")

    def _learn(self, sample: Sample) -> None:
        self._counts = count_sample(sample, with_pairs=True)
        self.weights_ = conditional_information(self._counts, WEKA_FLOOR)
        values = int(sample.sizes.sum())
        self.n_parameters_ = sample.n_classes * (values**2 + 1) + self.weights_.size

    def _log_joint(self, codes: Codes) -> Floats:
        counts, totals = self._counts, self.weights_.sum(axis=1)
        scores = np.tile(np.log(counts.classes + 1 / len(counts.classes)), (len(codes), 1))
        tables = counts.classes, counts.singles, counts.pairs
        _mix_parents(codes + counts.first, 1 / counts.sizes, *tables, self.weights_, totals, scores)
        return scores


@kernel
def _mix_parents(
    slots: Integers,
    shares: Floats,
    classes: Integers,
    singles: Table,
    pairs: Table,
    weights: Floats,
    totals: Floats,
    scores: Floats,
) -> None:
    n_features, n_classes = len(shares), len(classes)
    scales, mixed = np.empty((2, n_features))
    for row in range(len(slots)):
        for c in range(n_classes):
            for p in range(n_features):
                scales[p], mixed[p] = 1 / (singles[slots[row, p], c] + 1), 0.0
            product = 1.0
            for j in range(n_features):
                own, mixture = np.uint64(slots[row, j]), mixed[j]
                for p in range(j + 1, n_features):  # Each pair's count serves both directions.
                    both = pairs[own, np.uint64(slots[row, p]), c]
                    mixture += weights[j, p] * (both + shares[j]) * scales[p]
                    mixed[p] += weights[j, p] * (both + shares[p]) * scales[j]
                # Omitted terms can leave a weight below 0, and in rare rows the mixture too.
                if totals[j] > 0 and mixture > 0:
                    product *= mixture / totals[j]
                else:
                    product *= (singles[own, c] + shares[j]) / (classes[c] + 1)
                if product < _TINY:
                    scores[row, c], product = scores[row, c] + math.log(product), 1.0
            scores[row, c] += math.log(product)
