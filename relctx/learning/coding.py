"""Convert the arrays and DataFrames that users pass to an estimator into a `Frame`."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.frames import NUMERIC, Frame
from relctx.learning.parameters import require_choice

Categories = Sequence[Sequence[Any] | None] | Literal["all"] | None
Column = Any
"""A numpy array, or a `pd.Categorical`."""

_Values = NDArray[Any]
_NO_NUMBERS = np.empty(0)


class Coder:
    """Converts columns to numbers, using the categories that were found in training.

    Categories that are numbers are looked up for all features together, in one compiled loop.
    """

    def __init__(
        self, categories: list[_Values | None], classes: _Values, names: list[str]
    ) -> None:
        """`categories` lists the values of each nominal feature, and has None for a numeric one."""
        self.categories, self.classes, self.names = categories, classes, names
        self._holds_numbers = [known is None or _is_numbers(known) for known in categories]
        numbers = [v if v is not None and _is_numbers(v) else _NO_NUMBERS for v in categories]
        self._starts = np.cumsum([0, *map(len, numbers)])
        keys = np.concatenate(numbers, dtype=np.float64)
        owners = np.repeat(np.arange(len(numbers)), np.diff(self._starts))
        order = np.lexsort((keys, owners))
        self._keys, self._codes = keys[order], order - self._starts[owners]
        self._is_numeric = np.array([known is None for known in categories])

    def values(self, columns: list[Column]) -> Floats:
        """Code the columns as rows by features. A value unseen in training becomes missing."""
        values, is_raw = np.empty((len(columns), len(columns[0]))), np.ones(len(columns), np.bool_)
        for j, (column, known) in enumerate(zip(columns, self.categories, strict=True)):
            if self._holds_numbers[j] and _is_numbers(column):
                values[j] = column
            elif known is None:
                plain = np.asarray(column)
                numbers = plain if plain.dtype == bool else as_numbers(plain)
                values[j] = np.inf if numbers is None else numbers
            else:
                codes = _category_codes(column, known, self.names[j])
                values[j], is_raw[j] = np.where(codes < 0, np.nan, codes), False
        _look_up(values, is_raw & ~self._is_numeric, self._starts, self._keys, self._codes)
        if (is_invalid := np.isinf(values).any(axis=1)).any():
            name = self.names[is_invalid.argmax()]
            raise ValueError(f"Feature {name} is numeric, but holds text or inf.")
        return values.T


def read_columns(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> list[Column]:
    """Validate `X` as scikit-learn does, and return its columns with their own types."""
    if isinstance(X, pd.DataFrame) and X.columns.empty:
        raise ValueError("X has no features. Did an earlier step select none?")
    if isinstance(X, pd.DataFrame) and X.size:
        validate_data(estimator, X, skip_check_array=True, reset=reset)
        return [_column(series) for _, series in X.items()]
    if type(X) is np.ndarray and X.ndim == 2 and X.size and _is_numbers(X):
        validate_data(estimator, X, skip_check_array=True, reset=reset)  # It has nothing to find.
        return list(np.asfortranarray(X).T)
    uniform = np.array(X, dtype=object) if isinstance(X, list) else X
    checked = validate_data(estimator, uniform, dtype=None, ensure_all_finite=False, reset=reset)
    return list(np.asfortranarray(checked).T)


def feature_names(estimator: BaseEstimator, n_features: int) -> list[str]:
    """Return the column names of the estimator's training table, or else x0, x1 and so on."""
    return list(getattr(estimator, "feature_names_in_", (f"x{j}" for j in range(n_features))))


def read_training(
    estimator: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    *,
    categories: Categories = None,
    classes: Sequence[Any] | None = None,
    takes_numbers: bool = False,
) -> tuple[Coder, Frame]:
    """Validate and code the training data. Return it with the coder for later data.

    Unless the model `takes_numbers`, a column of only 0 and 1 is nominal, as a boolean one is.
    Binning could only lose it.
    """
    target = y
    if not (isinstance(target, np.ndarray) and target.ndim == 1 and target.dtype.kind in "iubU"):
        target = validate_data(estimator, y=y)  # These checks take longer than many a fit.
        check_classification_targets(target)
    columns = read_columns(estimator, X, reset=True)
    if len(columns[0]) != len(target):
        check_consistent_length(columns[0], target)
    if classes is None:
        known_classes, labels = np.unique(target, return_inverse=True)
    else:
        known_classes = np.unique(classes)  # scikit-learn's scores assume this order.
        labels = pd.Index(known_classes).get_indexer(target).astype(np.int64)
    if (labels < 0).any():
        raise ValueError(f"y holds {target[labels < 0].tolist()[0]!r}, which `classes` lacks.")
    if isinstance(categories, str):
        require_choice("categories", categories, ["all"])
        categories = [_seen(column).tolist() for column in columns]
    if categories is not None and len(categories) != len(columns):
        raise ValueError(f"`categories` has {len(categories)} entries for {len(columns)} features.")

    names = feature_names(estimator, len(columns))
    declared = [None] * len(columns) if categories is None else categories
    known = [_categories(*each, takes_numbers) for each in zip(columns, declared, strict=True)]
    coder = Coder(known, known_classes, names)
    values = coder.values(columns)
    if categories is not None:
        for j in np.flatnonzero(np.isnan(values).any(axis=0)):
            unlisted = columns[j][np.isnan(values[:, j]) & ~pd.isna(columns[j])].tolist()
            if unlisted:
                problem = f"Feature {names[j]} holds {unlisted[0]!r}, which `categories` lacks."
                raise ValueError(problem)
    sizes = np.array([NUMERIC if each is None else max(1, len(each)) for each in known], np.int64)
    return coder, Frame(values, sizes, labels, len(known_classes), names)


