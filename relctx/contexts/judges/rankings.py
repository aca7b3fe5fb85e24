"""Kendall's tau between the systems' ranking under a judge and under the reference.

Tau grows with the number of topics, since each ranking becomes less noisy. So its target is the tau
that as many other topics would give on average, of which the observed tau is an unbiased estimate.
Resampled topics give lower values than that, so the bootstrap supplies only the standard error.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from relctx.contexts.effects.inference.estimate import Estimate
from relctx.contexts.effects.inference.note import CannotTest
from relctx.learning.arrays import Floats

TAU = "tau"
LEAST_SYSTEMS = 3
_RESAMPLES = 1_000
_DECIMALS = 12
"""Means that agree to so many decimals are tied. They differ only by the order of their sums."""


@dataclass(frozen=True)
class Taus:
    """Tau on some topics, and on each resample of them."""

    observed: float
    resampled: Floats
    topics: int

    @classmethod
    def of(cls, reference: Floats, judge: Floats, seed: int) -> Self:
        """Both tables have a row for each system and a column for each topic.

        The resamples depend only on the seed and the number of topics, so judges are paired.
        """
        systems, topics = reference.shape
        if systems < LEAST_SYSTEMS:
            raise CannotTest("few_systems", least=LEAST_SYSTEMS)
        counts = np.random.default_rng(seed).multinomial(topics, [1 / topics] * topics, _RESAMPLES)
        weights = np.vstack([np.ones(topics), counts]).T / topics
        first, second = ((scores @ weights).round(_DECIMALS) for scores in (reference, judge))
        for side, means in (("judge", second), ("reference", first)):
            if np.ptp(means[:, 0]) == 0:
                raise CannotTest("tied_systems", side=side)
        taus = _tau_b(first, second)
        return cls(float(taus[0]), taus[1:], topics)

    def minus(self, other: Self) -> Self:
        """The difference from another judge's tau on the same topics."""
        difference = self.resampled - other.resampled
        return type(self)(self.observed - other.observed, difference, self.topics)

    def estimate(self) -> Estimate:
        error = self.resampled.std(ddof=1) * np.sqrt(self.topics / (self.topics - 1))
        columns = self.observed, round(error, _DECIMALS), self.topics - 1.0
        return Estimate(*(np.array([value]) for value in columns))


def _tau_b(first: Floats, second: Floats) -> Floats:
    """Kendall's tau-b of each column of two tables, or 0 where one is constant.

    scipy's function takes one column at a time, which is far too slow for a bootstrap.
    """
    agreement, untied_first, untied_second = np.zeros((3, first.shape[1]))
    for system in range(len(first) - 1):
        by_first, by_second = (
            np.sign(each[system] - each[system + 1 :]) for each in (first, second)
        )
        agreement += np.einsum("ij,ij->j", by_first, by_second)
        untied_first += np.einsum("ij,ij->j", by_first, by_first)
        untied_second += np.einsum("ij,ij->j", by_second, by_second)
    return np.asarray(agreement / np.sqrt(untied_first * untied_second).clip(min=1))
