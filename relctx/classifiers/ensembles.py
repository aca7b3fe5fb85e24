"""Bagging and AdaBoost.M1 (the thesis's Algorithms 1 and 3), over any model of the library.

scikit-learn's ensembles use other algorithms: its bagging averages probabilities, and its boosting
is SAMME.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
from sklearn.base import clone

from relctx.classifiers.base import Classes, Classifier, log_probabilities, train
from relctx.classifiers.trees.single import C45
from relctx.learning.arrays import Floats, Integers
from relctx.learning.coding import Categories
from relctx.learning.decisions import most_probable
from relctx.learning.frames import Frame
from relctx.learning.parameters import Seed, draw_seed, require_count

_Member = tuple[Classifier, float]
"""A trained model, and the weight of its vote."""


class _VotingEnsemble(Classifier):
    """An ensemble in which each member casts one weighted vote for its most probable class."""

    def __init__(
        self,
        estimator: Classifier | None = None,
        *,
        trees: int = 10,
        random_state: Seed = 1,
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.estimator = estimator
        self.trees = trees
        self.random_state = random_state

    @abstractmethod
    def _train_members(self, frame: Frame, rng: np.random.Generator) -> Iterator[_Member]:
        """Train the members one after another."""

    @property
    def _takes_numbers(self) -> bool:  # type: ignore[override]
        return self._new_member()._takes_numbers

    def _declared(self) -> tuple[Categories, Classes]:
        """The ensemble codes the input for its members, so it follows their declarations too."""
        categories, classes = self._new_member()._declared()
        return (
            categories if self.categories is None else self.categories,
            classes if self.classes is None else self.classes,
        )

    def _new_member(self) -> Classifier:
        if self.estimator is not None and not isinstance(self.estimator, Classifier):
            raise ValueError(f"`estimator` must be a relctx classifier, not {self.estimator!r}.")
        return C45() if self.estimator is None else clone(self.estimator)

    def _learn_frame(self, frame: Frame) -> None:
        require_count("trees", self.trees, 1)
        seed = draw_seed(self.random_state)
        self._members = list(self._train_members(frame, np.random.default_rng(seed)))
        self._n_classes = frame.n_classes
        self.weights_ = np.array([weight for _, weight in self._members])
        self.n_parameters_ = sum(member.n_parameters_ for member, _ in self._members)

    def _count_votes(self, values: Floats) -> Floats:
        """Return the total weight of the votes for each row and class."""
        votes = np.zeros((len(values), self._n_classes))
        for member, weight in self._members:
            votes[np.arange(len(values)), _predicted(member, values)] += weight
        return votes


class Bagging(_VotingEnsemble):
    """A majority vote of models that each learn from a bootstrap sample.

    A class's probability is its share of the votes. One extra vote is shared equally among the
    classes, so that no probability is 0.

    Parameters
    ----------
    estimator : relctx classifier or None, default=None
        The model that each member is a copy of. None means `C45()`. Its `categories` and `classes`
        hold unless the ensemble is given its own.
    trees : int, default=10
        The number of members.
    random_state : int, RandomState or None, default=1
        The seed of the bootstrap samples.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    weights_ : ndarray of shape (trees,)
        The weight of each member's vote, which is always 1.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    The members prepare the input.

    References
    ----------
    Breiman, "Bagging predictors", Machine Learning 24, 1996.

    Examples
    --------
    >>> from relctx.classifiers import Bagging
    >>> X = [[0.5], [1.5], [2.5], [3.5]] * 10
    >>> y = ["low", "low", "high", "high"] * 10
    >>> Bagging(trees=9).fit(X, y).predict_proba([[3.0]]).round(2).tolist()
    [[0.95, 0.05]]
    """

    def _train_members(self, frame: Frame, rng: np.random.Generator) -> Iterator[_Member]:
        n = len(frame.labels)
        for _ in range(self.trees):
            yield train(self._new_member(), frame.rows(rng.integers(n, size=n))), 1.0

    def _score_prepared(self, values: Floats) -> Floats:
        return np.log(self._count_votes(values) + 1 / self._n_classes)


class AdaBoost(_VotingEnsemble):
    """AdaBoost.M1 by resampling: each member concentrates on the errors of those before it.

    A class's probability is proportional to the exponential of its total vote. Boosting ends early
    after a member that makes no error. It also ends at a member that is wrong on half of the rows'
    weight or more, and that member is kept only if it is the first.

    Parameters
    ----------
    estimator : relctx classifier or None, default=None
        The model that each member is a copy of. None means `C45()`. Its `categories` and `classes`
        hold unless the ensemble is given its own.
    trees : int, default=10
        The largest number of members.
    random_state : int, RandomState or None, default=1
        The seed of the samples.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    weights_ : ndarray of shape (n_members,)
        The weight of each member's vote: log((1 - error) / error) for an error between 0 and 1/2.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    The members prepare the input.

    References
    ----------
    Freund and Schapire, "A decision-theoretic generalization of on-line learning and an application
    to boosting", 1997.

    Examples
    --------
    The first tree makes no error here, so it is the only member.

    >>> from relctx.classifiers import AdaBoost
    >>> X = [[0.5], [1.5], [2.5], [3.5]] * 10
    >>> y = ["low", "low", "high", "high"] * 10
    >>> model = AdaBoost().fit(X, y)
    >>> len(model.weights_), model.predict([[3.0]]).tolist()
    (1, ['high'])
    """

    def _train_members(self, frame: Frame, rng: np.random.Generator) -> Iterator[_Member]:
        n = len(frame.labels)
        weights = np.full(n, 1 / n)
        for number in range(self.trees):
            member = train(self._new_member(), frame.rows(rng.choice(n, n, p=weights)))
            is_right = _predicted(member, frame.values) == frame.labels
            error = float(weights[~is_right].sum())
            if error == 0:  # Count half an error, or the member's vote would be infinite.
                yield member, math.log(2 * n - 1)
                return
            if error >= 0.5:
                if number == 0:
                    yield member, 1.0
                return
            yield member, math.log((1 - error) / error)
            weights[is_right] *= error / (1 - error)
            weights /= weights.sum()

    def _score_prepared(self, values: Floats) -> Floats:
        return self._count_votes(values)


def _predicted(member: Classifier, values: Floats) -> Integers:
    return most_probable(log_probabilities(member, values))