def as_numbers(column: Column) -> Floats | None:
    """Return the column as floats, or None if it holds anything but numbers and missing values."""
    if isinstance(column, pd.Categorical):
        return None
    if column.dtype.kind in "iuf":
        return np.asarray(column, np.float64)
    kind = pd.api.types.infer_dtype(column[~pd.isna(column)])
    if kind in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return np.where(pd.isna(column), np.nan, column).astype(np.float64)
    return None


def _category_codes(column: Column, known: _Values, name: str) -> Integers:
    """Return each value's position in `known`, or -1 if the value is missing or unknown.

    True matches the number 1, but text never matches a number.
    """
    codes, seen = pd.factorize(column)
    kinds = {isinstance(value, str) for value in seen}
    if kinds and len(known) and kinds.isdisjoint(isinstance(value, str) for value in known):
        raise ValueError(f"Feature {name} holds {seen[0]!r}, but its values are like {known[0]!r}.")
    positions = {value: position for position, value in enumerate(known.tolist())}
    # factorize gives a missing value the code -1, which picks the last entry.
    found: Integers = np.take([*(positions.get(value, -1) for value in seen.tolist()), -1], codes)
    return found


def _column(series: pd.Series) -> Column:
    """Return the values of a Series. Dates and durations become seconds."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.array
    if series.dtype.kind == "M":
        series = series - pd.Timestamp(0, tz=series.dt.tz)
    return (series.dt.total_seconds() if series.dtype.kind == "m" else series).to_numpy()


def _is_numbers(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "iuf"


def _categories(
    column: Column, declared: Sequence[Any] | None, takes_numbers: bool
) -> _Values | None:
    """Return the categories of a nominal column, or None for a numeric column."""
    if declared is not None:
        listed = np.array(declared)
        return listed if _is_numbers(listed) else np.array(list(declared), object)
    if (numbers := as_numbers(column)) is not None:
        return None if takes_numbers else _flags_among(numbers)
    return _seen(column)


def _seen(column: Column) -> _Values:
    """Return the values that occur in a column, or the categories of a categorical one."""
    if isinstance(column, pd.Categorical):
        return np.asarray(column.categories)
    seen = pd.Index(pd.unique(column)).dropna()
    try:
        return np.asarray(seen.sort_values())  # So that ties do not depend on the order of rows.
    except TypeError:
        return np.asarray(seen)


def _flags_among(column: Floats) -> Integers | None:
    """Return the distinct values if all are 0 or 1, or else None."""
    if abs(column[0]) > 1:  # This settles most columns of quantities at once.
        return None
    zeros, ones, missing = map(np.count_nonzero, (column == 0, column == 1, np.isnan(column)))
    return np.array([zeros, ones]).nonzero()[0] if zeros + ones + missing == len(column) else None


@kernel
def _look_up(
    values: Floats, is_wanted: Flags, starts: Integers, keys: Floats, codes: Integers
) -> None:
    """Replace the values of the wanted features by their codes, in place.

    The sorted categories of feature `j` are `keys[starts[j] : starts[j + 1]]`.
    """
    for j in range(len(is_wanted)):
        if not is_wanted[j]:
            continue
        for row in range(values.shape[1]):
            value, low, high = values[j, row], starts[j], starts[j + 1]
            # Usually key k is at position k. Otherwise, bisect.
            position = low + int(value) if 0 <= value < high - low else low
            while low < high and keys[position] != value:
                low, high = (position + 1, high) if keys[position] < value else (low, position)
                position = (low + high) // 2
            values[j, row] = codes[position] if low < high else np.nan
