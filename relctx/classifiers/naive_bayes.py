"""Naive Bayes over nominal features."""

import numpy as np

from relctx.arrays import MISSING, Codes, Floats, Integers
from relctx.classifiers.base import CountingClassifier
from relctx.classifiers.counts import Counts, count_sample
from relctx.classifiers.frames import Sample
from relctx.compiled import kernel


class NaiveBayes(CountingClassifier):
    """Naive Bayes with Laplace smoothing. Missing and unseen values are skipped.

    Parameters
    ----------
    categories
        Each feature's possible values, whose number enters the smoothing. By default, or for an
        entry of None: a categorical column's categories, else the values seen in training.
    classes
        The possible classes. By default, those seen in training. They are kept in sorted order.
    """

    def _learn(self, sample: Sample) -> None:
        self._counts = count_sample(sample, with_pairs=False)
        self.n_parameters_ = sample.n_classes * (1 + int(sample.sizes.sum()))

    def _log_joint(self, codes: Codes) -> Floats:
        return naive_log_joint(self._counts, codes)


def naive_log_joint(counts: Counts, codes: Codes) -> Floats:
    """The log of  (n(c) + 1) / (N + K)  *  prod_j (n(c, x_j) + 1) / (n(c, j known) + v_j)."""
    scores = np.tile(log_prior(counts.classes), (len(codes), 1))
    _add_factors(np.ascontiguousarray(codes), counts.first, np.log(likelihoods(counts)), scores)
    return scores


def log_prior(class_counts: Integers) -> Floats:
    return np.asarray(np.log((class_counts + 1) / (class_counts.sum() + len(class_counts))))


def likelihoods(counts: Counts) -> Floats:
    """P(x | c) by slot and class. It is 1 for `MISSING`."""
    gaps = counts.first + MISSING
    totals = counts.classes - counts.singles[gaps] + counts.sizes[:, None]
    table = (counts.singles + 1) / np.repeat(np.maximum(totals, 1), counts.sizes + 1, axis=0)
    table[gaps] = 1
    return np.asarray(table)


@kernel
def _add_factors(codes: Codes, first: Integers, logs: Floats, scores: Floats) -> None:
    for row in range(len(codes)):
        for j in range(len(first)):
            slot = np.uint64(first[j] + codes[row, j])
            for c in range(scores.shape[1]):
                scores[row, c] += logs[slot, c]
