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
    """A best-first search for features that go with the class and not with each other. `merit_` is

    sum_j SU(j, class) / sqrt(k + 2 * sum_{i < j} SU(i, j)).

    Parameters
    ----------
    locally_predictive
        Afterwards, also add each feature that goes with no member more than with the class.
    """

    def __init__(self, *, locally_predictive: bool = True) -> None:
        self.locally_predictive = locally_predictive

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        scorer = _Correlations(self._count(X, y, with_pairs=True))
        members = list(best_first(scorer))
        self.merit_ = scorer.merits_of_additions(tuple(members[1:]))[members[0]] if members else 0.0
        for j in np.argsort(-scorer.relevance, kind="stable") if self.locally_predictive else ():
            relevance = scorer.relevance[j]
            if (
                relevance
                and j not in members
                and all(scorer.shared(i)[j] <= relevance for i in members)
            ):
                members.append(int(j))
        self._keep(members)
        return self


class _Correlations:
    """Weka holds them in single precision, which settles its ties."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        features = range(len(counts.sizes))
        self.relevance = _single(
            [symmetrical_uncertainty(class_table(counts, j)) for j in features]
        )
        self.shared = cache(self._shared)

    def empty_merit(self) -> float:
        return 0.0

    def merits_of_additions(self, subset: Subset) -> list[float]:
        members = list(subset)
        rows = np.array([self.shared(i) for i in members]).reshape(
            len(members), len(self.relevance)
        )
        within = rows[:, members].sum()  # It counts each pair twice, and 1 for each member.
        merits = (self.relevance[members].sum() + self.relevance) / np.sqrt(
            within + 1 + 2 * rows.sum(axis=0)
        )
        return list(merits.tolist())

    def _shared(self, i: int) -> Floats:
        """Features that share nothing count as redundant, which keeps constant ones out."""
        tables = (
            None if j == i else self._counts.pair(i, j).sum(axis=2)
            for j in range(len(self.relevance))
        )
        return _single(
            [
                1 if table is None else symmetrical_uncertainty(spread_missing(table)) or 1
                for table in tables
            ]
        )


def _single(values: list[float]) -> Floats:
    return np.array(values, np.float32).astype(np.float64)
