"""Ensembles of trees whose splits are drawn at random, and whose probabilities are averaged."""

import math
from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from relctx.classifiers.base import Classes, Classifier
from relctx.classifiers.trees.columns import Columns
from relctx.classifiers.trees.growing import grow
from relctx.classifiers.trees.nodes import LEAF, Nodes, leaf_estimates
from relctx.classifiers.trees.single import CRITERIA
from relctx.classifiers.trees.split_rules import SAMPLED_BAYES, Rule
from relctx.learning.arrays import Floats
from relctx.learning.coding import Categories
from relctx.learning.frames import Frame
from relctx.learning.parameters import Seed, draw_seed, require_choice, require_count


class Forest(Classifier):
    """The base of the forests. With one seed, a smaller forest is the start of a larger one."""

    def __init__(
        self,
        *,
        trees: int = 100,
        features: int | None = None,
        random_state: Seed = 1,
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.trees = trees
        self.features = features
        self.random_state = random_state

    @abstractmethod
    def _grow(self, columns: Columns, draw: int, rng: np.random.Generator) -> Nodes:
        """Grow one tree, and draw `draw` features at a time for each of its splits."""

    @abstractmethod
    def _tree_probabilities(self, values: Floats) -> Iterator[Floats]:
        """Yield each tree's class probabilities for the prepared rows."""

    def _learn_frame(self, frame: Frame) -> None:
        default_draw = int(math.log2(len(frame.sizes))) + 1
        draw = default_draw if self.features is None else self.features
        require_count("trees", self.trees, 1)
        require_count("features", draw, 1)
        seed = draw_seed(self.random_state)
        columns, rng = Columns.of(frame), np.random.default_rng(seed)
        self._trees = [self._grow(columns, int(draw), rng) for _ in range(self.trees)]
        features = np.concatenate([tree.feature for tree in self._trees])
        self.selected_ = self._named(np.unique(features[features != LEAF]).tolist())
        self.n_parameters_ = sum(tree.n_parameters for tree in self._trees)

    def _score_prepared(self, values: Floats) -> Floats:
        return np.log(sum(self._tree_probabilities(np.ascontiguousarray(values))))


def staged_votes(forest: Forest, values: Floats) -> Floats:
    """Return the summed probabilities of the first 1, 2, ... trees, by row and class."""
    return np.cumsum(list(forest._tree_probabilities(forest._preparation(values))), axis=0)


class RandomForest(Forest):
    """A random forest: unpruned trees that each learn from a bootstrap sample.

    Each split is the best among a few features drawn at random. The trees' probabilities are
    averaged. One extra vote is shared equally among the classes, so that no probability is 0.

    Parameters
    ----------
    trees : int, default=100
        The number of trees.
    features : int or None, default=None
        How many features are drawn for a split. None means 1 + log2 of their number, rounded down.
    criterion : {"information_gain", "gain_ratio", "gini"}, default="information_gain"
        The score by which a split is chosen.
    random_state : int, RandomState or None, default=1
        The seed of the bootstrap samples and of the features drawn.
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
    Every column of numbers is numeric, unless `categories` declares it nominal.

    References
    ----------
    Breiman, "Random forests", Machine Learning 45, 2001.

    Examples
    --------
    >>> from relctx.classifiers import RandomForest
    >>> X = [[0.5], [1.5], [2.5], [3.5]] * 10
    >>> y = ["low", "low", "high", "high"] * 10
    >>> RandomForest(trees=9).fit(X, y).predict_proba([[3.0]]).round(2).tolist()
    [[0.95, 0.05]]
    """

    _takes_numbers = True

    def __init__(
        self,
        *,
        trees: int = 100,
        features: int | None = None,
        criterion: str = "information_gain",
        random_state: Seed = 1,
        categories: Categories = None,
        classes: Classes = None,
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

    def _tree_probabilities(self, values: Floats) -> Iterator[Floats]:
        extra_vote = 1 / (self._trees[0].counts.shape[1] * len(self._trees))
        return (leaf_estimates(tree, values, tree.counts) + extra_vote for tree in self._trees)


class BayesianRandomSplit(Forest):
    """A forest in which each split is drawn at random, in proportion to its posterior probability.

    The draw is among a few random features and the choice not to split. If that choice is drawn,
    other features are tried until none is left. Every tree learns from all the rows, and the trees'
    probabilities are averaged.

    Parameters
    ----------
    trees : int, default=100
        The number of trees.
    features : int or None, default=None
        How many features are drawn for a split. None means 1 + log2 of their number, rounded down.
    random_state : int, RandomState or None, default=1
        The seed of the draws.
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
    They are cut into five bins of equal frequency. Missing values are filled
    with the training mean or mode.

    References
    ----------
    Masegosa, "Models of Supervised Classification: Applications to Genomics and Information
    Retrieval", PhD thesis, University of Granada, 2009, section 4.4.

    Examples
    --------
    >>> from relctx.classifiers import BayesianRandomSplit
    >>> X = [["red", "big"], ["red", "small"], ["green", "big"], ["green", "small"]] * 10
    >>> y = ["ripe", "ripe", "unripe", "unripe"] * 10
    >>> BayesianRandomSplit(trees=10).fit(X, y).predict([["red", "big"]]).tolist()
    ['ripe']
    """

    _steps = ("impute", "bins5")

    def _grow(self, columns: Columns, draw: int, rng: np.random.Generator) -> Nodes:
        return grow(columns, Rule(SAMPLED_BAYES, draw=draw), None, rng, trees=self.trees)

    def _tree_probabilities(self, values: Floats) -> Iterator[Floats]:
        prior = 1 / self._trees[0].counts.shape[1]
        return (leaf_estimates(tree, values, tree.counts, prior) for tree in self._trees)
