"""The intervals of tau and of corrected scores for 20 systems, and the test against the best judge.

A trial goes through `import` and `judges` with default options. In one study the reference covers
all topics. In the other it covers 10, and the judges' labels correct its scores. Two judges of
the first study are equally good, and a third is noisier.
"""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import kendalltau, t

import relctx
from relctx.learning.arrays import Floats
from scripts.simulations.judges.collection import JUDGES as PROFILES
from scripts.simulations.judges.collection import REFERENCE, RELEVANT_FROM, Collection, run_lines
from scripts.simulations.judges.trials import covers, parse_arguments, warehouses

JUDGES = ["noisier", "less_noisy"]
TWIN = "twin"
POOL = 40
REFERENCE_TOPICS = 10
_POPULATION_TOPICS = 20_000


def true_scores(rng: np.random.Generator) -> dict[str, Floats]:
    """Each system's score on each of very many topics, under each judge."""
    population = Collection.draw(_POPULATION_TOPICS, POOL, rng)
    rankings = population.rankings(rng)
    return {judge: population.ndcg(judge, rankings) for judge in [REFERENCE, *JUDGES]}


def true_taus(scores: dict[str, Floats], topics: int) -> dict[str, float]:
    """The tau that so many topics give on average."""
    samples = np.arange(_POPULATION_TOPICS // topics * topics).reshape(-1, topics)
    means = {judge: table[:, samples].mean(axis=2).T for judge, table in scores.items()}
    return {
        judge: float(
            np.mean(
                [kendalltau(*pair)[0] for pair in zip(means[REFERENCE], means[judge], strict=True)]
            )
        )
        for judge in JUDGES
    }


def trial(topics: int, db: Path, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of `agreement` in the first study, and those of `systems` in both."""
    collection = Collection.draw(topics, POOL, rng)
    rankings, runs = collection.rankings(rng), db.with_name("runs.txt")
    runs.write_text(run_lines(rankings))
    collection.add_judge(TWIN, PROFILES[JUDGES[-1]], rng)
    labels = collection.judgements([REFERENCE, *JUDGES, TWIN])
    is_sampled = labels["judge"].isin(JUDGES)
    is_sampled |= (labels["judge"] == REFERENCE) & (labels["topic"] < REFERENCE_TOPICS)
    for study, rows in (("all", labels), ("some", labels[is_sampled])):
        relctx.import_judgements(rows, relevant=f">={RELEVANT_FROM}", study=study, db=db)
    agreement = relctx.audit_judges({"judge": REFERENCE}, runs=runs, db=db, jobs=1)
    systems = relctx.query("select * from judge_systems", db=db)
    systems["number"] = systems["system"].str[1:].astype(int)
    sample = collection.ndcg(REFERENCE, rankings)[:, :REFERENCE_TOPICS]
    reach = t.ppf(0.975, REFERENCE_TOPICS - 1) * sample.std(axis=1, ddof=1) / REFERENCE_TOPICS**0.5
    systems["plain_width"] = 2 * reach[systems["number"]]
    return agreement.query("study == 'all'"), systems.query("judge != @TWIN")


def report_best(agreement: pd.DataFrame, trials: int) -> None:
    """The twins are scored without the correction for three pairs, as if they were alone."""
    for measure, rows in agreement.groupby("measure"):
        is_noisier = rows["judge"] == "noisier"
        twins = rows[~is_noisier & (rows["best"] != "noisier")]
        false_alarms = (twins["versus_best_p"] / 3 <= 0.05).sum() / trials
        power = (rows["versus_best_p"][is_noisier] <= 0.05).sum() / trials
        print(f"  Worse than the best by {measure}: a twin {false_alarms:.1%}, noisier {power:.1%}")


def main() -> None:
    arguments = parse_arguments(__doc__, trials=150)
    scores = true_scores(np.random.default_rng(arguments.seed))
    for topics in arguments.topics:
        started = time.process_time()
        trials = [
            trial(topics, db, np.random.default_rng([arguments.seed, topics, number]))
            for number, db in enumerate(warehouses(arguments.trials))
        ]
        seconds = (time.process_time() - started) / len(trials)
        print(f"{topics} topics, {len(trials)} trials of {seconds:.2f} s")
        agreement, systems = (
            pd.concat(rows, ignore_index=True) for rows in zip(*trials, strict=True)
        )
        report_best(agreement, len(trials))
        taus = agreement.query("measure == 'tau' and judge != @TWIN").copy()
        taus["truth"] = taus["judge"].map(true_taus(scores, topics))
        systems["truth"] = scores[REFERENCE].mean(axis=1)[systems["number"]]
        for judge, rows in taus.groupby("judge"):
            width = (rows["ci_high"] - rows["ci_low"]).mean()
            print(
                f"  Tau of {judge}, truly {rows['truth'].mean():.2f}: coverage "
                f"{covers(rows, rows['truth']).mean():.1%}, width {width:.2f}"
            )
        for (study, judge), rows in systems.groupby(["study", "judge"]):
            width = (rows["ci_high"] - rows["ci_low"]).mean() / rows["plain_width"].mean()
            print(
                f"  Scores with {judge} and the reference on {study} topics: coverage "
                f"{covers(rows, rows['truth']).mean():.1%}, {width:.0%} as wide as from "
                f"{REFERENCE_TOPICS} topics of the reference alone",
                flush=True,
            )


if __name__ == "__main__":
    main()
