"""Naive Bayes with normal densities for its numeric features."""

import numpy as np

from relctx.classifiers.base import Classifier
from relctx.learning.arrays import Floats
from relctx.learning.coding import NO_CODES
from relctx.learning.counts import count
from relctx.learning.densities import fit_normals, require_scale, summed_log_densities
from relctx.learning.frames import NUMERIC, Frame
from relctx.learning.likelihoods import naive_log_joint
from relctx.learning.preparation import as_codes


class GaussianNaiveBayes(Classifier):
    """Every column of numbers is normal within each class. Other columns are as in `NaiveBayes`.

    See `means_` and `variances_`. Missing values are skipped, and so is a constant feature. Where a
    class's n values do not vary, their variance is the feature's own over n + 1.
    """

    _largest_code = NO_CODES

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
