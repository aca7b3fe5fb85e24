"""Filling in missing values, in numeric and nominal columns alike."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from relctx.learning.coding import Column, as_numbers, read_columns


class Imputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill with the training mean, or with the earliest mode in a column that is not numeric.

    A DataFrame comes back as one. A column without any training value is left as it is.
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self.statistics_ = list(map(_typical, read_columns(self, X, reset=True)))
        return self

    def transform(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        pairs = zip(read_columns(self, X, reset=False), self.statistics_, strict=True)
        filled = pd.DataFrame({j: _filled(column, fill) for j, (column, fill) in enumerate(pairs)})
        if isinstance(X, pd.DataFrame):
            return filled.set_axis(X.columns, axis=1).set_axis(X.index)
        return filled.to_numpy()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _typical(column: Column) -> Any:
    known = column[~pd.isna(column)]
    if not len(known):
        return None
    numbers = as_numbers(known)
    return pd.Series(known).mode()[0] if numbers is None else float(numbers.mean())


def _filled(column: Column, fill: Any) -> Any:
    if fill is None:
        return column
    if isinstance(column, pd.Categorical):
        return (column if fill in column.categories else column.add_categories([fill])).fillna(fill)
    numbers = as_numbers(column) if isinstance(fill, float) else None
    values = column.astype(object) if numbers is None else numbers
    return np.where(pd.isna(values), fill, values)
