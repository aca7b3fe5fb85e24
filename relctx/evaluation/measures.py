"""Measures of predictions on test folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from relctx.learning.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class HeldOutRows:
    """The test rows of all splits, one split after another. Each split holds both classes.

    A measure takes a row of predictions for each model, and gives a row of results for each model.
    """

    labels: Integers
    splits: Integers
    """The number of each test row's split."""
    weights: Floats
    """How much each row counts in its class's rate."""

    @classmethod
    def of(cls, labels: Integers, tests: Sequence[Integers], weights: Floats | None = None) -> Self:
        """Collect the rows that each split tests, given as positions in `labels`."""
        splits = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
        rows = np.concatenate(tests)
        return cls(labels[rows], splits, np.ones(len(rows)) if weights is None else weights[rows])

    def accuracy(self, predicted: Integers) -> Floats:
        return self._means(predicted == self.labels, np.ones(len(self.labels), np.bool_))

    def class_rate(self, predicted: Integers, label: int) -> Floats:
        """Return the weighted share of one class's rows that are predicted correctly."""
        in_class = self.labels == label
        hits = self._means(self.weights * (predicted == label), in_class)
        return hits / self._means(self.weights[None], in_class)

    def auc(self, scores: Floats) -> Floats:
        """Return the chance that a row of class 1 outscores one of class 0. Ties count half."""
        is_positive = self.labels == 1
        negatives = np.bincount(self.splits[~is_positive])
        in_earlier_splits = (np.cumsum(negatives) - negatives)[self.splits]
        beaten = np.empty(scores.shape)
        for model, model_scores in enumerate(scores):
            # One ordering, by split and then by score, serves all the splits.
            ranks = np.unique(model_scores, return_inverse=True)[1]
            keys = self.splits * len(model_scores) + ranks
            below = _count_below(np.sort(keys[~is_positive]), keys)
            beaten[model] = (below - in_earlier_splits) / negatives[self.splits]
        return self._means(beaten, is_positive)

    def _means(self, values: Floats | Flags, counted: Flags) -> Floats:
        """Average the `counted` rows of each split, for each model."""
        splits = self.splits[counted]
        sums = [np.bincount(splits, model_values[counted]) for model_values in values]
        return np.array(sums) / np.bincount(splits)


def weighted_auc(log_probabilities: Floats, labels: Integers) -> float:
    """Average each class's AUC against the rest, weighted by the class's share of the rows.

    Rows are ranked by log odds, because probabilities near 1 would tie by rounding. The result is
    NaN if only one class is present.
    """
    present, total = np.unique(labels), 0.0
    if len(present) < 2:
        return np.nan
    log_odds = (log_probabilities - _log_of_others(log_probabilities)).round(9)
    for label in present:
        odds, in_class = log_odds[:, label], labels == label
        rivals, members = np.sort(odds[~in_class]), odds[in_class]
        total += _count_below(rivals, members).sum() / len(rivals)
    return total / len(labels)


def _log_of_others(log_probabilities: Floats) -> Floats:
    """For each row and class, the log of the summed probability of all the other classes."""
    nothing = np.full((len(log_probabilities), 1), -np.inf)
    before = np.logaddexp.accumulate(np.hstack([nothing, log_probabilities[:, :-1]]), axis=1)
    after = np.logaddexp.accumulate(np.hstack([nothing, log_probabilities[:, :0:-1]]), axis=1)
    return np.asarray(np.logaddexp(before, after[:, ::-1]))


def _count_below(ordered: Floats | Integers, values: Floats | Integers) -> Floats:
    """Count the entries of `ordered` below each value. An equal entry counts half."""
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2
