"""Simulating a planned study many times, and counting how often `effects` finds its effect."""

from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.effects.inference.screening import Screened, screen
from relctx.contexts.effects.inference.sign_flips import Flips
from relctx.contexts.effects.inference.sizes import Sizes
from relctx.contexts.effects.notes import statement
from relctx.contexts.effects.questions import QUESTIONS
from relctx.contexts.effects.size_rows import contrast_rows
from relctx.contexts.effects.term import Term
from relctx.contexts.plan.description import Description
from relctx.contexts.plan.layout import Layout
from relctx.contexts.plan.pilot import Pilot
from relctx.contexts.plan.planting import PLANTINGS, Comparison
from relctx.contexts.plan.simulation import Truth

_RESAMPLES = 499


@dataclass(frozen=True)
class Trial:
    judgements: int
    is_found: bool
    failure: str | None = None
    """Why the study could not be tested."""


@dataclass(frozen=True)
class Plan:
    """A planned study of one size, with the effect that it is to find."""

    source: Pilot | Description
    question: str
    difference: float
    topic_sd: float
    participants: int
    seed: int

    def foreseen(self) -> Screened | None:
        """How `effects` treats the study of the first trial, or None if it cannot test it."""
        try:
            return self._foresee(self.source.draw(self.participants, self._rng(0)))
        except CannotTest:
            return None

    def trial(self, number: int) -> Trial:
        """Draw a study, and test it as `effects` does, with fewer resamples."""
        rng = self._rng(number)
        layout = self.source.draw(self.participants, rng)
        try:
            return Trial(layout.size, self._is_found(layout, rng))
        except CannotTest as reason:
            return Trial(layout.size, False, " ".join(map(statement, reason.notes)))

    def _rng(self, number: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.participants, number])

    def _foresee(self, layout: Layout) -> Screened:
        """Screen a study whose outcomes all differ, so that only its layout decides."""
        judgements = layout.judged(np.arange(len(layout.groups), dtype=np.float64))
        return screen(judgements, QUESTIONS[self.question].needs, layout.group_names)

    def _is_found(self, layout: Layout, rng: np.random.Generator) -> bool:
        question, planting = QUESTIONS[self.question], PLANTINGS[self.question]
        feature, scores = 0, np.zeros(len(layout.groups))
        if len(layout.scores):
            feature = int(rng.choice(self.source.usable_features))
            scores = layout.scores.column(feature)
        truth = Truth(self.source.population, planting, self.difference, self.topic_sd)
        values = truth.draw(layout, self._foresee(layout), scores, rng)

        screened = screen(layout.judged(values), question.needs, layout.group_names)
        layout.term.require_groups(screened.names)
        evidence = question.test(screened.judgements, screened.units, Flips(_RESAMPLES, rng))
        if layout.term.reference is None:
            return bool(evidence.p_values.min() <= ALPHA)
        # A contrast's p-value is never smaller than that of the test which it follows up.
        if evidence.p_values[feature if planting.in_slope else 0] > ALPHA:
            return False
        return _beats_reference(screened, layout.term, feature if planting.in_slope else None)


def run_trials(task: tuple[Plan, range]) -> list[Trial]:
    """Run the trials of a plan that have these numbers."""
    plan, numbers = task
    return list(map(plan.trial, numbers))


def _beats_reference(screened: Screened, term: Term, feature: int | None) -> bool:
    """Whether the planted group differs from the reference, in its mean or in a feature's slope."""
    judgements, names = screened.judgements, screened.names
    pairs = term.pairs(names, judgements.links)
    sizes = Sizes(judgements, screened.units)
    if feature is None:
        estimates = sizes.means(judgements.values, for_differences=True)
    else:
        estimates = sizes.slopes(judgements.scores.column(feature))
    sides = ([names[at] for at in side] for side in pairs)
    rows = contrast_rows(estimates.combined(pairs, [1, -1]), "", *sides)
    planted = Comparison.of(term).raised
    return any(row["group"] == planted and row["p_value"] <= ALPHA for row in rows)
