"""Measures of two-class predictions, for each test fold of a repeated cross-validation."""

from dataclasses import dataclass

import numpy as np

from relctx.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class HeldOutRows:
    """The test rows of all splits, one split after another. Each split holds both classes.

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
