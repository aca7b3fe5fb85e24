"""What the counting classifiers share: coding the input, and predicting from a log joint."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from relctx.arrays import Codes, Floats, Integers
from relctx.classifiers.counts import count

TIE = 1e-9
"""Classes whose scores differ by less than this fraction are tied, and the earlier one wins.

Counts often give exactly equal scores. Without a margin, rounding would decide among them.
"""

Categories = Sequence[Sequence[Any] | None] | None


def most_probable(log_joint: Floats) -> Integers:
    by_class = np.ascontiguousarray(np.moveaxis(log_joint, -1, 0))  # Short last axes are slow.
    return np.asarray((by_class >= by_class.max(axis=0) - TIE).argmax(axis=0))


class CountingClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier over nominal features that counts, then scores."""

    _counts_pairs: ClassVar[bool]
    categories: Categories
    classes: Sequence[Any] | None

    @abstractmethod
    def _log_joint(self, codes: Codes) -> Floats:
        """log P(class, row) for each row and class, up to a constant for each row."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, target = validate_data(self, _uniform(X), y, dtype=None, ensure_all_finite=False)
        check_classification_targets(target)
        self.classes_ = np.unique(target) if self.classes is None else np.asarray(self.classes)
        labels = pd.Index(self.classes_).get_indexer(target).astype(np.int64)
        if (labels < 0).any():
            raise ValueError(f"y holds {target[labels < 0].tolist()[0]!r}, which `classes` lacks.")
        declared = self._declared(X)
        self.categories_ = [_categories(values[:, j], declared[j], j) for j in range(len(declared))]
        sizes = np.array([len(known) for known in self.categories_], np.int64)
        self.counts_ = count(
            self._encode(values), sizes, labels, len(self.classes_), with_pairs=self._counts_pairs
        )
        return self

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        values = validate_data(self, _uniform(X), dtype=None, ensure_all_finite=False, reset=False)
        return np.asarray(log_softmax(self._log_joint(self._encode(values)), axis=1))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = most_probable(self.predict_log_proba(X))
        return self.classes_[winners]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def _declared(self, X: ArrayLike) -> Sequence[Sequence[Any] | None]:
        if self.categories is not None:
            if len(self.categories) != self.n_features_in_:
                raise ValueError(
                    f"`categories` has {len(self.categories)} entries for "
                    f"{self.n_features_in_} features."
                )
            return self.categories
        dtypes = X.dtypes if isinstance(X, pd.DataFrame) else [None] * self.n_features_in_
        return [getattr(dtype, "categories", None) for dtype in dtypes]

    def _encode(self, values: NDArray[Any]) -> Codes:
        """Unseen values become `MISSING`, like missing ones."""
        codes = np.empty(values.shape, np.int32)
        for j, known in enumerate(self.categories_):
            codes[:, j] = known.get_indexer(values[:, j].astype(object))
        return codes


def _uniform(X: ArrayLike) -> ArrayLike:
    """Stop numpy and scikit-learn from casting a table of mixed columns to text or to floats."""
    if isinstance(X, pd.DataFrame):
        return X.astype(object)  # type: ignore[no-any-return]
    return np.array(X, dtype=object) if isinstance(X, list) else X


def _categories(column: NDArray[Any], declared: Sequence[Any] | None, position: int) -> pd.Index:
    seen = pd.Index(column, dtype=object).dropna().unique()
    if declared is not None:
        known = pd.Index(list(declared), dtype=object)
        if len(others := seen[~seen.isin(known)]):
            raise ValueError(f"Feature {position} holds {others[0]!r}, which `categories` lacks.")
        return known
    if any(isinstance(value, float | np.floating) and not value.is_integer() for value in seen):
        raise ValueError(
            f"Feature {position} holds fractions, but this model takes each value as a category. "
            "Put an EqualFrequencyBinner before it, or declare the values in `categories`."
        )
    return seen
