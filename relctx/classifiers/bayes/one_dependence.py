"""WAODE and HNB, which weight the same estimate of feature j given the class and a parent p:

    Q(j | p) = (n(c, x_p, x_j) + 1 / v_j) / (n(c, x_p) + 1).

Here n counts training rows, and feature j has v_j values.
"""

import math

import numpy as np

from relctx.classifiers.base import CountingClassifier
from relctx.classifiers.bayes.dependence import (
    WEKA_FLOOR,
    class_information,
    conditional_information,
)
from relctx.learning.aode_scores import sum_over_parents
from relctx.learning.arrays import Codes, Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.counts import Table, count_sample
from relctx.learning.frames import Sample

_TINY = 1e-250
"""A product that falls below this is added to the score as a logarithm, before it can underflow."""


class WAODE(CountingClassifier):
    """AODE in which each parent is weighted by its mutual information with the class.

    Parameters
    ----------
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    weights_ : ndarray of shape (n_features,)
        Each feature's mutual information with the class, in nats. If all are 0, each weight is 1.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Numbers are quantities, unless they are all 0 or 1, or `categories` declares them nominal.
    They are binned as by `MDLDiscretizer`. Missing values are filled with the
    training mean or mode.

    References
    ----------
    Jiang and Zhang, "Weightily averaged one-dependence estimators", PRICAI, 2006.

    Examples
    --------
    The first feature determines the class, so its weight is log 2.

    >>> from relctx.classifiers import WAODE
    >>> X = [["red", "big"], ["red", "small"], ["green", "big"], ["green", "small"]] * 10
    >>> y = ["ripe", "ripe", "unripe", "unripe"] * 10
    >>> WAODE().fit(X, y).weights_.round(2).tolist()
    [0.69, 0.0]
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
        shares = np.repeat(1 / counts.sizes, counts.sizes + 1)
        weights = np.repeat(self.weights_, counts.sizes + 1)
        starts = (counts.singles + shares[:, None] / len(counts.classes)) * weights[:, None]
        scales = np.repeat(1 / (counts.singles[:, None] + 1), len(counts.sizes), axis=1)
        return sum_over_parents(counts, codes, starts, 1 / counts.sizes, scales)


class HNB(CountingClassifier):
    """Hidden naive Bayes: each feature has a hidden parent, a weighted mixture of all the others.

    Parameters
    ----------
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    weights_ : ndarray of shape (n_features, n_features)
        The mutual information of each pair of features given the class, in nats.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Numbers are quantities, unless they are all 0 or 1, or `categories` declares them nominal.
    They are binned as by `MDLDiscretizer`. Missing values are filled with the
    training mean or mode.

    References
    ----------
    Zhang, Jiang and Su, "Hidden naive Bayes", AAAI, 2005.

    Examples
    --------
    >>> from relctx.classifiers import HNB
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10
    >>> y = ["same", "different", "different", "same"] * 10
    >>> HNB().fit(X, y).predict([[0, 1], [1, 1]]).tolist()
    ['different', 'same']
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
        slots, space = codes + counts.first, np.empty((2, len(totals)))
        _mix_parents(slots, 1 / counts.sizes, *tables, self.weights_, totals, scores, *space)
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
    scales: Floats,
    mixed: Floats,
) -> None:
    """Add to `scores` the log of each feature's weighted mean of Q(j | p) over its parents p.

    A feature without a positive weight depends on the class alone. The last two arrays are working
    space.
    """
    n_features, n_classes = len(shares), len(classes)
    for row in range(len(slots)):
        for c in range(n_classes):
            for p in range(n_features):
                scales[p], mixed[p] = 1 / (singles[slots[row, p], c] + 1), 0.0
            product = 1.0
            for j in range(n_features):
                slot, mixture = np.uint64(slots[row, j]), mixed[j]
                for p in range(j + 1, n_features):  # Each pair's count serves both directions.
                    both = pairs[slot, np.uint64(slots[row, p]), c]
                    mixture += weights[j, p] * (both + shares[j]) * scales[p]
                    mixed[p] += weights[j, p] * (both + shares[p]) * scales[j]
                # `WEKA_FLOOR` can make a weight negative, and in rare rows the mixture too.
                if totals[j] > 0 and mixture > 0:
                    product *= mixture / totals[j]
                else:
                    product *= (singles[slot, c] + shares[j]) / (classes[c] + 1)
                if product < _TINY:
                    scores[row, c], product = scores[row, c] + math.log(product), 1.0
            scores[row, c] += math.log(product)
