"""Naive Bayes over nominal features."""

from relctx.classifiers.base import CountingClassifier
from relctx.learning.arrays import Codes, Floats
from relctx.learning.counts import count_sample
from relctx.learning.frames import Sample
from relctx.learning.likelihoods import naive_log_joint


class NaiveBayes(CountingClassifier):
    """Naive Bayes over nominal features, with Laplace smoothing.

    The features are assumed to be independent within each class. The number of a feature's possible
    values enters the smoothing. Missing and unseen values are skipped.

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
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Numbers are quantities, unless they are all 0 or 1, or `categories` declares them nominal.
    They are binned as by `MDLDiscretizer`.

    References
    ----------
    Duda and Hart, "Pattern Classification and Scene Analysis", Wiley, 1973.

    Examples
    --------
    With smoothing, "red" has probability 3/4 among the ripe rows and 1/4 among the unripe ones.

    >>> from relctx.classifiers import NaiveBayes
    >>> model = NaiveBayes().fit([["red"], ["green"]] * 2, ["ripe", "unripe"] * 2)
    >>> model.predict_proba([["red"]]).round(2).tolist()
    [[0.75, 0.25]]
    """

    def _learn(self, sample: Sample) -> None:
        self._counts = count_sample(sample, with_pairs=False)
        self.n_parameters_ = sample.n_classes * (1 + int(sample.sizes.sum()))

    def _log_joint(self, codes: Codes) -> Floats:
        return naive_log_joint(self._counts, codes)
