"""A stored study as the model of a planned one: its units, its pages and its variances."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.scores import Scores
from relctx.contexts.effects.term import Term
from relctx.contexts.plan.layout import Layout
from relctx.contexts.plan.simulation import Population
from relctx.contexts.plan.variances import standard_deviations
from relctx.learning.arrays import Integers
from relctx.learning.partition import Partition
from relctx_studies.grouping.design import PARTICIPANT


@dataclass(frozen=True)
class Pilot:
    layout: Layout
    population: Population
    rows: list[Integers]
    """The judgements of each participant."""
    main_groups: Integers
    """The group of each participant, if each has only one. Otherwise all have 0."""
    personal: frozenset[str]
    """The kinds of unit that no two participants share, such as sessions."""
    usable_features: Integers
    """The features in which an effect may be planted."""

    @classmethod
    def of(cls, judgements: Judgements, term: Term) -> Self:
        """`term` has just the groups of the judgements."""
        units, groups = judgements.units, judgements.groups
        participants = units[PARTICIPANT]
        order = np.argsort(participants.labels, kind="stable")
        is_between = participants.is_nested_in(groups)
        return cls(
            Layout(
                term, groups.labels, units, judgements.fixed, judgements.scores, judgements.counts
            ),
            Population.with_outcomes_like(judgements.values, standard_deviations(judgements)),
            np.split(order, np.cumsum(participants.counts)[:-1]),
            participants.owners(groups) if is_between else np.zeros(participants.size, np.int64),
            frozenset(name for name, unit in units.items() if unit.is_nested_in(participants)),
            _widely_varying(judgements.scores),
        )

    @property
    def term(self) -> Term:
        return self.layout.term

    @property
    def fixed(self) -> frozenset[str]:
        """The units of `--fixed`."""
        return self.layout.fixed

    @property
    def judgements(self) -> float:
        """Those of an average participant."""
        return len(self.layout.groups) / len(self.rows)

    def draw(self, participants: int, rng: np.random.Generator) -> Layout:
        """A study in which each new participant does what one of the pilot's did.

        The pilot's participants are used equally often, and its groups keep their proportions. Its
        topics, pages and other units recur, except that personal ones are new for each participant.
        """
        places = np.empty(len(self.rows))
        for group in np.unique(self.main_groups):
            members = np.flatnonzero(self.main_groups == group)
            places[members] = (rng.permutation(len(members)) + rng.random()) / len(members)
        chosen = [self.rows[at] for at in np.resize(np.argsort(places), participants)]
        rows = np.concatenate(chosen)
        people = Partition(np.repeat(np.arange(participants), list(map(len, chosen))))

        pilot = self.layout
        units = {
            name: people.crossed(unit.take(rows)) if name in self.personal else unit.take(rows)
            for name, unit in pilot.units.items()
        }
        counts = None if pilot.counts is None else pilot.counts[rows]
        scores = pilot.scores.take(rows)
        return Layout(pilot.term, pilot.groups[rows], units, pilot.fixed, scores, counts)


def _widely_varying(scores: Scores) -> Integers:
    """The features of which no one value covers half of the judgements, or else all features.

    Missing counts as a value. A feature that few pages have carries less evidence.
    """
    columns = (scores.column(feature) for feature in range(len(scores)))
    is_wide = [2 * np.unique(each, return_counts=True)[1].max() < len(each) for each in columns]
    return np.flatnonzero(is_wide) if any(is_wide) else np.arange(len(scores))
