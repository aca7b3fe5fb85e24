"""The base class of the feature selectors."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from relctx.learning.arrays import Flags
from relctx.learning.coding import read_training
from relctx.learning.counts import Counts, count
from relctx.learning.preparation import Preparation, as_codes


class Selector(SelectorMixin, BaseEstimator):
    """A transformer that keeps some columns of its input, unchanged."""

    def transform(self, X: ArrayLike) -> Any:
        """Return the selected columns of `X`. A DataFrame keeps its column names and types."""
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, skip_check_array=True, reset=False)
            return X.iloc[:, self.get_support()]
        return super().transform(np.array(X, dtype=object) if _holds_text(X) else X)

    def _keep(self, columns: Iterable[int]) -> None:
        self.support_: Flags = np.isin(np.arange(self.n_features_in_), list(columns))

    def _count(self, X: ArrayLike, y: ArrayLike, *, with_pairs: bool) -> Counts:
        """Count the values in each class, after binning numeric features as Weka does."""
        frame = Preparation.learn(read_training(self, X, y)[1], ["mdl-e"])[1]
        codes = as_codes(frame.values)
        return count(codes, frame.sizes, frame.labels, frame.n_classes, with_pairs=with_pairs)

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags


def _holds_text(X: ArrayLike) -> bool:
    """Return whether `X` is a list with text in it, whose numbers numpy would turn into text."""
    return isinstance(X, list) and np.asarray(X).dtype.kind in "UO"
