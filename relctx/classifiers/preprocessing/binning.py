"""Equal-frequency binning, with the same cut points as Weka's."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from relctx.learning.arrays import MISSING, Floats
from relctx.learning.frequency_cuts import bin_codes, equal_frequency_cuts
from relctx.learning.parameters import require_count


class EqualFrequencyBinner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replace each number by the number of its bin, with bins of about equal frequency.

    Equal values are never split, so a feature may get fewer than `bins` bins. Cut points lie midway
    between neighbouring values. A value on a cut point falls in the lower bin, and NaN stays NaN.

    Parameters
    ----------
    bins : int, default=10
        The largest number of bins for a feature. It must be at least 2.

    Attributes
    ----------
    cut_points_ : list of ndarray
        The cut points of each feature, in ascending order.

    Notes
    -----
    Every column is binned, also one of small whole numbers. The bins are numbers, so give a
    classifier that follows `categories="all"`, or it bins them again.

    Examples
    --------
    >>> from relctx.classifiers import EqualFrequencyBinner
    >>> binner = EqualFrequencyBinner(bins=2).fit([[1], [2], [4], [100]])
    >>> binner.cut_points_[0].tolist()
    [3.0]
    >>> binner.transform([[3], [50]]).tolist()
    [[0.0], [1.0]]
    """

    def __init__(self, *, bins: int = 10) -> None:
        self.bins = bins

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the cut points of each feature.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The training rows, as numbers or NaN.
        y : object, default=None
            Ignored.

        Returns
        -------
        Self
            The fitted binner.
        """
        require_count("bins", self.bins, 2)
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        self._cuts: Floats = equal_frequency_cuts(values, int(self.bins))
        self.cut_points_ = [cuts[np.isfinite(cuts)] for cuts in self._cuts]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Replace each number by the number of its bin.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to bin, as numbers or NaN.

        Returns
        -------
        ndarray of shape (n_rows, n_features)
            The bins, numbered from 0, with NaN for a missing value.
        """
        check_is_fitted(self)
        values = validate_data(
            self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False
        )
        codes = bin_codes(values, self._cuts)
        return np.where(codes == MISSING, np.nan, codes)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
