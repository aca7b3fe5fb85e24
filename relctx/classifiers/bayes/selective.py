"""Naive Bayes over a subset of the features."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from relctx.classifiers.base import CountingClassifier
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
_SETTLED = 0.01


class _Subset(CountingClassifier):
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
    """Greedy selection by a leave-one-out merit (Langley and Sage, 1994). See `selected_`.

    Parameters
    ----------
    direction
        "forward" or "backward".
    merit
        "accuracy" or "auc". The latter bins as `DecisionTable` does, and with "backward" it is Hall
        and Frank's NB-AS.
    categories, classes
        As for `NaiveBayes`.
    """

    def __init__(
        self,
        *,
        direction: str = "forward",
        merit: str = "accuracy",
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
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
        return (
            forward(scorer) if self.direction == "forward" else backward(scorer, len(sample.sizes))
        )


class WrapperNaiveBayes(_Subset):
    """Best-first selection by cross-validated accuracy (Kohavi and John, 1997), as in Weka.

    A subset's cross-validation is repeated up to five times, until the errors' standard deviation
    is at most 1% of their mean. See `selected_`.

    Parameters
    ----------
    folds, random_state
        Of the cross-validation.
    categories, classes
        As for `NaiveBayes`.
    """

    _steps = ("impute", "mdl")

    def __init__(
        self,
        *,
        folds: int = 5,
        random_state: Seed = 1,
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.folds = folds
        self.random_state = random_state

    def _select(self, sample: Sample) -> Subset:
        require_count("folds", self.folds, 2)
        seed = draw_seed(self.random_state)
        folds = wrapper_folds(
            sample.labels, min(self.folds, len(sample.labels)), _WRAPPER_REPEATS, seed
        )
        return best_first(NaiveScorer(sample, folds, settled=_SETTLED))


class _LeaveOneOutScorer:
    def __init__(self, held_out: LeaveOneOut) -> None:
        self._held_out = held_out
        self._features = [
            Attribute.of(held_out.sample, j) for j in range(len(held_out.sample.sizes))
        ]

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
