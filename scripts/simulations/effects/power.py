"""How often `effects` finds a planted effect, with all features searched."""

import sys
from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.questions import PREFERENCE, RATE
from relctx.contexts.effects.simulation import (
    Truth,
    draw_judgements,
    draw_log_odds,
    search_design,
    widely_varying,
)
from relctx.contexts.effects.trials import p_values
from scripts.simulations.effects.studies import (
    JUDGEMENTS,
    OUTCOMES,
    PARTICIPANTS,
    Pages,
    argument_parser,
    run_all,
)
from scripts.timing import verdict


@dataclass(frozen=True)
class Planted:
    question: str
    assigned_by: str
    groups: int
    truth: Truth
    target: float

    def draw(
        self, pages: Pages, rng: np.random.Generator, outcome: str = "binary"
    ) -> tuple[Judgements, int]:
        """A study, and the column of the feature that matters in it."""
        design = search_design(PARTICIPANTS, JUDGEMENTS, self.assigned_by, rng, groups=self.groups)
        scores = pages.at_random(design, rng)
        feature = int(rng.choice(widely_varying(scores)))
        log_odds = draw_log_odds(design, scores[:, feature], self.truth, rng)
        return draw_judgements(design, scores, log_odds, rng, OUTCOMES[outcome]), feature


PLANTED = {
    "slopes by session": Planted(PREFERENCE, "session", 2, Truth(slope_difference=1), 0.90),
    "slopes by participant": Planted(PREFERENCE, "participant", 2, Truth(slope_difference=1), 0.85),
    "slopes by three stages": Planted(PREFERENCE, "stage", 3, Truth(slope_difference=1), 0.75),
    "rates by session": Planted(RATE, "session", 2, Truth(rate_difference=0.6), 0.85),
}


def trial_generator(name: str, seed: int, number: int) -> np.random.Generator:
    return np.random.default_rng([seed, list(PLANTED).index(name), number])


def power(task: tuple[Pages, str, str, int, int]) -> tuple[float, float]:
    """The share of the trials that find an effect, and the share that name the planted feature."""
    pages, name, outcome, seed, trials = task
    planted, found, named = PLANTED[name], 0, 0
    for number in range(trials):
        rng = trial_generator(name, seed, number)
        judgements, feature = planted.draw(pages, rng, outcome)
        is_significant = p_values(judgements, planted.question, rng) <= 0.05
        found += bool(is_significant.any())
        named += planted.question == PREFERENCE and bool(is_significant[feature])
    return found / trials, named / trials


def main() -> bool:
    arguments = argument_parser(__doc__, trials=400).parse_args()
    pages = Pages.read(arguments.db)
    cases = [(name, outcome) for outcome in OUTCOMES for name in PLANTED]
    tasks = [(pages, name, outcome, arguments.seed, arguments.trials) for name, outcome in cases]
    is_met = True
    for (name, outcome), (found, named) in zip(
        cases, run_all(power, tasks, arguments.jobs), strict=True
    ):
        line = f"{name}, {outcome}: found in {found:.1%} of {arguments.trials} trials"
        if PLANTED[name].question == PREFERENCE:
            line += f", with the planted feature named in {named:.1%}"
        print(line)
        if outcome == "binary":
            is_met &= verdict(found >= PLANTED[name].target, f"{PLANTED[name].target:.0%}")
    return is_met


if __name__ == "__main__":
    sys.exit(not main())
