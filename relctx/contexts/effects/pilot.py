"""A stored study as the model of a planned one: its design, its pages and its variances."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import logit, ndtri

from relctx.contexts.effects.inference.dependence import Dependence
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.null_model import fit_intercepts
from relctx.contexts.effects.simulation import Design, Truth
from relctx.learning.arrays import Floats, Integers
from relctx_studies.grouping.design import PAGE, PARTICIPANT, SESSION

_LARGEST_CORRELATION = 0.9
_ATTENUATION = (16 * np.sqrt(3) / (15 * np.pi)) ** 2
"""Averaging over intercepts of variance v divides log odds by about sqrt(1 + this * v)."""


@dataclass(frozen=True)
class Pilot:
    judgements: Judgements
    rows: list[Integers]
    """The judgements of each participant."""
    main_groups: Integers
    """The group of each participant, if each has only one. Otherwise all have 0."""

    @classmethod
    def of(cls, judgements: Judgements) -> Self:
        participants = judgements.units[PARTICIPANT]
        order = np.argsort(participants.labels, kind="stable")
        rows = np.split(order, np.cumsum(np.bincount(participants.labels))[:-1])
        groups = np.zeros(participants.size, np.int64)
        if participants.is_nested_in(judgements.groups):
            groups[participants.labels] = judgements.groups.labels
        return cls(judgements, rows, groups)

    def draw(self, participants: int, rng: np.random.Generator) -> tuple[Design, Floats]:
        """A design and its scores, in which each new participant does what one of the pilot's did.

        The pilot's participants are used equally often, and its groups keep their proportions.
        """
        places = np.empty(len(self.rows))
        for group in np.unique(self.main_groups):
            members = np.flatnonzero(self.main_groups == group)
            places[members] = (rng.permutation(len(members)) + 0.5) / len(members)
        chosen = np.resize(np.argsort(places, kind="stable"), participants)
        rows = np.concatenate([self.rows[own] for own in chosen])
        people = np.repeat(np.arange(participants), [len(self.rows[own]) for own in chosen])

        units = self.judgements.units
        sessions = units.get(SESSION, units[PARTICIPANT])
        own_sessions = np.unique(
            people * sessions.size + sessions.labels[rows], return_inverse=True
        )
        groups = self.judgements.groups.labels[rows]
        design = Design(people, own_sessions[1], units[PAGE].labels[rows], groups)
        scores = self.judgements.scores.take(rows)
        columns = [scores.column(feature) for feature in range(len(scores))]
        return design, np.nan_to_num(columns).reshape(len(scores), len(rows)).T

    def truth(self) -> Truth:
        """The pilot's rate and variances, in log odds for one participant and one page.

        `Dependence` gives marginal variances, which are smaller. They are converted through the
        correlation of a normal variable behind the judgements.
        """
        judgements = self.judgements
        model = fit_intercepts(judgements.outcomes, judgements.groups)
        marginal = Dependence.estimate(model.residuals, model.weights, judgements.units).variances
        rate = float(judgements.outcomes.mean())
        density = np.exp(-(ndtri(rate) ** 2) / 2) / np.sqrt(2 * np.pi)
        own_variance = (density / (rate * (1 - rate))) ** 2
        correlations = {
            name: np.sin(min(variance / own_variance, np.pi / 2))
            for name, variance in marginal.items()
        }
        total = sum(correlations.values())
        excess = max(1, total / _LARGEST_CORRELATION)
        scale = own_variance / (excess - total)
        sds = {name: float(np.sqrt(scale * own)) for name, own in correlations.items()}
        return replace(
            Truth(),
            intercept=float(logit(rate) * np.sqrt(1 + _ATTENUATION * scale * total)),
            participant_sd=sds.get(PARTICIPANT, 0.0),
            session_sd=sds.get(SESSION, 0.0),
            page_sd=sds.get(PAGE, 0.0),
        )
