"""Classifiers that consist of one tree."""

from abc import abstractmethod

import numpy as np

from relctx.classifiers.base import Classes, Classifier
from relctx.classifiers.trees import split_rules
from relctx.classifiers.trees.columns import Columns
from relctx.classifiers.trees.growing import grow
from relctx.classifiers.trees.nodes import LEAF, Nodes, leaf_estimates
from relctx.classifiers.trees.printing import Wording, rules
from relctx.classifiers.trees.pruning import prune
from relctx.classifiers.trees.smoothing import smoothed_estimates
from relctx.classifiers.trees.split_rules import Rule
from relctx.learning.arrays import Floats
from relctx.learning.coding import Categories
from relctx.learning.frames import Frame
from relctx.learning.parameters import require_between, require_choice, require_count

CRITERIA = {
    "information_gain": split_rules.INFORMATION_GAIN,
    "gain_ratio": split_rules.GAIN_RATIO,
    "gini": split_rules.GINI,
}


class Tree(Classifier):
    """The base of the single trees. A fitted tree prints as rules."""

    @abstractmethod
    def _grow(self, frame: Frame) -> Nodes: ...

    def _estimates(self, nodes: Nodes) -> Floats:
        """Return each node's counts plus 1. An empty leaf keeps zeros, and so uses its parent's."""
        return np.asarray(nodes.counts + nodes.counts.any(axis=1, keepdims=True))

    def _learn_frame(self, frame: Frame) -> None:
        self._nodes = nodes = self._grow(frame)
        self._table = self._estimates(nodes)
        self.selected_ = self._named(sorted(set(nodes.feature.tolist()) - {LEAF}))
        self.n_parameters_ = nodes.n_parameters
        self.n_leaves_ = nodes.n_parameters // frame.n_classes

    def _score_prepared(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(leaf_estimates(self._nodes, values, self._table))

    def __str__(self) -> str:
        if not hasattr(self, "classes_"):
            return repr(self)
        features = [
            Wording(name, values, self._preparation.cuts(j))
            for j, (name, values) in enumerate(zip(self._names, self.categories_, strict=True))
        ]
        return "\n".join(rules(self._nodes, self._table, features, list(self.classes_)))


class ID3(Tree):
    """An unpruned decision tree with one branch for each value of a feature.

    Leaves add 1 to each class count (Laplace smoothing). A row that lacks the feature of a split
    goes down every branch. A fitted tree prints as rules.

    Parameters
    ----------
    criterion : {"information_gain", "gain_ratio", "gini"}, default="information_gain"
        The score by which a split is chosen.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    n_leaves_ : int
        The number of leaves.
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
    Quinlan, "Induction of decision trees", Machine Learning 1, 1986.

    Examples
    --------
    >>> from relctx.classifiers import ID3
    >>> X = [["red", "big"], ["red", "small"], ["green", "big"], ["green", "small"]] * 10
    >>> y = ["ripe", "ripe", "unripe", "unripe"] * 10
    >>> print(ID3().fit(X, y))
    if x0 = green then unripe (20 of 20 rows)
    if x0 = red then ripe (20 of 20 rows)
    """

    _steps = ("mdl",)

    def __init__(
        self,
        *,
        criterion: str = "information_gain",
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.criterion = criterion

    def _grow(self, frame: Frame) -> Nodes:
        require_choice("criterion", self.criterion, list(CRITERIA))
        return grow(Columns.of(frame), Rule(CRITERIA[self.criterion]))


class C45(Tree):
    """The C4.5 decision tree, as Weka's J48 implements it.

    Splits are chosen by gain ratio, and numeric features are split at thresholds. A row that lacks
    the feature of a split goes down every branch. A fitted tree prints as rules.

    Parameters
    ----------
    confidence : float or None, default=0.25
        The confidence level of pruning, above 0 and at most 0.5. Lower values prune more. With
        None, the tree is not pruned.
    min_rows : int, default=2
        A split needs at least two branches with this many rows each.
    laplace : bool, default=True
        Whether leaves add 1 to each class count. Without this, a probability can be 0.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    n_leaves_ : int
        The number of leaves.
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
    Quinlan, "C4.5: Programs for Machine Learning", Morgan Kaufmann, 1993.

    Examples
    --------
    >>> from relctx.classifiers import C45
    >>> X = [[0.5], [1.5], [2.5], [3.5]] * 10
    >>> y = ["low", "low", "high", "high"] * 10
    >>> print(C45().fit(X, y))
    if x0 <= 1.5 then low (20 of 20 rows)
    if x0 > 1.5 then high (20 of 20 rows)
    """

    _takes_numbers = True

    def __init__(
        self,
        *,
        confidence: float | None = 0.25,
        min_rows: int = 2,
        laplace: bool = True,
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.confidence = confidence
        self.min_rows = min_rows
        self.laplace = laplace

    def _grow(self, frame: Frame) -> Nodes:
        require_count("min_rows", self.min_rows, 1)
        require_choice("laplace", self.laplace, (False, True))
        columns = Columns.of(frame)
        nodes = grow(columns, Rule(split_rules.C45, least=float(self.min_rows)))
        if self.confidence is None:
            return nodes
        require_between("confidence", self.confidence, 0, 0.5)
        return prune(nodes, columns, float(self.confidence))

    def _estimates(self, nodes: Nodes) -> Floats:
        return super()._estimates(nodes) if self.laplace else nodes.counts


class BayesianTree(Tree):
    """A decision tree that splits for as long as a split raises the marginal likelihood.

    A fitted tree prints as rules.

    Parameters
    ----------
    sample_size : float or "classes", default=2
        The total weight of the Dirichlet prior. "classes" means the number of classes.
    smooth : bool, default=True
        Whether a leaf averages the estimates of the nodes on its path, weighted by their posterior
        probabilities. Otherwise a leaf adds 1 to each class count.
    nonuniform : bool, default=True
        Whether the classes that are absent from a node share the prior weight of one class in
        the node's children.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    n_leaves_ : int
        The number of leaves.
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
    Retrieval", PhD thesis, University of Granada, 2009, sections 4.2 and 4.3.

    Examples
    --------
    >>> from relctx.classifiers import BayesianTree
    >>> X = [["red", "big"], ["red", "small"], ["green", "big"], ["green", "small"]] * 10
    >>> y = ["ripe", "ripe", "unripe", "unripe"] * 10
    >>> print(BayesianTree().fit(X, y))
    if x0 = green then unripe (20 of 20 rows)
    if x0 = red then ripe (20 of 20 rows)
    """

    _steps = ("impute", "bins5")

    def __init__(
        self,
        *,
        sample_size: float | str = 2,
        smooth: bool = True,
        nonuniform: bool = True,
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.sample_size = sample_size
        self.smooth = smooth
        self.nonuniform = nonuniform

    def _grow(self, frame: Frame) -> Nodes:
        size = frame.n_classes if self.sample_size == "classes" else self.sample_size
        require_between("sample_size", size, 0, 1e6)
        require_choice("smooth", self.smooth, (False, True))
        require_choice("nonuniform", self.nonuniform, (False, True))
        self._rule = Rule(
            split_rules.BAYES, sample_size=float(size), nonuniform=bool(self.nonuniform)
        )
        return grow(Columns.of(frame), self._rule)

    def _estimates(self, nodes: Nodes) -> Floats:
        return smoothed_estimates(nodes, self._rule) if self.smooth else super()._estimates(nodes)
