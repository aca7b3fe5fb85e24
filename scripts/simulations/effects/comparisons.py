"""`effects` beside other methods: the power of lme4, `impact` and `plan`, and R's marginal slopes.

lme4 fits only the planted feature, against Bonferroni's threshold for all the features. So its
figure is the chance that a full search names that feature.
"""

import logging
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

import relctx
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.questions import PREFERENCE
from relctx.contexts.effects.inference.sizes import Sizes
from relctx.contexts.effects.simulation import Truth
from relctx.contexts.effects.trials import p_values
from scripts.simulations.effects.outside import as_table, run_r
from scripts.simulations.effects.power import PLANTED, trial_generator
from scripts.simulations.effects.studies import (
    JUDGEMENTS,
    OUTCOMES,
    PARTICIPANTS,
    Pages,
    argument_parser,
)
from scripts.timing import verdict

_PLAN_TRIALS = 300


def studies(
    pages: Pages, name: str, trials: int, outcome: str = "binary"
) -> Iterator[tuple[Judgements, int]]:
    """The first studies of the power simulation."""
    for number in range(trials):
        yield PLANTED[name].draw(pages, trial_generator(name, 1, number), outcome)


def only(judgements: Judgements, feature: int) -> pd.DataFrame:
    return as_table(replace(judgements, scores=judgements.scores[:, [feature]]))


def store(judgements: Judgements, folder: Path) -> Path:
    """Import a simulated study into a new warehouse, with its scores as features of pages."""
    table, db = as_table(judgements), folder / "db"
    table.filter(regex="^(x|page)").drop_duplicates("page").to_csv(
        folder / "pages.csv", index=False
    )
    table.filter(regex="^[^x]").to_csv(folder / "study.csv", index=False)
    relctx.import_judgements(folder / "study.csv", db=db, page_features=folder / "pages.csv")
    return db


def lme4_power(pages: Pages, trials: int) -> bool:
    for name, planted in PLANTED.items():
        drawn = list(studies(pages, name, trials))
        fits = run_r(planted.question, [only(*study) for study in drawn])
        tests = [own.scores.shape[1] if planted.question == PREFERENCE else 1 for own, _ in drawn]
        print(f"lme4, {name}: {(fits['p_value'] * tests <= 0.05).sum()} of {trials}", flush=True)
    return True


def impact_power(pages: Pages, trials: int) -> bool:
    for name in PLANTED:
        found = 0
        for judgements, _ in studies(pages, name, trials // 2):
            with tempfile.TemporaryDirectory() as scratch:
                db = store(judgements, Path(scratch))
                impact = relctx.context_impact("group", db=db, permutations=19, jobs=1)
                found += impact["significant"].sum()
        print(f"impact, {name}: {found} of {trials // 2}", flush=True)
    return True


def marginal_slopes(pages: Pages, trials: int) -> bool:
    is_met = True
    for outcome in OUTCOMES:
        drawn = list(studies(pages, "slopes by session", trials, outcome))
        ours = [Sizes(own).slopes(own.scores[:, feature]).each() for own, feature in drawn]
        theirs = run_r("slope", [only(*study) for study in drawn])
        gaps = np.abs([own.values[0] for own in ours] - theirs["slope"])
        ratios = [own.errors[0] for own in ours] / theirs["error"]
        print(f"{outcome}: the mean gap from R is {gaps.mean():.1g}, the largest {gaps.max():.1g}")
        if outcome == "binary":
            print(f"Errors are {ratios.min():.2f} to {ratios.max():.2f} times those of sandwich")
            is_met = verdict(gaps.max() < 1e-5, "the slopes of glm")
    return is_met


def plan_agreement(pages: Pages, trials: int) -> bool:
    """Compare at the validation's difference, and at one where the power is far from 100%."""
    is_met, rng = True, np.random.default_rng(1)
    for difference in (1.0, 0.6):
        planted = replace(
            PLANTED["slopes by participant"], truth=Truth(slope_difference=difference)
        )
        drawn = (planted.draw(pages, rng)[0] for _ in range(_PLAN_TRIALS))
        found = sum(p_values(own, PREFERENCE, rng).min() <= 0.05 for own in drawn)
        print(f"Difference {difference}: the validation finds {found / _PLAN_TRIALS:.0%}")
        with tempfile.TemporaryDirectory() as scratch:
            db = store(planted.draw(pages, rng)[0], Path(scratch))
            plan_of = partial(
                relctx.plan_study, PARTICIPANTS, difference=difference, trials=_PLAN_TRIALS, jobs=1
            )
            plans = {
                "a pilot": plan_of(by="group", db=db),
                "a description": plan_of(judgements=JUDGEMENTS),
            }
        for source, plan in plans.items():
            hits = round(plan["power"][0] * _PLAN_TRIALS)
            p_value = fisher_exact([[own, _PLAN_TRIALS - own] for own in (found, hits)]).pvalue
            print(
                f"  plan from {source}: {plan['power'][0]:.0%} (Fisher's p = {p_value:.2g})",
                flush=True,
            )
            is_met &= p_value > 0.05 / 4
    return verdict(is_met, "plan agrees within simulation error")


COMPARISONS = {
    "lme4": lme4_power,
    "impact": impact_power,
    "slopes": marginal_slopes,
    "plan": plan_agreement,
}


def main() -> bool:
    parser = argument_parser(__doc__, trials=40)
    parser.add_argument("--only", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    arguments = parser.parse_args()
    logging.disable()
    pages = Pages.read(arguments.db)
    results = [COMPARISONS[name](pages, arguments.trials) for name in arguments.only]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
