"""How often `effects` finds an effect that does not exist, in each null study.

Each study is tested with one feature and with all, and with a binary and a graded outcome. A case
with over 7% false alarms is run again with five times as many fresh trials.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.null_model import CannotTest
from relctx.contexts.effects.inference.questions import ASSOCIATION, PREFERENCE, RATE
from relctx.contexts.effects.simulation import draw_judgements, draw_log_odds
from relctx.contexts.effects.trials import p_values
from scripts.simulations.effects.null_studies import NULL_STUDIES, NullStudy
from scripts.simulations.effects.studies import (
    OUTCOMES,
    Pages,
    argument_parser,
    run_all,
)
from scripts.timing import verdict

Case = tuple[str, str, str]
"""A question, an outcome, and whether one feature or all are searched."""

CASES: list[Case] = [
    (question, outcome, features)
    for question in (ASSOCIATION, RATE, PREFERENCE)
    for outcome in OUTCOMES
    for features in (["none"] if question == RATE else ["one", "all"])
]
_TRIALS_PER_TASK = 50


def draw(study: NullStudy, case: Case, rng: np.random.Generator) -> Judgements:
    """Judgements for which the case's question has the answer no, while other effects exist."""
    question, outcome, features = case
    truth = replace(study.truth, slope=0.6)
    if question == PREFERENCE:
        truth = replace(truth, rate_difference=1.0)
    elif question == ASSOCIATION or study.rates_follow_feature:
        truth = replace(truth, slope=0)
    feature = study.scores[:, study.feature]
    extra = study.extra_log_odds
    if (
        question == ASSOCIATION and study.strata
    ):  # The strata keep their rates, but lose their slopes.
        extra = np.where(study.strata.labels == 1, 0.5, -0.5)
    log_odds = draw_log_odds(study.design, feature, truth, rng) + extra
    scores = study.scores if features == "all" else feature[:, None]
    judgements = draw_judgements(study.design, scores, log_odds, rng, OUTCOMES[outcome])
    units = judgements.units | study.clusters
    return replace(judgements, strata=study.strata or judgements.strata, units=units)


def trials(
    task: tuple[Pages, str, list[Case], int, range],
) -> list[tuple[str, str, str, str, float]]:
    """The p-value of each trial and case. It is NaN if the study could not be tested."""
    pages, name, cases, seed, numbers = task
    rows = []
    for number in numbers:
        rng = np.random.default_rng([seed, list(NULL_STUDIES).index(name), number])
        study = NULL_STUDIES[name](pages, rng)
        for case in cases:
            try:
                p_value = p_values(draw(study, case, rng), case[0], rng).min()
            except CannotTest:
                p_value = np.nan
            rows.append((name, *case, p_value))
    return rows


def _batches(start: int, stop: int) -> Iterator[range]:
    for first in range(start, stop, _TRIALS_PER_TASK):
        yield range(first, min(stop, first + _TRIALS_PER_TASK))


def main() -> bool:
    parser = argument_parser(__doc__, trials=400)
    parser.add_argument("--only", nargs="+", choices=NULL_STUDIES, default=list(NULL_STUDIES))
    arguments = parser.parse_args()
    pages, count = Pages.read(arguments.db), arguments.trials
    keys = ["study", "question", "outcome", "features"]

    def alarms(wanted: list[tuple[str, list[Case]]], start: int, stop: int) -> pd.DataFrame:
        tasks = [
            (pages, name, cases, arguments.seed, numbers)
            for name, cases in wanted
            for numbers in _batches(start, stop)
        ]
        found = [row for rows in run_all(trials, tasks, arguments.jobs) for row in rows]
        rows = pd.DataFrame(found, columns=[*keys, "p"])
        print(f"Tests that could not be made: {rows['p'].isna().sum()} of {len(rows)}")
        return rows.dropna().assign(percent=100.0 * (rows["p"] <= 0.05))

    rows = alarms([(name, CASES) for name in arguments.only], 0, count)
    table = rows.pivot_table("percent", keys[0], keys[1:], sort=False)
    print(table.round(1).to_string())
    pooled = rows.groupby(["question", "outcome"])["percent"].mean()
    print(pooled.round(2).to_string())
    is_met = verdict(pooled.max() <= 5.5, "at most 5.5% for each question, pooled")

    each = rows.groupby(keys)["percent"].mean()
    if doubtful := [(name, [tuple(case)]) for name, *case in each[each > 7].index]:
        again = alarms(doubtful, count, 6 * count).groupby(keys)["percent"].mean()
        print(again.round(2).to_string())
        is_met &= verdict(again.max() <= 6.5, "at most 6.5% in the cases that were run again")
    return is_met


if __name__ == "__main__":
    sys.exit(not main())
