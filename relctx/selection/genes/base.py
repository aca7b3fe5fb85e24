"""The base class of the gene selectors, and the ranking of genes by analysis of variance."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from relctx.learning.arrays import Floats, Integers
from relctx.learning.coding import feature_names
from relctx.learning.densities import class_moments, require_scale
from relctx.learning.frames import NUMERIC, Frame
from relctx.selection.base import Selector


class GeneSelector(Selector):
    """A selector for numeric columns, which never selects a constant one."""

    @abstractmethod
    def _choose(self, frame: Frame) -> tuple[list[int], int]:
        """Return the selected columns in the order of choice, and the number of subsets scored."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select genes from the samples `X` and their classes `y`, and return the selector."""
        values, target = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(target)
        classes, labels = np.unique(target, return_inverse=True)
        sizes = np.full(values.shape[1], NUMERIC)
        names = feature_names(self, len(sizes))
        require_scale(values, names, is_training=True)
        frame = Frame(values, sizes, labels, len(classes), names)
        self.genes_, self.n_evaluations_ = choose(self, frame)
        self._keep(self.genes_)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = False
        return tags


def choose(selector: GeneSelector, frame: Frame) -> tuple[list[int], int]:
    """Run a selector on a `Frame`. Return the columns chosen and the number of subsets scored."""
    return selector._choose(frame)


def f_statistics(frame: Frame) -> Floats:
    """Return each gene's F statistic in a one-way analysis of variance, or NaN if constant."""
    counts, means, squares = class_moments(frame.values, frame.labels, frame.n_classes)
    known, groups = counts.sum(axis=0), (counts > 0).sum(axis=0)
    varies = np.fmax.reduce(frame.values) > np.fmin.reduce(frame.values)
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        between = (counts * (means - (counts * means).sum(axis=0) / known) ** 2).sum(axis=0)
        found = between / (groups - 1) / (squares.sum(axis=0) / (known - groups))
    return np.where(varies, np.where((groups > 1) & (known > groups), found, 0), np.nan)


def anova_ranking(frame: Frame) -> Integers:
    """Return the genes that vary, from the highest F down. The earlier column wins a tie."""
    scores = f_statistics(frame)
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
