"""Averaged one-dependence estimators."""

from relctx.classifiers.base import Classes, CountingClassifier
from relctx.learning.aode_scores import aode_log_joint
from relctx.learning.arrays import Codes, Floats
from relctx.learning.coding import Categories
from relctx.learning.counts import count_sample
from relctx.learning.frames import Sample
from relctx.learning.parameters import require_count


class AODE(CountingClassifier):
    """Averaged one-dependence estimators.

    Each feature in turn is the parent of all the others, and the resulting models are averaged.
    Missing and unseen values are skipped. A row in which no value may serve as a parent is
    classified by naive Bayes.

    Parameters
    ----------
    min_parent_count : int, default=1
        How often a value must occur in training to serve as a parent.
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
    Webb, Boughton and Wang, "Not so naive Bayes: aggregating one-dependence estimators", Machine
    Learning 58, 2005.

    Examples
    --------
    Neither feature predicts the class alone, so naive Bayes could not learn this.

    >>> from relctx.classifiers import AODE
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10
    >>> y = ["same", "different", "different", "same"] * 10
    >>> AODE().fit(X, y).predict([[0, 1], [1, 1]]).tolist()
    ['different', 'same']
    """

    def __init__(
        self, *, min_parent_count: int = 1, categories: Categories = None, classes: Classes = None
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.min_parent_count = min_parent_count

    def _learn(self, sample: Sample) -> None:
        require_count("min_parent_count", self.min_parent_count, 0)
        self._counts = count_sample(sample, with_pairs=True)
        values = int(sample.sizes.sum())
        self.n_parameters_ = sample.n_classes * (values**2 + values + 1)

    def _log_joint(self, codes: Codes) -> Floats:
        return aode_log_joint(self._counts, codes, self.min_parent_count)
