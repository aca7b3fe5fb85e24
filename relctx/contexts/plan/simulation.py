"""Drawing the outcomes of a planned study, with a known effect."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from relctx.contexts.effects.inference.screening import Screened
from relctx.contexts.plan.layout import Layout
from relctx.contexts.plan.planting import Planting
from relctx.learning.arrays import Floats
from relctx.learning.partition import Partition
from relctx_studies.grouping.design import PARTICIPANT, QUERY, TOPIC

TASTE_SD = 0.25
"""The standard deviation of the feature's slope among participants."""
_ATTENUATION = (16 * np.sqrt(3) / (15 * np.pi)) ** 2
"""Averaging over intercepts of variance v divides log odds by about sqrt(1 + this * v)."""


@dataclass(frozen=True)
class Population:
    """How outcomes vary without the effect. Sizes are in log odds, for one participant and page."""

    sds: Mapping[str, float]
    """The standard deviation of the intercepts of each kind of unit."""
    levels: Floats
    """The values that the outcome can take, in order."""
    thresholds: Floats
    """The log odds that divide those values."""

    @classmethod
    def with_outcomes_like(cls, values: Floats, sds: Mapping[str, float]) -> Self:
        """A population in which each value is about as common as it is among `values`."""
        levels, counts = np.unique(values, return_counts=True)
        return cls(sds, levels, _stretch(sds) * logit(np.cumsum(counts)[:-1] / len(values)))

    def marginal(self, log_odds: float) -> float:
        """About what a difference for one participant and page comes to over all of them."""
        return log_odds / _stretch(self.sds)

    def mean_at(self, log_odds: float) -> float:
        """About the mean outcome over all units, in a group to which the effect adds `log_odds`."""
        shares_above = expit((log_odds - self.thresholds) / _stretch(self.sds))
        return float(self.levels[0] + np.diff(self.levels) @ shares_above)


def _stretch(sds: Mapping[str, float]) -> float:
    """How much larger log odds are for one participant and page than over all of them."""
    return float(np.sqrt(1 + _ATTENUATION * sum(sd**2 for sd in sds.values())))


@dataclass(frozen=True)
class Truth:
    """How the judgements come about."""

    population: Population
    planting: Planting
    difference: float
    topic_sd: float
    """The standard deviation of the difference among topics, where those are a sample."""

    def draw(
        self, layout: Layout, foreseen: Screened, feature: Floats, rng: np.random.Generator
    ) -> Floats:
        """Each judgement's outcome, given the score of its `feature` that matters.

        `foreseen` says how `effects` will treat the layout. A missing score adds nothing.
        """

        def effects_of(unit: str, sd: float) -> Floats:
            effects = layout.units[unit].spread(rng.normal(0, sd, layout.units[unit].size))
            return effects if unit in foreseen.units.sampled else _centred(effects, unit, foreseen)

        differences = np.full(len(feature), self.difference, np.float64)
        if (unit := varies_among(foreseen)) is not None:
            differences += effects_of(unit, self.topic_sd)
        planted = differences * self.planting.pattern(layout.term)[layout.groups]

        slopes = self.planting.shared_slope + effects_of(PARTICIPANT, TASTE_SD)
        log_odds = np.zeros(len(feature))
        if self.planting.in_slope:
            slopes += planted
        else:
            log_odds += planted
        log_odds += slopes * np.nan_to_num(feature)
        for unit, sd in self.population.sds.items():
            log_odds += effects_of(unit, sd)
        latent = log_odds + rng.logistic(size=len(log_odds))
        return self.population.levels[np.searchsorted(self.population.thresholds, latent)]


def varies_among(foreseen: Screened) -> str | None:
    """The unit among which the difference varies: the topics if sampled, or else the queries."""
    return next((unit for unit in (TOPIC, QUERY) if unit in foreseen.units.sampled), None)


def _centred(effects: Floats, unit: str, foreseen: Screened) -> Floats:
    """Keep the effects of a fixed unit from adding to the planted difference.

    A verdict about these topics alone counts their chance differences as real. So their effects
    average 0 in each group, unless the groups are compared within the topics.
    """
    judgements, kept = foreseen.judgements, effects[foreseen.rows]
    is_compared_within = judgements.strata.is_nested_in(judgements.units[unit])
    parts = Partition.whole(len(kept)) if is_compared_within else judgements.groups
    centred = effects.copy()
    centred[foreseen.rows] -= parts.spread(parts.sums(kept) / parts.counts)
    return centred
