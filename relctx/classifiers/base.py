"""What the classifiers share: preparing their input, and predicting from a log joint."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from relctx.learning.arrays import Codes, Floats
from relctx.learning.coding import Categories, read_columns, read_training
from relctx.learning.counts import TooManyValues
from relctx.learning.decisions import confident, most_probable
from relctx.learning.frames import Frame, Sample
from relctx.learning.preparation import Preparation, as_codes

Classes = Sequence[Any] | None
"""The type of every classifier's parameter `classes`."""


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """The base of every classifier: it codes and prepares the input, and normalises the scores.

    A subclass learns from a `Frame`, and sets `n_parameters_` to the size of its model.
    """

    _takes_numbers: ClassVar[bool] = False
    """Whether the model learns from numbers as they are, and not from their bins."""
    _steps: ClassVar[tuple[str, ...]] = ()
    """The steps of `Preparation`, such as imputing and binning, that run before learning."""
    _names: list[str]
    _preparation: Preparation
    n_parameters_: float

    def __init__(self, *, categories: Categories = None, classes: Classes = None) -> None:
        self.categories = categories
        self.classes = classes

    @abstractmethod
    def _learn_frame(self, frame: Frame) -> None:
        """Learn from training rows that have been through `_steps`."""

    @abstractmethod
    def _score_prepared(self, values: Floats) -> Floats:
        """Return log P(class, row) for each row and class, up to a constant for each row."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the model, and any bins and fill values that it needs, from training rows.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The features. Columns may hold numbers, text or categories, and values may be missing.
        y : array-like of shape (n_rows,)
            The class of each row.

        Returns
        -------
        Self
            The fitted classifier.
        """
        categories, classes = self._declared()
        self._coder, frame = read_training(
            self, X, y, categories=categories, classes=classes, takes_numbers=self._takes_numbers
        )
        self.classes_, self.categories_ = self._coder.classes, self._coder.categories
        train(self, frame)
        return self

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Compute the natural logarithm of each class's probability.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to classify. A value that training never saw counts as missing.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The log probabilities, in the order of `classes_`.
        """
        check_is_fitted(self)
        return log_probabilities(self, self._coder.values(read_columns(self, X, reset=False)))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Compute each class's probability.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to classify. A value that training never saw counts as missing.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The probabilities, in the order of `classes_`.
        """
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict the most probable class of each row.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to classify. A value that training never saw counts as missing.

        Returns
        -------
        ndarray of shape (n_rows,)
            The predicted classes. A tie goes to the class that is earlier in `classes_`.
        """
        winners = most_probable(self.predict_log_proba(X))
        return self.classes_[winners]

    def predict_or_abstain(self, X: ArrayLike, threshold: float) -> NDArray[Any]:
        """Predict the most probable class of each row, or None where the model is unsure.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to classify. A value that training never saw counts as missing.
        threshold : float
            The probability that a class must reach to be predicted.

        Returns
        -------
        ndarray of shape (n_rows,), of dtype object
            The predicted classes, with None where no class reaches `threshold`.

        Examples
        --------
        >>> from relctx.classifiers import NaiveBayes
        >>> model = NaiveBayes().fit([["red"], ["green"]] * 10, ["ripe", "unripe"] * 10)
        >>> model.predict_or_abstain([["red"], ["blue"]], threshold=0.8).tolist()
        ['ripe', None]
        """
        winners = confident(self.predict_log_proba(X), threshold)
        return np.where(winners < 0, np.array(None), self.classes_.astype(object)[winners])

    def _declared(self) -> tuple[Categories, Classes]:
        """Return the categories and the classes that the user declared."""
        return self.categories, self.classes

    def _named(self, columns: Sequence[int]) -> list[str]:
        """Return the names of the features in these columns."""
        return [self._names[j] for j in columns]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags


class CountingClassifier(Classifier):
    """A classifier that learns from counts of nominal values. Numeric features are binned first."""

    _steps: ClassVar[tuple[str, ...]] = ("mdl",)

    @abstractmethod
    def _learn(self, sample: Sample) -> None:
        """Learn from training rows whose features are all nominal."""

    @abstractmethod
    def _log_joint(self, codes: Codes) -> Floats:
        """Return log P(class, row) for each row and class, up to a constant for each row."""

    def _learn_frame(self, frame: Frame) -> None:
        self._learn(Sample(as_codes(frame.values), frame.sizes, frame.labels, frame.n_classes))

    def _score_prepared(self, values: Floats) -> Floats:
        return self._log_joint(as_codes(values))


def train(model: Classifier, frame: Frame) -> Classifier:
    """Fit a model to data that is already coded. It then predicts through `log_probabilities`."""
    model._names = frame.names
    model._preparation, frame = Preparation.learn(frame, model._steps)
    try:
        model._learn_frame(frame)
    except TooManyValues as error:
        widest = int(frame.sizes.argmax())
        raise ValueError(
            f"{error} The feature with the most values is {frame.names[widest]}, with "
            f"{frame.sizes[widest]}. Drop identifiers, or select fewer features."
        ) from None
    return model


def needs_bins(model: Classifier) -> bool:
    """Say whether the model works on nominal features only, so that numbers must be binned."""
    return not model._takes_numbers


def log_probabilities(model: Classifier, values: Floats) -> Floats:
    """Return the log probability of each class, for rows that are coded as in training."""
    scores = model._score_prepared(model._preparation(values))
    by_class = np.ascontiguousarray(scores.T)  # numpy is slow along a short last axis.
    by_class -= by_class.max(axis=0)
    return np.asarray((by_class - np.log(np.exp(by_class).sum(axis=0))).T)
