"""What the classifiers share: preparing their input, and predicting from a log joint."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from relctx.learning.arrays import Codes, Floats
from relctx.learning.coding import LARGEST_CODE, Categories, read_columns, read_training
from relctx.learning.counts import TooManyValues
from relctx.learning.decisions import confident, most_probable
from relctx.learning.frames import Frame, Sample
from relctx.learning.preparation import Preparation, as_codes


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """Learns from a `Frame`. After fitting, `n_parameters_` is the size of the model."""

    _largest_code: ClassVar[int] = LARGEST_CODE
    _steps: ClassVar[tuple[str, ...]] = ()
    """What it does to a frame first. A model that needs complete data imputes."""
    _names: list[str]
    _preparation: Preparation
    n_parameters_: float

    def __init__(
        self, *, categories: Categories = None, classes: Sequence[Any] | None = None
    ) -> None:
        self.categories = categories
        self.classes = classes

    @abstractmethod
    def _learn_frame(self, frame: Frame) -> None: ...

    @abstractmethod
    def _score_prepared(self, values: Floats) -> Floats:
        """log P(class, row) for each row and class, up to a constant for each row."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._coder, frame = read_training(
            self,
            X,
            y,
            categories=self.categories,
            classes=self.classes,
            largest_code=self._largest_code,
        )
        self.classes_, self.categories_ = self._coder.classes, self._coder.categories
        train(self, frame)
        return self

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return log_probabilities(self, self._coder.values(read_columns(self, X, reset=False)))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = most_probable(self.predict_log_proba(X))
        return self.classes_[winners]

    def predict_or_abstain(self, X: ArrayLike, threshold: float) -> NDArray[Any]:
        """As `predict`, but None for a row whose likeliest class has under `threshold`."""
        winners = confident(self.predict_log_proba(X), threshold)
        return np.where(winners < 0, np.array(None), self.classes_.astype(object)[winners])

    def _named(self, columns: Sequence[int]) -> list[str]:
        return [self._names[j] for j in columns]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags


class CountingClassifier(Classifier):
    """A classifier over nominal features that counts, then scores."""

    _steps: ClassVar[tuple[str, ...]] = ("mdl",)

    @abstractmethod
    def _learn(self, sample: Sample) -> None: ...

    @abstractmethod
    def _log_joint(self, codes: Codes) -> Floats: ...

    def _learn_frame(self, frame: Frame) -> None:
        self._learn(Sample(as_codes(frame.values), frame.sizes, frame.labels, frame.n_classes))

    def _score_prepared(self, values: Floats) -> Floats:
        return self._log_joint(as_codes(values))


def train(model: Classifier, frame: Frame) -> Classifier:
    """Fit to data that is coded already. Such a model predicts through `log_probabilities`."""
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
    return model._largest_code > 0


def log_probabilities(model: Classifier, values: Floats) -> Floats:
    scores = model._score_prepared(model._preparation(values))
    by_class = np.ascontiguousarray(scores.T)  # Short last axes are slow.
    by_class -= by_class.max(axis=0)
    return np.asarray((by_class - np.log(np.exp(by_class).sum(axis=0))).T)
