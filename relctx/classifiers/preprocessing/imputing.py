"""Filling in missing values, in numeric and nominal columns alike."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from relctx.learning.coding import Column, as_numbers, read_columns


class Imputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill missing values with the training mean, or with the mode if the column is not numeric.

    If several values are equally common, the earliest in sorted order is the mode. A column that
    had no value in training is left as it is.

    Attributes
    ----------
    statistics_ : list
        The fill value of each column, or None for a column that had no value in training.

    Notes
    -----
    Every column of numbers gets its mean. Make a column of codes categorical
    to fill it with its mode.

    Examples
    --------
    >>> import pandas as pd
    >>> from relctx.classifiers import Imputer
    >>> X = pd.DataFrame({"size": [1, 2, None], "colour": ["red", None, "red"]})
    >>> Imputer().fit_transform(X)
       size colour
    0   1.0    red
    1   2.0    red
    2   1.5    red
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the fill value of each column.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The training rows.
        y : object, default=None
            Ignored.

        Returns
        -------
        Self
            The fitted imputer.
        """
        self.statistics_ = list(map(_fill_value, read_columns(self, X, reset=True)))
        return self

    def transform(self, X: ArrayLike) -> Any:
        """Fill the missing values.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to fill.

        Returns
        -------
        ndarray or DataFrame of shape (n_rows, n_features)
            The filled rows, as a DataFrame if `X` is one.
        """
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


def _fill_value(column: Column) -> Any:
    """Return the column's mean, or its mode if it is not numeric, or None if it has no value."""
    known = column[~pd.isna(column)]
    if not len(known):
        return None
    numbers = as_numbers(known)
    return pd.Series(known).mode()[0] if numbers is None else float(numbers.mean())


def _filled(column: Column, fill: Any) -> Any:
    if fill is None:
        return column
    if isinstance(column, pd.Categorical):
        if fill not in column.categories:
            column = column.add_categories([fill])
        return column.fillna(fill)
    numbers = as_numbers(column) if isinstance(fill, float) else None
    values = column.astype(object) if numbers is None else numbers
    return np.where(pd.isna(values), fill, values)
