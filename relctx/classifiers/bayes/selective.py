"""Naive Bayes over a subset of the features."""

from abc import abstractmethod

import numpy as np

from relctx.classifiers.base import Classes, CountingClassifier
from relctx.classifiers.bayes.attributes import Attribute
from relctx.classifiers.bayes.leave_one_out import LeaveOneOut
from relctx.evaluation.weka_splits import wrapper_folds
from relctx.learning.arrays import Codes, Floats
from relctx.learning.coding import Categories
from relctx.learning.counts import count
from relctx.learning.frames import Sample
from relctx.learning.likelihoods import naive_log_joint
from relctx.learning.parameters import Seed, draw_seed, require_choice, require_count
from relctx.learning.search.best_first import best_first
from relctx.learning.search.climbing import Subset, backward, forward
from relctx.learning.search.naive_scorer import NaiveScorer

_WRAPPER_REPEATS = 5
_STABLE_SPREAD = 0.01
"""Repeats stop when the errors' standard deviation is at most this share of their mean."""


class _Subset(CountingClassifier):
    """Naive Bayes over the features that a subclass selects."""

    @abstractmethod
    def _select(self, sample: Sample) -> Subset: ...

    def _learn(self, sample: Sample) -> None:
        self._columns = list(self._select(sample))
        codes, sizes = sample.codes[:, self._columns], sample.sizes[self._columns]
        self._counts = count(codes, sizes, sample.labels, sample.n_classes, with_pairs=False)
        self.selected_ = self._named(self._columns)
        self.n_parameters_ = sample.n_classes * (1 + int(sizes.sum()))

    def _log_joint(self, codes: Codes) -> Floats:
        return naive_log_joint(self._counts, codes[:, self._columns])


class SelectiveNaiveBayes(_Subset):
    """Naive Bayes over features that are selected greedily by a leave-one-out merit.

    Parameters
    ----------
    direction : {"forward", "backward"}, default="forward"
        Whether the search starts with no features and adds them, or with all and removes them.
    merit : {"accuracy", "auc"}, default="accuracy"
        The measure that the search maximises. With "auc", numbers are binned as in
        `DecisionTable`. "auc" with "backward" gives Hall and Frank's NB-AS.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    selected_ : list of str
        The names of the features that the model uses.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Numbers are quantities, unless they are all 0 or 1, or `categories` declares them nominal.
    They are binned as by `MDLDiscretizer`.

    References
    ----------
    Langley and Sage, "Induction of selective Bayesian classifiers", UAI, 1994.

    Examples
    --------
    >>> from relctx.classifiers import SelectiveNaiveBayes
    >>> X = [["red", "big"], ["red", "small"], ["green", "big"], ["green", "small"]] * 10
    >>> y = ["ripe", "ripe", "unripe", "unripe"] * 10
    >>> SelectiveNaiveBayes().fit(X, y).selected_
    ['x0']
    """

    def __init__(
        self,
        *,
        direction: str = "forward",
        merit: str = "accuracy",
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.direction = direction
        self.merit = merit

    @property
    def _steps(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("mdl-e",) if self.merit == "auc" else ("mdl",)

    def _select(self, sample: Sample) -> Subset:
        require_choice("direction", self.direction, ("forward", "backward"))
        scorer = _LeaveOneOutScorer(LeaveOneOut(sample, self.merit))
        if self.direction == "forward":
            return forward(scorer)
        return backward(scorer, len(sample.sizes))


class WrapperNaiveBayes(_Subset):
    """Naive Bayes over features that a best-first search selects by cross-validated accuracy.

    As in Weka, the cross-validation of a subset is run up to five times, until the standard
    deviation of the errors is at most 1% of their mean.

    Parameters
    ----------
    folds : int, default=5
        The number of folds of the cross-validation.
    random_state : int, RandomState or None, default=1
        The seed that assigns rows to folds.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    selected_ : list of str
        The names of the features that the model uses.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Numbers are quantities, unless they are all 0 or 1, or `categories` declares them nominal.
    They are binned as by `MDLDiscretizer`. Missing values are filled with the
    training mean or mode.

    References
    ----------
    Kohavi and John, "Wrappers for feature subset selection", Artificial Intelligence 97, 1997.

    Examples
    --------
    >>> from relctx.classifiers import WrapperNaiveBayes
    >>> X = [["red", "big"], ["red", "small"], ["green", "big"], ["green", "small"]] * 10
    >>> y = ["ripe", "ripe", "unripe", "unripe"] * 10
    >>> WrapperNaiveBayes().fit(X, y).selected_
    ['x0']
    """

    _steps = ("impute", "mdl")

    def __init__(
        self,
        *,
        folds: int = 5,
        random_state: Seed = 1,
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.folds = folds
        self.random_state = random_state

    def _select(self, sample: Sample) -> Subset:
        require_count("folds", self.folds, 2)
        seed = draw_seed(self.random_state)
        n_folds = min(self.folds, len(sample.labels))
        folds = wrapper_folds(sample.labels, n_folds, _WRAPPER_REPEATS, seed)
        return best_first(NaiveScorer(sample, folds, settled=_STABLE_SPREAD))


class _LeaveOneOutScorer:
    """Scores subsets of the features by the leave-one-out merit of naive Bayes."""

    def __init__(self, held_out: LeaveOneOut) -> None:
        self._held_out = held_out
        sample = held_out.sample
        self._features = [Attribute.of(sample, j) for j in range(len(sample.sizes))]

    def empty_merit(self) -> float:
        return self.merit(())

    def merit(self, subset: Subset) -> float:
        return self._held_out.merit(self._scores(subset))

    def merits_of_additions(self, subset: Subset) -> list[float]:
        held_out, scores = self._held_out, self._scores(subset)
        return [
            0
            if j in subset or feature.size == 1
            else held_out.merit(held_out.times(scores, feature))
            for j, feature in enumerate(self._features)
        ]

    def merits_of_removals(self, subset: Subset) -> list[float]:
        held_out, scores = self._held_out, self._scores(subset)
        factors = (held_out.times(np.ones_like(scores), self._features[j]) for j in subset)
        return [held_out.merit(scores / factor) for factor in factors]

    def _scores(self, subset: Subset) -> Floats:
        return self._held_out.product(self._held_out.prior, (self._features[j] for j in subset))
