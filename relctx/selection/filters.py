"""Ranking features one by one, by how much information they give about the class."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from relctx.learning.arrays import Floats
from relctx.learning.counts import Counts, Table
from relctx.learning.parameters import require_choice, require_count
from relctx.selection.base import Selector

_ROUNDING = 1e-12


def information_gain(table: Floats) -> float:
    """Return the mutual information of a contingency table's rows and columns, in bits."""
    gain = _entropy(table.sum(axis=1)) + _entropy(table.sum(axis=0)) - _entropy(table)
    return gain if gain > _ROUNDING else 0.0


def gain_ratio(table: Floats) -> float:
    """Return the information gain divided by the entropy of the table's rows."""
    gain = information_gain(table)
    return gain / _entropy(table.sum(axis=1)) if gain else 0.0


def symmetrical_uncertainty(table: Floats) -> float:
    """Return the information gain divided by the mean entropy of the rows and the columns."""
    margins = _entropy(table.sum(axis=1)) + _entropy(table.sum(axis=0))
    gain = information_gain(table)
    return 2 * gain / margins if gain else 0.0


_MEASURES: dict[str, Callable[[Floats], float]] = {
    measure.__name__: measure for measure in (information_gain, gain_ratio, symmetrical_uncertainty)
}


class FilterSelector(Selector):
    """Score each feature alone against the class, and keep those with the highest scores.

    Text, booleans and pandas categoricals are nominal. So is a column of only 0 and 1. Other
    columns of numbers are binned by minimum description length. Missing values are allowed.

    Parameters
    ----------
    measure : str, default="information_gain"
        The score: "information_gain" (in bits), "gain_ratio" or "symmetrical_uncertainty".
    k : int or None, default=None
        The number of features to keep. The earlier column wins a tie. None keeps every feature
        that scores above 0.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        The score of each feature.
    support_ : ndarray of bool of shape (n_features_in_,)
        Whether each feature is selected.
    n_features_in_ : int
        The number of features seen in `fit`.

    Examples
    --------
    >>> from relctx.selection import FilterSelector
    >>> X = [["short", "red"], ["short", "blue"], ["long", "red"], ["long", "blue"]]
    >>> selector = FilterSelector().fit(X, ["no", "no", "yes", "yes"])
    >>> selector.scores_.round(2).tolist()
    [1.0, 0.0]
    >>> selector.transform([["long", "red"]]).tolist()
    [['long']]
    """

    def __init__(self, *, measure: str = "information_gain", k: int | None = None) -> None:
        self.measure = measure
        self.k = k

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select features from the rows `X` and their classes `y`, and return the selector."""
        require_choice("measure", self.measure, list(_MEASURES))
        if self.k is not None:
            require_count("k", self.k, 1)
        counts = self._count(X, y, with_pairs=False)
        tables = (class_table(counts, j) for j in range(len(counts.sizes)))
        self.scores_ = np.array(list(map(_MEASURES[self.measure], tables)))
        ranked = np.argsort(-self.scores_.round(12), kind="stable")
        self._keep(ranked[: np.count_nonzero(self.scores_) if self.k is None else self.k])
        return self


def class_table(counts: Counts, j: int) -> Floats:
    """Return the contingency table of feature `j` and the class."""
    return spread_missing(np.pad(counts.single(j), ((0, 0), (1, 0))))


def spread_missing(table: Table) -> Floats:
    """Share out the missing values of a table in proportion to the known ones, as Weka does.

    The first row and the first column count the missing values. The result has neither.
    """
    known = table[1:, 1:]
    if not known.any():
        return known.astype(np.float64)
    rows, columns = table[1:].sum(axis=1), table[:, 1:].sum(axis=0)
    return np.asarray(
        known * (1 + table[0, 0] / known.sum())
        + np.outer(rows / rows.sum(), table[0, 1:])
        + np.outer(table[1:, 0], columns / columns.sum())
    )


def _entropy(counts: Floats) -> float:
    total = counts.sum()
    return float(entr(counts / total).sum() / np.log(2)) if total else 0.0
