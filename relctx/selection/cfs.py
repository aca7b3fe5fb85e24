"""Correlation-based feature selection (Hall, 1999), as in Weka."""

from functools import cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from relctx.learning.arrays import Floats
from relctx.learning.counts import Counts
from relctx.learning.search.best_first import best_first
from relctx.learning.search.climbing import Subset
from relctx.selection.base import Selector
from relctx.selection.filters import class_table, spread_missing, symmetrical_uncertainty


class CFS(Selector):
    """Select features that correlate with the class but not with each other.

    This is correlation-based feature selection, as in Weka. A best-first search maximises the
    merit of a subset of k features, where SU is the symmetrical uncertainty::

        sum_j SU(j, class) / sqrt(k + 2 * sum_{i < j} SU(i, j))

    Text, booleans and pandas categoricals are nominal. So is a column of only 0 and 1. Other
    columns of numbers are binned by minimum description length. Missing values are allowed.

    Parameters
    ----------
    locally_predictive : bool, default=True
        Whether to add, after the search, each feature that correlates with the class at least as
        much as with any selected feature.

    Attributes
    ----------
    support_ : ndarray of bool of shape (n_features_in_,)
        Whether each feature is selected.
    merit_ : float
        The merit of the subset that the search found, without the locally predictive features.
    n_features_in_ : int
        The number of features seen in `fit`.

    References
    ----------
    Hall, "Correlation-based feature selection for discrete and numeric class machine learning",
    ICML, 2000.

    Examples
    --------
    The second column repeats the first, and the third says nothing about the class.

    >>> from relctx.selection import CFS
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]
    >>> CFS(locally_predictive=False).fit(X, ["no", "no", "yes", "yes"]).get_support().tolist()
    [True, False, False]
    """

    def __init__(self, *, locally_predictive: bool = True) -> None:
        self.locally_predictive = locally_predictive

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select features from the rows `X` and their classes `y`, and return the selector."""
        scorer = _Correlations(self._count(X, y, with_pairs=True))
        members = list(best_first(scorer))
        self.merit_ = scorer.merits_of_additions(tuple(members[1:]))[members[0]] if members else 0.0
        if self.locally_predictive:
            for j in np.argsort(-scorer.relevance, kind="stable"):
                relevance = scorer.relevance[j]
                if relevance == 0 or j in members:
                    continue
                if all(scorer.redundancy(i)[j] <= relevance for i in members):
                    members.append(int(j))
        self._keep(members)
        return self


class _Correlations:
    """Scores subsets by the merit of CFS.

    Correlations are rounded to single precision, as in Weka, so that ties are broken the same way.
    """

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        tables = (class_table(counts, j) for j in range(len(counts.sizes)))
        self.relevance = _single_precision([symmetrical_uncertainty(table) for table in tables])
        self.redundancy = cache(self._redundancy)

    def empty_merit(self) -> float:
        return 0.0

    def merits_of_additions(self, subset: Subset) -> list[float]:
        members = list(subset)
        rows = np.array([self.redundancy(i) for i in members]).reshape(-1, len(self.relevance))
        within = rows[:, members].sum()  # This counts each pair twice, and 1 for each member.
        relevance = self.relevance[members].sum() + self.relevance
        return list((relevance / np.sqrt(within + 1 + 2 * rows.sum(axis=0))).tolist())

    def _redundancy(self, i: int) -> Floats:
        """Return the correlation of feature `i` with each feature.

        A correlation of exactly 0 counts as 1, which keeps constant features out of a subset.
        """
        correlations = [1.0] * len(self.relevance)
        for j in range(len(correlations)):
            if j != i:
                table = spread_missing(self._counts.pair(i, j).sum(axis=2))
                correlations[j] = symmetrical_uncertainty(table) or 1.0
        return _single_precision(correlations)


def _single_precision(values: list[float]) -> Floats:
    return np.array(values, np.float32).astype(np.float64)
