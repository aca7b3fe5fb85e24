"""`effects` beside other methods: the power of lme4 and `impact`, and R's marginal slopes.

lme4 and `impact` get the first draws of the power simulation. lme4 fits only the planted feature,
against Bonferroni's threshold for all the features. So its figure is the chance that a full search
names that feature.
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import relctx
from scripts.simulations.effects.designs import Rng, Truth, thesis_design
from scripts.simulations.effects.outside import run_r
from scripts.simulations.effects.pages import RealPages
from scripts.simulations.effects.planted_studies import FOUND, PLANTED_STUDIES, significant
from scripts.simulations.effects.studies import CONTEXT, Draw, Study, on_synthetic_pages
from scripts.simulations.effects.trials import (
    ALPHA,
    Batch,
    Simulator,
    Trial,
    argument_parser,
    simulator,
)
from scripts.timing import verdict

_QUESTIONS = {
    "slopes_by_session": "preference",
    "slopes_by_participant": "preference",
    "slopes_by_stage": "preference",
    "rates_by_session": "rate",
}


def _for_r(trial: Trial, pages: RealPages | None) -> pd.DataFrame:
    """A trial's judgements, with the normal scores of the feature that matters."""
    grades = trial.judgements[trial.study.outcome]
    return trial.draw.design.assign(grade=grades, x0=trial.draw.normal_scores(pages))


@contextmanager
def _imported(batch: Batch, number: int) -> Iterator[Path]:
    """A warehouse whose only study is one trial of `batch`."""
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch, "trial.duckdb")
        replace(batch, numbers=range(number, number + 1)).imported(db)
        yield db


def lme4_power(simulate: Simulator, count: int) -> bool:
    for name, question in _QUESTIONS.items():
        trials = simulate.batch(name, PLANTED_STUDIES[name].study, range(count)).analysed()
        fits = run_r(question, [_for_r(trial, simulate.pages) for trial in trials])
        tests = [trial.tables["slopes"]["feature"].nunique() for trial in trials]
        theirs = (fits["p_value"] * (tests if question == "preference" else 1) <= ALPHA).sum()
        ours = sum(significant(question, trial)[FOUND] for trial in trials)
        print(f"{name}: lme4 finds {theirs} of {count}, and effects {ours}", flush=True)
    return True


def impact_power(simulate: Simulator, count: int) -> bool:
    count = max(1, count // 2)
    for name in _QUESTIONS:
        batch, found = simulate.batch(name, PLANTED_STUDIES[name].study, range(count)), 0
        for number in batch.numbers:
            with _imported(batch, number) as db:
                impact = relctx.context_impact(CONTEXT, db=db, permutations=19, jobs=simulate.jobs)
                found += impact["significant"].sum()
        print(f"{name}: impact finds {found} of {count}", flush=True)
    return True


def _without_topics(_: RealPages | None, rng: Rng) -> Draw:
    """With few topics `effects` would compare within them, which R's plain regression does not."""
    design = thesis_design("session", rng).drop(columns="topic")
    return on_synthetic_pages(design, Truth(slope_difference=1), rng)


def marginal_slopes(simulate: Simulator, count: int) -> bool:
    is_met = True
    for outcome in ("relevant", "grade"):
        study = Study(_without_topics, outcome=outcome)
        trials = simulate.batch("slopes", study, range(count)).analysed()
        ours = pd.concat(
            [trial.rows("slopes", context=CONTEXT, group="a", feature="x0") for trial in trials],
            ignore_index=True,
        )
        theirs = run_r("slope", [_for_r(trial, None) for trial in trials])
        gaps = np.abs(ours["slope"].to_numpy(float) - theirs["slope"].to_numpy())
        print(f"{outcome}: the mean gap from R is {gaps.mean():.1g}, the largest {gaps.max():.1g}")
        if outcome == "relevant":
            is_met = verdict(gaps.max() < 1e-5, "the slopes of glm")
            ratios = ours["std_error"] / theirs["error"]
            print(f"Errors are {ratios.min():.2f} to {ratios.max():.2f} times those of sandwich")
    return is_met


COMPARISONS = {
    "lme4": lme4_power,
    "impact": impact_power,
    "slopes": marginal_slopes,
}


def main() -> bool:
    arguments = argument_parser(__doc__, COMPARISONS, trials=40).parse_args()
    with simulator(arguments) as simulate:
        results = [COMPARISONS[name](simulate, arguments.trials) for name in arguments.only]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
