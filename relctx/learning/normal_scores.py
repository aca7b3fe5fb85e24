"""Putting features on one scale, on which outliers and skew do no harm."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from relctx.learning.arrays import Flags, Floats, Integers

LEAST_VARYING_PAGES = 10


def normal_scores(values: Floats) -> Floats:
    """The normal quantiles of the midranks, with mean 0 and SD 1. A missing value scores 0."""
    is_known = ~np.isnan(values)
    _, positions, counts = np.unique(values[is_known], return_inverse=True, return_counts=True)
    scores = np.zeros(len(values))
    scores[is_known] = _scores_of_distinct(counts)[positions]
    return scores


def varies_enough(values: Floats, pages: Integers) -> bool:
    """Whether at least `LEAST_VARYING_PAGES` pages have another value than the commonest."""
    is_known = ~np.isnan(values)
    if not is_known.any():
        return False
    distinct, counts = np.unique(values[is_known], return_counts=True)
    differs = is_known & (values != distinct[counts.argmax()])
    return bool(np.count_nonzero(np.bincount(pages[differs])) >= LEAST_VARYING_PAGES)


@dataclass(frozen=True)
class ScoreColumn:
    """The normal scores of a numeric feature, or of whether a nominal one has some label."""

    feature: int
    label: float | None
    values: Floats
    """The distinct training values, in order."""
    scores: Floats

    def __call__(self, table: Floats) -> Floats:
        """Score new rows. A value between two training values gets a score between theirs."""
        values = table[:, self.feature]
        known = values if self.label is None else values == self.label
        return np.where(np.isnan(values), 0, np.interp(known, self.values, self.scores))


@dataclass(frozen=True)
class NormalScorer:
    """Turns a table into normal scores, as learned from some training rows."""

    columns: list[ScoreColumn]

    @classmethod
    def learn(cls, table: Floats, is_nominal: Flags) -> Self:
        """A column is kept if it varies on 10 rows, or on a twentieth of a small table's rows."""
        least = min(LEAST_VARYING_PAGES, max(1, len(table) // 20))
        columns: list[ScoreColumn] = []
        for feature, values in enumerate(table.T):
            distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
            candidates: list[tuple[float | None, Floats, Integers]] = [(None, distinct, counts)]
            if is_nominal[feature] and len(distinct) > 2:
                candidates = [
                    (label, np.array([0.0, 1.0]), np.array([counts.sum() - count, count]))
                    for label, count in zip(distinct, counts, strict=True)
                ]
            columns += (
                ScoreColumn(feature, label, own_values, _scores_of_distinct(own_counts))
                for label, own_values, own_counts in candidates
                if own_counts.sum() - own_counts.max(initial=0) >= least
            )
        return cls(columns)

    @property
    def features(self) -> Integers:
        """The feature that each column of scores comes from."""
        return np.array([column.feature for column in self.columns], np.int64)

    def __call__(self, table: Floats) -> Floats:
        scores = np.empty((len(table), len(self.columns)))
        for position, column in enumerate(self.columns):
            scores[:, position] = column(table)
        return scores


def _scores_of_distinct(counts: Integers) -> Floats:
    """The score of each distinct value, in order, given how often each occurs."""
    shares = counts / counts.sum()
    quantiles = ndtri(np.cumsum(shares) - shares / 2)
    deviations = quantiles - shares @ quantiles
    return np.asarray(deviations / np.sqrt(shares @ deviations**2))
