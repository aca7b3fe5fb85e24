"""Bagging and AdaBoost.M1 (the thesis's Algorithms 1 and 3), over any model of the library.

scikit-learn's are other algorithms: its bagging averages probabilities, and its boosting is SAMME.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from relctx.classifiers.base import Classifier, log_probabilities, train
from relctx.classifiers.trees.single import C45
from relctx.learning.arrays import Floats, Integers
from relctx.learning.coding import Categories
from relctx.learning.decisions import most_probable
from relctx.learning.frames import Frame
from relctx.learning.parameters import Seed, draw_seed, require_count


class _Committee(Classifier):
    def __init__(
        self,
        estimator: Classifier | None = None,
        *,
        trees: int = 10,
        random_state: Seed = 1,
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.estimator = estimator
        self.trees = trees
        self.random_state = random_state

    @abstractmethod
    def _elect(self, frame: Frame, rng: np.random.Generator) -> Iterator[tuple[Classifier, float]]:
        """The members, and the weight of each one's vote."""

    @property
    def _largest_code(self) -> int:  # type: ignore[override]
        return self._new_member()._largest_code

    def _new_member(self) -> Classifier:
        if self.estimator is not None and not isinstance(self.estimator, Classifier):
            raise ValueError(f"`estimator` must be a relctx classifier, not {self.estimator!r}.")
        return C45() if self.estimator is None else clone(self.estimator)

    def _learn_frame(self, frame: Frame) -> None:
        require_count("trees", self.trees, 1)
        seed = draw_seed(self.random_state)
        self._members = list(self._elect(frame, np.random.default_rng(seed)))
        self._n_classes = frame.n_classes
        self.weights_ = np.array([weight for _, weight in self._members])
        self.n_parameters_ = sum(member.n_parameters_ for member, _ in self._members)

    def _tally(self, values: Floats) -> Floats:
        votes = np.zeros((len(values), self._n_classes))
        for member, weight in self._members:
            votes[np.arange(len(values)), _predicted(member, values)] += weight
        return votes


class Bagging(_Committee):
    """A majority vote of models that each learn from a bootstrap sample (Breiman, 1996).

    A class's probability is its share of the votes, after one more is shared among all.

    Parameters
    ----------
    estimator
        By default `C45()`.
    trees, random_state
        How many members there are, and the seed of their samples.
    categories, classes
        As for `NaiveBayes`.
    """

    def _elect(self, frame: Frame, rng: np.random.Generator) -> Iterator[tuple[Classifier, float]]:
        n = len(frame.labels)
        for _ in range(self.trees):
            yield train(self._new_member(), frame.rows(rng.integers(n, size=n))), 1.0

    def _score_prepared(self, values: Floats) -> Floats:
        return np.log(self._tally(values) + 1 / self._n_classes)


class AdaBoost(_Committee):
    """AdaBoost.M1 by resampling (Freund and Schapire, 1997). The parameters are as for `Bagging`.

    `weights_` holds each member's vote, and a class's votes are its log odds. Boosting ends early
    with a member that makes no error, or before one that is wrong on half of the weight. If that is
    the first, it stands alone.
    """

    def _elect(self, frame: Frame, rng: np.random.Generator) -> Iterator[tuple[Classifier, float]]:
        n = len(frame.labels)
        weights = np.full(n, 1 / n)
        for number in range(self.trees):
            member = train(self._new_member(), frame.rows(rng.choice(n, n, p=weights)))
            is_right = _predicted(member, frame.values) == frame.labels
            error = float(weights[~is_right].sum())
            if not error:  # It is credited with half an error, or its vote would be infinite.
                yield member, math.log(2 * n - 1)
                return
            if error >= 0.5:
                yield from [(member, 1.0)] * (number == 0)
                return
            yield member, math.log((1 - error) / error)
            weights[is_right] *= error / (1 - error)
            weights /= weights.sum()

    def _score_prepared(self, values: Floats) -> Floats:
        return self._tally(values)


def _predicted(member: Classifier, values: Floats) -> Integers:
    return most_probable(log_probabilities(member, values))
