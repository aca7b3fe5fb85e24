"""Naive Bayes over nominal features."""

from relctx.classifiers.base import CountingClassifier
from relctx.learning.arrays import Codes, Floats
from relctx.learning.counts import count_sample
from relctx.learning.frames import Sample
from relctx.learning.likelihoods import naive_log_joint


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
