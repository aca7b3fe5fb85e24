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
    """Refits `estimator` for each subset, on folds that are made once. See `merit_`.

    The empty subset has the score of the class prior, so nothing may be selected.

    Parameters
    ----------
    search
        "forward" or "backward", which are greedy, or "best-first".
    cv, scoring
        As for `cross_val_score`.
    """

    def __init__(
        self, estimator: Any, *, search: str = "best-first", cv: Any = 5, scoring: Any = "accuracy"
    ) -> None:
        self.estimator = estimator
        self.search = search
        self.cv = cv
        self.scoring = scoring

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_choice("search", self.search, ("forward", "backward", "best-first"))
        target = validate_data(self, y=y)
        check_classification_targets(target)
        columns = read_columns(self, X, reset=True)
        table = X.iloc if isinstance(X, pd.DataFrame) else np.column_stack(columns)
        folds = list(check_cv(self.cv, target, classifier=True).split(columns[0], target))

        def merit(subset: Subset) -> float:
            model = self.estimator if subset else DummyClassifier()
            own = table[:, list(subset or [0])]
            return float(
                cross_val_score(
                    model, own, target, cv=folds, scoring=self.scoring, error_score="raise"
                ).mean()
            )

        scorer = RefitScorer(merit, len(columns))
        if self.search == "backward":
            subset = backward(scorer, len(columns))
        else:
            subset = forward(scorer) if self.search == "forward" else best_first(scorer)
        self.merit_ = scorer.merit(subset)
        self._keep(subset)
        return self

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator).input_tags
        tags.input_tags.allow_nan, tags.input_tags.string = inner.allow_nan, inner.string
        return tags
