"""Equal-frequency binning, with the same cut points as Weka's."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from relctx.learning.arrays import MISSING, Floats
from relctx.learning.frequency_cuts import (
    bin_codes,
    equal_frequency_cuts,
)


class EqualFrequencyBinner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replace numbers by the number of their bin, each bin holding about as many training rows.

    Equal values are never split, so a feature may get fewer than `bins` bins. Cuts lie midway
    between neighbouring values, a value on a cut falls to the left, and NaN stays NaN.
    """

    def __init__(self, *, bins: int = 10) -> None:
        self.bins = bins

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        if not isinstance(self.bins, Integral) or self.bins < 2:
            raise ValueError(f"`bins` must be a whole number of at least 2, not {self.bins!r}.")
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        self._cuts: Floats = equal_frequency_cuts(values, int(self.bins))
        self.cut_points_ = [cuts[np.isfinite(cuts)] for cuts in self._cuts]
        return self

    def transform(self, X: ArrayLike) -> Floats:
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
