"""From what scikit-learn's users pass, arrays and DataFrames of anything, to a `Frame`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

from relctx.arrays import Floats
from relctx.classifiers.frames import NUMERIC, Frame

Categories = Sequence[Sequence[Any] | None] | None
Column = Any
"""A numpy array, or a `pd.Categorical`."""

MOST_CODES = 32
"""A column of whole numbers with no more different values is taken for the codes of categories."""
NO_CODES = -1
"""In its place, for a model that takes every column of numbers as numeric."""


@dataclass(frozen=True)
class Coder:
    categories: list[pd.Index | None]
    """None for a numeric feature."""
    classes: NDArray[Any]
    names: list[str]

    def values(self, columns: list[Column]) -> Floats:
        """A nominal value that was not seen in training is missing."""
        values = np.empty((len(columns[0]), len(columns)), order="F")
        for j, (column, known) in enumerate(zip(columns, self.categories, strict=True)):
            if known is None:
                numbers = as_numbers(np.asarray(column))
                if numbers is None or np.isinf(numbers).any():
                    raise ValueError(f"Feature {self.names[j]} is numeric, but holds text or inf.")
                values[:, j] = numbers
            else:
                codes = known.get_indexer(column)
                values[:, j] = np.where(codes < 0, np.nan, codes)
        return values


def read_columns(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> list[Column]:
    """Validated as scikit-learn does, but without casting mixed columns to text or to floats."""
    if isinstance(X, pd.DataFrame) and X.size:
        validate_data(estimator, X, skip_check_array=True, reset=reset)
        return [
            column.array if isinstance(column.dtype, pd.CategoricalDtype) else column.to_numpy()
            for _, column in X.items()
        ]
    uniform = np.array(X, dtype=object) if isinstance(X, list) else X
    checked = validate_data(estimator, uniform, dtype=None, ensure_all_finite=False, reset=reset)
    return list(np.asfortranarray(checked).T)


def read_training(
    estimator: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    *,
    categories: Categories = None,
    classes: Sequence[Any] | None = None,
    most_codes: int = MOST_CODES,
) -> tuple[Coder, Frame]:
    target = validate_data(estimator, y=y)
    check_classification_targets(target)
    columns = read_columns(estimator, X, reset=True)
    check_consistent_length(columns[0], target)
    known_classes = np.unique(target) if classes is None else np.asarray(classes)
    labels = pd.Index(known_classes).get_indexer(target).astype(np.int64)
    if (labels < 0).any():
        raise ValueError(f"y holds {target[labels < 0].tolist()[0]!r}, which `classes` lacks.")
    if categories is not None and len(categories) != len(columns):
        raise ValueError(f"`categories` has {len(categories)} entries for {len(columns)} features.")

    default_names = (f"x{j}" for j in range(len(columns)))
    names = list(getattr(estimator, "feature_names_in_", default_names))
    known = [
        _categories(column, None if categories is None else categories[j], names[j], most_codes)
        for j, column in enumerate(columns)
    ]
    coder = Coder(known, known_classes, names)
    sizes = np.array([NUMERIC if each is None else max(1, len(each)) for each in known], np.int64)
    return coder, Frame(coder.values(columns), sizes, labels, len(known_classes), names)


def as_numbers(column: Column) -> Floats | None:
    """None unless all that the column holds are numbers."""
    if isinstance(column, pd.Categorical):
        return None
    if column.dtype.kind in "iuf":
        return np.asarray(column, np.float64)
    kind = pd.api.types.infer_dtype(column[~pd.isna(column)])
    if kind in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return np.where(pd.isna(column), np.nan, column).astype(np.float64)
    return None


def _categories(
    column: Column, declared: Sequence[Any] | None, name: str, most_codes: int
) -> pd.Index | None:
    if declared is None and isinstance(column, pd.Categorical):
        return column.categories
    seen = pd.Index(pd.unique(column)).dropna()
    if declared is not None:
        known = pd.Index(list(declared))
        if len(others := seen[known.get_indexer(seen) < 0]):
            raise ValueError(f"Feature {name} holds {others[0]!r}, which `categories` lacks.")
        return known
    numbers = as_numbers(seen.to_numpy())
    if numbers is not None and (len(numbers) > most_codes or (numbers != numbers.round()).any()):
        return None
    try:
        return seen.sort_values()  # So that ties do not depend on the order of the rows.
    except TypeError:
        return seen
