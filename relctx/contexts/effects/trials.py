"""Simulating a planned study many times, and counting how often `effects` finds its effect."""

from dataclasses import dataclass, replace

import numpy as np

from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.effects.inference.screening import screen
from relctx.contexts.effects.inference.sign_flips import Flips
from relctx.contexts.effects.notes import worded
from relctx.contexts.effects.pilot import Pilot
from relctx.contexts.effects.questions import ASSOCIATION, QUESTIONS
from relctx.contexts.effects.simulation import (
    Design,
    Truth,
    draw_judgements,
    draw_log_odds,
    search_design,
    widely_varying,
)
from relctx.learning.arrays import Floats
from relctx.learning.partition import Partition
from relctx_extractors.catalogue import CATALOGUE

_RESAMPLES = 499


@dataclass(frozen=True)
class Description:
    """A study of two groups that has no pilot. Its features are synthetic and independent."""

    assigned_by: str
    judgements: int

    def draw(self, participants: int, rng: np.random.Generator) -> tuple[Design, Floats]:
        """A design and its scores, with as many features as the catalogue has."""
        design = search_design(participants, self.judgements, self.assigned_by, rng)
        scores = rng.normal(size=(design.pages.max() + 1, len(CATALOGUE)))
        return design, scores[design.pages]


@dataclass(frozen=True)
class Trials:
    """Some of the trials of one size of study."""

    source: Pilot | Description
    truth: Truth
    question: str
    participants: int
    seed: int
    numbers: range


@dataclass(frozen=True)
class Trial:
    judgements: int
    is_found: bool
    failure: str | None = None
    """Why the study could not be tested."""


def run_trials(trials: Trials) -> list[Trial]:
    """Draw and test each study. The planted feature is drawn anew each time."""
    results = []
    for number in trials.numbers:
        rng = np.random.default_rng([trials.seed, trials.participants, number])
        design, scores = trials.source.draw(trials.participants, rng)
        feature = np.zeros(len(scores))
        if scores.size:
            feature = scores[:, rng.choice(widely_varying(scores))]
        log_odds = draw_log_odds(design, feature, trials.truth, rng)
        judgements = draw_judgements(design, scores, log_odds, rng)
        try:
            is_found = p_values(judgements, trials.question, rng).min() <= ALPHA
            results.append(Trial(len(scores), bool(is_found)))
        except CannotTest as reason:
            results.append(Trial(len(scores), False, worded(reason.notes)))
    return results


def p_values(judgements: Judgements, question: str, rng: np.random.Generator) -> Floats:
    """Test one question as `effects` does, with fewer resamples."""
    if question == ASSOCIATION.name:
        judgements = replace(judgements, groups=Partition.whole(len(judgements.values)))
    names = [str(group + 1) for group in range(judgements.groups.size)]
    screened = screen(judgements, QUESTIONS[question].needs, names)
    test = QUESTIONS[question].test
    return test(screened.judgements, screened.units, Flips(_RESAMPLES, rng)).p_values
