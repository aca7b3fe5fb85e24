"""Classifiers of one tree."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from relctx.classifiers.base import Classifier
from relctx.classifiers.trees import split_rules
from relctx.classifiers.trees.columns import Columns
from relctx.classifiers.trees.growing import grow
from relctx.classifiers.trees.nodes import LEAF, Nodes, leaf_estimates
from relctx.classifiers.trees.printing import Wording, rules
from relctx.classifiers.trees.pruning import prune
from relctx.classifiers.trees.smoothing import smoothed_estimates
from relctx.classifiers.trees.split_rules import Rule
from relctx.learning.arrays import Floats
from relctx.learning.coding import NO_CODES, Categories
from relctx.learning.frames import Frame
from relctx.learning.parameters import require_between, require_choice, require_count

CRITERIA = {
    "information_gain": split_rules.INFORMATION_GAIN,
    "gain_ratio": split_rules.GAIN_RATIO,
    "gini": split_rules.GINI,
}


class Tree(Classifier):
    """Once fitted, it prints as rules. See also `selected_` and `n_leaves_`."""

    @abstractmethod
    def _grow(self, frame: Frame) -> Nodes: ...

    def _estimates(self, nodes: Nodes) -> Floats:
        """Laplace's. A leaf without rows has none, and so takes its parent's."""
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
    """An unpruned tree with a branch for each value (Quinlan, 1986), and Laplace's estimates.

    Parameters
    ----------
    criterion
        "information_gain", "gain_ratio" or "gini".
    categories, classes
        As for `NaiveBayes`.
    """

    _steps = ("mdl",)

    def __init__(
        self,
        *,
        criterion: str = "information_gain",
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.criterion = criterion

    def _grow(self, frame: Frame) -> Nodes:
        require_choice("criterion", self.criterion, list(CRITERIA))
        return grow(Columns.of(frame), Rule(CRITERIA[self.criterion]))


class C45(Tree):
    """Quinlan's C4.5 (1993), as Weka's J48 has it. Every column of numbers gets thresholds.

    Parameters
    ----------
    confidence
        Lower values prune more. None does not prune.
    min_rows
        What two branches of a split must each hold.
    laplace
        Whether leaves add 1 to each count. Without it, a probability can be 0.
    categories, classes
        As for `NaiveBayes`.
    """

    _largest_code = NO_CODES

    def __init__(
        self,
        *,
        confidence: float | None = 0.25,
        min_rows: int = 2,
        laplace: bool = True,
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.confidence = confidence
        self.min_rows = min_rows
        self.laplace = laplace

    def _grow(self, frame: Frame) -> Nodes:
        require_count("min_rows", self.min_rows, 1)
        require_choice("laplace", self.laplace, (False, True))
        nodes = grow(Columns.of(frame), Rule(split_rules.C45, least=float(self.min_rows)))
        if self.confidence is None:
            return nodes
        require_between("confidence", self.confidence, 0, 0.5)
        return prune(nodes, frame, float(self.confidence))

    def _estimates(self, nodes: Nodes) -> Floats:
        return super()._estimates(nodes) if self.laplace else nodes.counts


class BayesianTree(Tree):
    """Splits for as long as the marginal likelihood gains (the thesis's sections 4.2 and 4.3).

    Parameters
    ----------
    sample_size
        The weight of the Dirichlet prior, or "classes" for their number.
    smooth
        Whether a leaf averages the estimates along its path, weighted by their posteriors.
    nonuniform
        Whether the classes that a node lacks share one class's prior weight below it.
    categories, classes
        As for `NaiveBayes`.
    """

    _steps = ("impute", "bins5")

    def __init__(
        self,
        *,
        sample_size: float | str = 2,
        smooth: bool = True,
        nonuniform: bool = True,
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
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
