"""Naive Bayes with normal densities for its numeric features."""

import numpy as np

from relctx.classifiers.base import Classifier
from relctx.learning.arrays import Floats
from relctx.learning.counts import count
from relctx.learning.densities import fit_normals, require_scale, summed_log_densities
from relctx.learning.frames import NUMERIC, Frame
from relctx.learning.likelihoods import naive_log_joint
from relctx.learning.preparation import as_codes


class GaussianNaiveBayes(Classifier):
    """Naive Bayes in which each numeric feature is normally distributed within each class.

    Nominal features are treated as in `NaiveBayes`. Missing values and constant numeric features
    are skipped. If the n values of a class are all equal, their variance is taken to be the
    feature's overall variance divided by n + 1.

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
    means_, variances_ : ndarray of shape (n_classes, n_numeric_features)
        The mean and variance, in each class, of each numeric feature that is not constant.
    selected_ : list of str
        The names of the features that the model uses.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Every column of numbers is numeric, unless `categories` declares it nominal.

    References
    ----------
    John and Langley, "Estimating continuous distributions in Bayesian classifiers", UAI, 1995.

    Examples
    --------
    >>> from relctx.classifiers import GaussianNaiveBayes
    >>> model = GaussianNaiveBayes().fit([[1], [3], [7], [9]], ["a", "a", "b", "b"])
    >>> model.means_.tolist()
    [[2.0], [8.0]]
    >>> model.predict([[4], [6]]).tolist()
    ['a', 'b']
    """

    _takes_numbers = True

    def _learn_frame(self, frame: Frame) -> None:
        self._nominal = np.flatnonzero(frame.sizes != NUMERIC)
        codes, sizes = as_codes(frame.values[:, self._nominal]), frame.sizes[self._nominal]
        self._counts = count(codes, sizes, frame.labels, frame.n_classes, with_pairs=False)

        numeric = np.flatnonzero(frame.sizes == NUMERIC)
        numbers = frame.values[:, numeric]
        require_scale(numbers, self._named(numeric.tolist()), is_training=True)
        means, variances = fit_normals(numbers, frame.labels, frame.n_classes)
        varies = variances[0] > 0
        self._numeric = numeric[varies]
        self.means_, self.variances_ = means[:, varies], variances[:, varies]
        self.selected_ = self._named(sorted([*self._nominal, *self._numeric]))
        self.n_parameters_ = frame.n_classes * (1 + int(sizes.sum()) + 2 * len(self._numeric))

    def _score_prepared(self, values: Floats) -> Floats:
        nominal = naive_log_joint(self._counts, as_codes(values[:, self._nominal]))
        numbers = values[:, self._numeric]
        require_scale(numbers, self._named(self._numeric.tolist()), is_training=False)
        return nominal + summed_log_densities(numbers, self.means_, self.variances_)
