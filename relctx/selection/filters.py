"""Ranking features one by one, by what they say of the class."""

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
    """In bits, of a contingency table."""
    gain = _entropy(table.sum(axis=1)) + _entropy(table.sum(axis=0)) - _entropy(table)
    return gain if gain > _ROUNDING else 0.0


def gain_ratio(table: Floats) -> float:
    return (gain := information_gain(table)) and gain / _entropy(table.sum(axis=1))


def symmetrical_uncertainty(table: Floats) -> float:
    margins = _entropy(table.sum(axis=1)) + _entropy(table.sum(axis=0))
    return (gain := information_gain(table)) and 2 * gain / margins


_MEASURES: dict[str, Callable[[Floats], float]] = {
    measure.__name__: measure for measure in (information_gain, gain_ratio, symmetrical_uncertainty)
}


class FilterSelector(Selector):
    """Keep the features with the highest `scores_`. Ties go to the earlier column.

    Parameters
    ----------
    measure
        "information_gain", "gain_ratio" or "symmetrical_uncertainty".
    k
        How many to keep. By default, all that score above 0.
    """

    def __init__(self, *, measure: str = "information_gain", k: int | None = None) -> None:
        self.measure = measure
        self.k = k

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_choice("measure", self.measure, list(_MEASURES))
        require_count("k", 1 if self.k is None else self.k, 1)
        counts = self._count(X, y, with_pairs=False)
        tables = (class_table(counts, j) for j in range(len(counts.sizes)))
        self.scores_ = np.array(list(map(_MEASURES[self.measure], tables)))
        ranked = np.argsort(-self.scores_.round(12), kind="stable")
        self._keep(ranked[: np.count_nonzero(self.scores_) if self.k is None else self.k])
        return self


def class_table(counts: Counts, j: int) -> Floats:
    return spread_missing(np.pad(counts.single(j), ((0, 0), (1, 0))))


def spread_missing(table: Table) -> Floats:
    """A table whose first row and column count missing values, with those shared out."""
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
