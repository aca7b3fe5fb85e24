"""False alarms, power and coverage of `agreement` and `bias`, on 4,000 items.

A trial goes through `import` and `judges` with default options. It holds four judges, and scores
each by its p-values before the correction over judges: as if it were audited alone.
"""

import time
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

import relctx
from scripts.simulations.judges.collection import (
    BIASED,
    FEATURES,
    JUDGES,
    REFERENCE,
    RELEVANT_FROM,
    Collection,
)
from scripts.simulations.judges.trials import covers, parse_arguments, warehouses

ALPHA = 0.05
ITEMS = 4_000
_POPULATION_TOPICS, _POPULATION_SIZE = 40_000, 20


def true_values(rng: np.random.Generator) -> pd.Series:
    """Each judge's measures and differences of slopes in a million items, without relctx."""
    population = Collection.draw(_POPULATION_TOPICS, _POPULATION_SIZE, rng)
    grades = population.grades
    relevant = {judge: each >= RELEVANT_FROM for judge, each in grades.items()}
    slopes = {
        (judge, name): LogisticRegression(C=1e9).fit(column[:, None], labels).coef_.item()
        for judge, labels in relevant.items()
        for name, column in zip(FEATURES, population.features.T, strict=True)
    }
    values = {}
    for judge in JUDGES.keys() - {REFERENCE}:
        both = [grades[REFERENCE], grades[judge]]
        values[judge, "kappa"] = cohen_kappa_score(relevant[REFERENCE], relevant[judge])
        values[judge, "kappa_grades"] = cohen_kappa_score(*both)
        values[judge, "alpha"] = krippendorff.alpha(np.array(both), level_of_measurement="ordinal")
        values[judge, "rate_difference"] = 100 * (
            relevant[judge].mean() - relevant[REFERENCE].mean()
        )
        for name in FEATURES:
            values[judge, name] = slopes[judge, name] - slopes[REFERENCE, name]
    return pd.Series(values)


def trial(topics: int, db: Path, rng: np.random.Generator) -> pd.DataFrame:
    """The rows of both tables, in which `measure` names a measure or a feature."""
    collection = Collection.draw(topics, ITEMS // topics, rng)
    relctx.import_judgements(
        collection.judgements(list(JUDGES)),
        page_features=collection.page_features(),
        relevant=f">={RELEVANT_FROM}",
        study="trial",
        db=db,
    )
    agreement = relctx.audit_judges({"judge": REFERENCE}, db=db, jobs=1)
    bias = relctx.query("select *, feature as measure from judge_bias", db=db)
    return pd.concat([agreement, bias]).set_index(["judge", "measure"])


def report(rows: pd.DataFrame) -> None:
    rows = rows.reset_index()
    bias = rows[rows["feature"].notna()]
    differs = bias["p_value"] <= ALPHA
    is_called = differs & (bias["p_weights"] <= ALPHA)
    is_planted = (bias["judge"] == BIASED) & (bias["feature"] == FEATURES[-1])
    for title, flags in (("Some slope differs", differs), ("Said to have a bias", is_called)):
        shares = flags.groupby([bias["judge"], bias["trial"]]).any().groupby("judge").mean()
        print(f"  {title}: " + ", ".join(f"{judge} {share:.1%}" for judge, share in shares.items()))
    of_four = (bias["pattern"] == "weights")[is_planted].mean()
    print(
        f"  The planted bias is found: {is_called[is_planted].mean():.1%} alone, {of_four:.1%} of 4"
    )
    others = is_called[(bias["judge"] == BIASED) & ~is_planted].groupby(bias["trial"]).any()
    print(f"  Another feature is named with it: {others.mean():.1%}")
    kinds = rows["measure"].where(rows["feature"].isna(), "difference of slopes")
    for kind, covered in rows["covers"].groupby(kinds):
        by_judge = covered.groupby(rows["judge"]).mean()
        extremes = f"{by_judge.min():.1%} to {by_judge.max():.1%} by judge"
        print(f"  Coverage of {kind}: {covered.mean():.1%} ({extremes})")


def main() -> None:
    arguments = parse_arguments(__doc__, trials=400)
    truth = true_values(np.random.default_rng(arguments.seed))
    for topics in arguments.topics:
        started, trials = time.process_time(), []
        for number, db in enumerate(warehouses(arguments.trials)):
            rows = trial(topics, db, np.random.default_rng([arguments.seed, topics, number]))
            trials.append(rows.assign(trial=number, covers=covers(rows, truth[rows.index])))
        seconds = (time.process_time() - started) / len(trials)
        print(f"{topics} topics, {len(trials)} trials of {seconds:.2f} s", flush=True)
        report(pd.concat(trials))


if __name__ == "__main__":
    main()
