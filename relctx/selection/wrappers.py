"""Selecting features by the cross-validated score of any scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import MetaEstimatorMixin
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import check_cv, cross_val_score
from sklearn.utils import get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from relctx.learning.coding import read_columns
from relctx.learning.parameters import require_choice
from relctx.learning.search.best_first import best_first
from relctx.learning.search.climbing import Subset, backward, forward
from relctx.learning.search.refit_scorer import RefitScorer
from relctx.selection.base import Selector


class WrapperSelector(MetaEstimatorMixin, Selector):
    """Select the features with which a classifier has the best cross-validated score.

    The classifier is fitted again for each subset, on folds that are made once. The empty subset
    is scored by predicting from the class frequencies, so the selection may be empty.

    Columns reach the classifier unchanged.

    Parameters
    ----------
    estimator : scikit-learn classifier
        The classifier that scores the subsets.
    search : {"best-first", "forward", "backward"}, default="best-first"
        The search. "forward" adds features and "backward" removes them, until no step improves
        the score. "best-first" adds features and can go back to an earlier subset. It stops after
        five steps in a row without an improvement.
    cv : int, splitter or iterable, default=5
        The folds, as for `sklearn.model_selection.cross_val_score`.
    scoring : str or callable, default="accuracy"
        The score, as for `sklearn.model_selection.cross_val_score`.

    Attributes
    ----------
    support_ : ndarray of bool of shape (n_features_in_,)
        Whether each feature is selected.
    merit_ : float
        The cross-validated score of the selected subset. It is optimistic, because the same
        folds chose the subset.
    n_features_in_ : int
        The number of features seen in `fit`.

    References
    ----------
    Kohavi and John, "Wrappers for feature subset selection", Artificial Intelligence 97, 1997.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from relctx.selection import WrapperSelector
    >>> X = [[0, 0], [1, 0], [0, 1], [1, 1]]
    >>> selector = WrapperSelector(DecisionTreeClassifier(), search="forward", cv=2)
    >>> selector.fit(X, ["no", "no", "yes", "yes"]).get_support().tolist()
    [False, True]
    >>> selector.merit_
    1.0
    """

    def __init__(
        self, estimator: Any, *, search: str = "best-first", cv: Any = 5, scoring: Any = "accuracy"
    ) -> None:
        self.estimator = estimator
        self.search = search
        self.cv = cv
        self.scoring = scoring

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select features from the rows `X` and their classes `y`, and return the selector."""
        require_choice("search", self.search, ("forward", "backward", "best-first"))
        target = validate_data(self, y=y)
        check_classification_targets(target)
        columns = read_columns(self, X, reset=True)
        table = X.iloc if isinstance(X, pd.DataFrame) else np.column_stack(columns)
        folds = list(check_cv(self.cv, target, classifier=True).split(columns[0], target))

        def merit(subset: Subset) -> float:
            model = self.estimator if subset else DummyClassifier()
            features = table[:, list(subset or [0])]  # The dummy ignores its column.
            scores = cross_val_score(
                model, features, target, cv=folds, scoring=self.scoring, error_score="raise"
            )
            return float(scores.mean())

        scorer = RefitScorer(merit, len(columns))
        if self.search == "backward":
            subset = backward(scorer, len(columns))
        elif self.search == "forward":
            subset = forward(scorer)
        else:
            subset = best_first(scorer)
        self.merit_ = scorer.merit(subset)
        self._keep(subset)
        return self

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator).input_tags
        tags.input_tags.allow_nan, tags.input_tags.string = inner.allow_nan, inner.string
        return tags
