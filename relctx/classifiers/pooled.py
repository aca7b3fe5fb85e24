"""A logistic model that several groups share in part."""

from typing import Any

import numpy as np

from relctx.classifiers.base import Classes, Classifier
from relctx.learning.arrays import Floats, Integers
from relctx.learning.coding import Categories
from relctx.learning.frames import NUMERIC, Frame
from relctx.learning.normal_scores import NormalScorer
from relctx.learning.parameters import require_between
from relctx.learning.pooled_fit import balancing_weights, fit_pooled


class PooledLogistic(Classifier):
    """Logistic regression in which a group's slopes are shared slopes plus a shrunken deviation.

    A small group borrows strength from the others, and a large one can differ from them. Each group
    has its own intercept. Features are turned into normal scores of their training ranks, a missing
    value scores 0, and a nominal feature gives an indicator for each label. There are two classes.

    Parameters
    ----------
    group_column : str, int or None, default=None
        The name or position of the column that holds each row's group. By default there is one
        group. A row of an unseen or missing group is predicted from the shared slopes.
    shared_penalty, deviation_penalty : float or None, default=None
        The ridge penalties of the shared slopes and of the deviations. By default each is chosen by
        the marginal likelihood of the training rows.
    balanced : bool, default=False
        Give the two classes equal weight within each group, so that 0.5 is a neutral probability.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    selected_ : list of str
        The feature behind each slope. A nominal feature appears once for each of its indicators.
        A column that varies on under 10 rows, or a twentieth of a small table, is left out.
    shared_slopes_ : ndarray of shape (n_slopes,)
        The change in the log odds of the second class for one standard deviation of the scores.
    deviations_ : ndarray of shape (n_groups, n_slopes)
        What each group adds to the shared slopes. The groups are in the order of their categories,
        or of their numbers.
    intercepts_ : ndarray of shape (n_groups,)
        The intercept of each group.
    penalties_ : tuple of float
        The two penalties that were used.
    classes_ : ndarray of shape (2,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Every column of numbers is numeric, unless `categories` declares it nominal.

    References
    ----------
    Masegosa, PhD thesis, University of Granada, 2009, section 8.7, which asks for such a model.

    Examples
    --------
    In this synthetic table, experts accept long pages and novices accept short ones.

    >>> import pandas as pd
    >>> from relctx.classifiers import PooledLogistic
    >>> X = pd.DataFrame({"reader": ["expert"] * 20 + ["novice"] * 20, "words": [50, 900] * 20})
    >>> model = PooledLogistic("reader").fit(X, [0, 1] * 10 + [1, 0] * 10)
    >>> model.predict(pd.DataFrame({"reader": ["expert", "novice"], "words": 800})).tolist()
    [1, 0]
    """

    _takes_numbers = True

    def __init__(
        self,
        group_column: str | int | None = None,
        *,
        shared_penalty: float | None = None,
        deviation_penalty: float | None = None,
        balanced: bool = False,
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.group_column = group_column
        self.shared_penalty = shared_penalty
        self.deviation_penalty = deviation_penalty
        self.balanced = balanced

    def _learn_frame(self, frame: Frame) -> None:
        if frame.n_classes > 2:
            raise ValueError(
                f"Only binary classification is supported. y has {frame.n_classes} classes."
            )
        if len(np.unique(frame.labels)) < 2:
            raise ValueError("PooledLogistic needs rows of two classes, and y has one class.")
        for name in ("shared_penalty", "deviation_penalty"):
            if getattr(self, name) is not None:
                require_between(name, getattr(self, name), 0, 1e12)
        self._group_position = self._find_group_column(frame.names)
        self._features = [j for j in range(len(frame.names)) if j != self._group_position]
        values = self._group_values(frame.values)
        if np.isnan(values).any():
            raise ValueError(
                f"`group_column` {self.group_column!r} is missing in some training rows."
            )
        self._known_groups, groups = np.unique(values, return_inverse=True)

        features = frame.columns(self._features)
        self._scorer = NormalScorer.learn(features.values, features.sizes != NUMERIC)
        weights = balancing_weights(frame.labels, groups) if self.balanced else np.ones(len(groups))
        penalties = self.shared_penalty, self.deviation_penalty
        scores = self._scorer(features.values)
        fit = fit_pooled(scores, frame.labels, groups, len(self._known_groups), weights, penalties)
        self._fit, self.penalties_, self.intercepts_ = fit, fit.penalties, fit.intercepts
        self.shared_slopes_, self.deviations_ = fit.shared, fit.deviations
        self.selected_ = [features.names[j] for j in self._scorer.features.tolist()]
        self.n_parameters_ = fit.intercepts.size + fit.deviations.size

    def _score_prepared(self, values: Floats) -> Floats:
        log_odds = self._fit.log_odds(self._scorer(values[:, self._features]), self._groups(values))
        return np.column_stack([np.zeros_like(log_odds), log_odds])

    def _find_group_column(self, names: list[str]) -> int | None:
        column = self.group_column
        if column is None:
            return None
        if isinstance(column, str) and column in names:
            return names.index(column)
        if isinstance(column, int | np.integer) and -len(names) <= column < len(names):
            return int(column) % len(names)
        raise ValueError(f"`group_column` is {column!r}, but X has no such column.")

    def _group_values(self, values: Floats) -> Floats:
        if self._group_position is None:
            return np.zeros(len(values))
        return values[:, self._group_position]

    def _groups(self, values: Floats) -> Integers:
        """The number of each row's group, or -1 for one that training did not see."""
        groups, known = self._group_values(values), self._known_groups
        return np.where(np.isin(groups, known), known.searchsorted(groups), -1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
