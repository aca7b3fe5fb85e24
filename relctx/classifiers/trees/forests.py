"""Ensembles of trees whose splits are drawn at random, and whose probabilities are averaged."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from relctx.classifiers.base import Classifier
from relctx.classifiers.trees.columns import Columns
from relctx.classifiers.trees.growing import grow
from relctx.classifiers.trees.nodes import LEAF, Nodes, leaf_estimates
from relctx.classifiers.trees.single import CRITERIA
from relctx.classifiers.trees.split_rules import SAMPLED_BAYES, Rule
from relctx.learning.arrays import Floats
from relctx.learning.coding import NO_CODES, Categories
from relctx.learning.frames import Frame
from relctx.learning.parameters import Seed, draw_seed, require_choice, require_count


class Forest(Classifier):
    """A smaller forest with the same seed is the start of a larger one."""

    def __init__(
        self,
        *,
        trees: int = 100,
        features: int | None = None,
        random_state: Seed = 1,
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.trees = trees
        self.features = features
        self.random_state = random_state

    @abstractmethod
    def _grow(self, columns: Columns, draw: int, rng: np.random.Generator) -> Nodes: ...

    @abstractmethod
    def _votes(self, values: Floats) -> Iterator[Floats]:
        """Each tree's probabilities for prepared values."""

    def _learn_frame(self, frame: Frame) -> None:
        usual = int(math.log2(len(frame.sizes))) + 1
        draw = usual if self.features is None else self.features
        require_count("trees", self.trees, 1)
        require_count("features", draw, 1)
        seed = draw_seed(self.random_state)
        columns, rng = Columns.of(frame), np.random.default_rng(seed)
        self._trees = [self._grow(columns, int(draw), rng) for _ in range(self.trees)]
        used = np.bincount(np.concatenate([tree.feature for tree in self._trees]) - LEAF)
        self.selected_ = self._named(np.flatnonzero(used[1:]).tolist())
        self.n_parameters_ = frame.n_classes * int(used[0])

    def _score_prepared(self, values: Floats) -> Floats:
        return np.log(sum(self._votes(np.ascontiguousarray(values))))


def staged_votes(forest: Forest, values: Floats) -> Floats:
    """For each number of trees, the sum of their probabilities for each row and class."""
    return np.cumsum(list(forest._votes(forest._preparation(values))), axis=0)


class RandomForest(Forest):
    """Breiman's random forest (2001). Every column of numbers gets thresholds.

    One more vote is shared among all the classes, so that no probability is 0.

    Parameters
    ----------
    trees
        Each is grown in full from a bootstrap sample.
    features
        How many are drawn for a split. By default, 1 + log2 of their number.
    criterion
        As for `ID3`.
    random_state, categories, classes
        Of the draws; and as for `NaiveBayes`.
    """

    _largest_code = NO_CODES

    def __init__(
        self,
        *,
        trees: int = 100,
        features: int | None = None,
        criterion: str = "information_gain",
        random_state: Seed = 1,
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(
            trees=trees,
            features=features,
            random_state=random_state,
            categories=categories,
            classes=classes,
        )
        self.criterion = criterion

    def _grow(self, columns: Columns, draw: int, rng: np.random.Generator) -> Nodes:
        require_choice("criterion", self.criterion, list(CRITERIA))
        n = len(columns.labels)
        weights = np.bincount(rng.integers(n, size=n), minlength=n).astype(np.float64)
        rule = Rule(CRITERIA[self.criterion], least=1.0, draw=draw)
        return grow(columns, rule, weights, rng, trees=self.trees)

    def _votes(self, values: Floats) -> Iterator[Floats]:
        spare = 1 / (self._trees[0].counts.shape[1] * len(self._trees))
        return (leaf_estimates(tree, values, tree.counts) + spare for tree in self._trees)


class BayesianRandomSplit(Forest):
    """Each split, or a stop, is drawn from the posterior (the thesis's section 4.4).

    After a stop, other features are drawn until none is left. Every tree sees all the rows.
    The parameters are as for `RandomForest`.
    """

    _steps = ("impute", "bins5")

    def _grow(self, columns: Columns, draw: int, rng: np.random.Generator) -> Nodes:
        return grow(columns, Rule(SAMPLED_BAYES, draw=draw), None, rng, trees=self.trees)

    def _votes(self, values: Floats) -> Iterator[Floats]:
        prior = 1 / self._trees[0].counts.shape[1]
        return (leaf_estimates(tree, values, tree.counts, prior) for tree in self._trees)
