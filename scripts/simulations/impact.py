"""Measure the false alarms and the power of `impact`, on synthetic studies.

The studies go through `import_judgements` and `context_impact`, as a user's would. Their pages have
six features, given as a table, of which the first predicts relevance.
"""

import logging
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import relctx
from relctx.parallel import Workers
from relctx.parallel.progress import with_progress
from scripts.running import Verdicts, run, verdict
from scripts.simulations.shares import share

PARTICIPANTS, TOPICS, CLICKS, PAGES_PER_TOPIC, FEATURES = 24, 4, 6, 70, 6
SHUFFLES = 19
STRONG, WEAK = 0.8, 0.62
"""The shares of judgements that a feature predicts, in the studies with opposite effects."""
NULL_CONTEXTS = {
    "experience": "by participant",
    "interface": "by session",
    "stage": "by judgement",
    "topic": "topics with their own pages",
    "minority": "by participant, one group barely large enough",
    "experience,interface": "crossed, by session within experience",
    "topic,interface": "crossed, by session within topic",
}


def null_study(rng: np.random.Generator, features: pd.DataFrame) -> pd.DataFrame:
    """Simulate a study in which no context matters.

    Participants differ in how strict they are and in how much they weigh the second feature. Each
    session has a random offset. Popular pages are judged many times.
    """
    popularity = 1 / np.sqrt(np.arange(1, PAGES_PER_TOPIC + 1))
    quality = rng.normal(0, 0.5, len(features))
    sessions = []
    for participant in range(PARTICIPANTS):
        strictness, taste = rng.normal(0, 0.8), rng.normal(0, 0.5)
        for topic, interface in enumerate(rng.permutation(TOPICS) % 2):
            drawn = rng.choice(
                PAGES_PER_TOPIC, CLICKS, replace=False, p=popularity / popularity.sum()
            )
            pages = topic * PAGES_PER_TOPIC + drawn
            appeal = 1.5 * features["x0"][pages] + taste * features["x1"][pages] + quality[pages]
            columns = {
                "page": pages,
                "relevant": rng.random(CLICKS) < expit(appeal - strictness + rng.normal(0, 0.3)),
                "participant": participant,
                "session": topic,
                "topic": topic,
                "interface": interface,
                "experience": participant % 2,
                "minority": participant < 2,
                "stage": np.arange(CLICKS) * 3 // CLICKS,
            }
            sessions.append(pd.DataFrame(columns))
    return pd.concat(sessions)


def opposite_study(
    rng: np.random.Generator, features: pd.DataFrame, accuracy: float
) -> pd.DataFrame:
    """Simulate two groups of 250 pages, in which the first feature has opposite effects.

    The sign of that feature predicts the share `accuracy` of each group's judgements.
    """
    pages = np.arange(len(features))
    participants = pages % 20
    agrees = (features["x0"] > 0) == (participants % 2 == 0)
    return pd.DataFrame(
        {
            "page": pages,
            "relevant": agrees == (rng.random(len(pages)) < accuracy),
            "participant": participants,
            "experience": participants % 2,
        }
    )


class Scenario(NamedTuple):
    accuracy: float | None
    """That of `opposite_study`, or None for `null_study`."""
    repeats: int | None = None

    def describe(self, context: str) -> str:
        if self.accuracy is None:
            return NULL_CONTEXTS[context]
        return f"opposite effects of {self.accuracy:.0%}, --repeats {self.repeats or SHUFFLES}"


def simulate(task: tuple[Scenario, int, int]) -> pd.DataFrame:
    (accuracy, repeats), seed, number = task
    has_effect = accuracy is not None
    logging.disable()
    rng = np.random.default_rng([seed, has_effect, number])
    size = 500 if has_effect else TOPICS * PAGES_PER_TOPIC
    features = pd.DataFrame(rng.normal(size=(size, FEATURES))).add_prefix("x")
    with tempfile.TemporaryDirectory() as scratch:
        db, table, pages = (Path(scratch, name) for name in ("s.duckdb", "s.csv", "pages.csv"))
        features.to_csv(pages, index_label="page")
        study = opposite_study(rng, features, accuracy) if accuracy else null_study(rng, features)
        study.to_csv(table, index=False)
        relctx.import_judgements(table, db=db, page_features=pages)
        by = ["experience"] if has_effect else list(NULL_CONTEXTS)
        return relctx.context_impact(
            by, db=db, permutations=SHUFFLES, repeats=repeats, seed=number, jobs=1
        )


def rejection_rates(scenario: Scenario, studies: int, seed: int, jobs: int | None) -> list[float]:
    """Return each context's rate of rejection, by its own p-value before any correction."""
    tasks = [(scenario, seed, number) for number in range(studies)]
    results = with_progress(Workers(jobs).run(simulate, tasks), "Simulating", studies)
    rates = []
    for context, rows in pd.concat(results).dropna(subset="p_value").groupby("context", sort=False):
        is_rejected = rows["p_value"] <= 0.05
        print(
            f"{scenario.describe(context):48}{'/'.join(rows['unit'].unique()):13}"
            f"gain {rows['gain'].mean():+5.1f}  {share(is_rejected.sum(), len(rows))}",
            flush=True,
        )
        rates.append(is_rejected.mean())
    return rates


def main(studies: int = 200, seed: int = 1, jobs: int | None = None) -> Verdicts:
    """The power gets half as many studies as the false alarms."""
    null = rejection_rates(Scenario(None), studies, seed, jobs)
    [power] = rejection_rates(Scenario(STRONG), studies // 2, seed, jobs)
    # One repeat gives an exact test, so this pair shows what the median costs or adds in power.
    rejection_rates(Scenario(WEAK), studies // 2, seed, jobs)
    rejection_rates(Scenario(WEAK, repeats=1), studies // 2, seed, jobs)
    yield verdict(max(null) <= 0.09, "rejects at most 9% where nothing matters")
    yield verdict(power >= 0.9, "rejects at least 90% with opposite effects")


if __name__ == "__main__":
    run(main)
