"""Measures of predictions on test folds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from relctx.learning.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class HeldOutRows:
    """The test rows of all splits, one split after another. Each holds both of two classes.

    A measure takes a row of predictions for each model, and gives a row of results for each model.
    """

    labels: Integers
    splits: Integers
    """The number of each test row's split."""

    def accuracy(self, predicted: Integers) -> Floats:
        return self._means(predicted == self.labels, np.ones(len(self.labels), np.bool_))

    def class_rate(self, predicted: Integers, label: int) -> Floats:
        """The share of one class's rows that are predicted rightly."""
        return self._means(predicted == label, self.labels == label)

    def auc(self, scores: Floats) -> Floats:
        """The chance that a row of class 1 outscores a row of class 0. A tie counts half."""
        is_positive = self.labels == 1
        negatives = np.bincount(self.splits[~is_positive])
        in_earlier_splits = (np.cumsum(negatives) - negatives)[self.splits]
        beaten = np.empty(scores.shape)
        for model, own in enumerate(scores):
            # One ordering, by split and then by score, serves all the splits.
            keys = self.splits * len(own) + np.unique(own, return_inverse=True)[1]
            rivals = np.sort(keys[~is_positive])
            below = (rivals.searchsorted(keys, "left") + rivals.searchsorted(keys, "right")) / 2
            beaten[model] = (below - in_earlier_splits) / negatives[self.splits]
        return self._means(beaten, is_positive)

    def _means(self, values: Floats | Flags, counted: Flags) -> Floats:
        splits = self.splits[counted]
        return np.array([np.bincount(splits, own[counted]) for own in values]) / np.bincount(splits)


def weighted_auc(log_probabilities: Floats, labels: Integers) -> float:
    """Each class against the rest, weighted by its share of the rows. NaN with a single class.

    It ranks by log odds, since probabilities near 1 would tie by rounding.
    """
    present, total = np.unique(labels), 0.0
    if len(present) < 2:
        return np.nan
    for label in present:
        others = np.delete(log_probabilities, label, axis=1)
        rest = others[:, 0] if others.shape[1] == 1 else logsumexp(others, axis=1)
        odds, is_own = (log_probabilities[:, label] - rest).round(9), labels == label
        rivals, own = np.sort(odds[~is_own]), odds[is_own]
        total += (rivals.searchsorted(own, "left") + rivals.searchsorted(own, "right")).sum() / (
            2 * len(rivals)
        )
    return total / len(labels)
