"""A synthetic test collection: topics, documents with four features, judges and systems.

Three features go with true relevance, and the fourth does not. Topics differ in their size, their
difficulty, their features and their slopes. Each judge sees true relevance through noise of its
own, and is more lenient on some topics than on others.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from relctx.learning.arrays import Floats, Integers

FEATURES = ["first", "second", "third", "fourth"]
SLOPES = np.array([1.0, -0.7, 0.5, 0.0])
REFERENCE, BIASED = "people", "biased"
RELEVANT_FROM = 2
QUALITIES = np.linspace(0.2, 0.9, 20)
"""How closely each system's scores follow true relevance."""
CUTOFF = 10

_THRESHOLDS = np.array([-1.0, 0.6, 2.4])


class Judge(NamedTuple):
    """How a judge differs from the reference, in log odds."""

    strictness: float = 0.0
    noise: float = 1.0
    bias: float = 0.0
    """The slope of the fourth feature."""


JUDGES = {
    REFERENCE: Judge(),
    "stricter": Judge(strictness=1.5),
    "noisier": Judge(noise=2.5),
    "less_noisy": Judge(noise=0.3),
    BIASED: Judge(bias=0.4),
}


@dataclass(frozen=True)
class Collection:
    """Each array has a row for each document, sorted by topic."""

    topics: Integers
    features: Floats
    relevance: Floats
    grades: dict[str, Integers]

    @classmethod
    def draw(cls, topics: int, mean_size: int, rng: np.random.Generator) -> Self:
        sizes = rng.integers(mean_size // 2, mean_size * 3 // 2 + 1, topics)
        topic_of = np.repeat(np.arange(topics), sizes)

        def by_topic(spread: float, *shape: int) -> Floats:
            return rng.normal(0, spread, (topics, *shape))[topic_of]

        features = by_topic(0.4, 4) + rng.normal(0, np.sqrt(1 - 0.4**2), (len(topic_of), 4))
        slopes = SLOPES + by_topic(0.2, 4)
        relevance = (features * slopes).sum(axis=1) + by_topic(0.8)
        relevance += rng.normal(0, 1.5, len(topic_of))
        collection = cls(topic_of, features, relevance, {})
        for name, judge in JUDGES.items():
            collection.add_judge(name, judge, rng)
        return collection

    def add_judge(self, name: str, judge: Judge, rng: np.random.Generator) -> None:
        leniency = rng.normal(0, 0.4, self.topics[-1] + 1)[self.topics]
        seen = self.relevance + leniency + rng.logistic(0, judge.noise, len(self.topics))
        seen += judge.bias * self.features[:, 3] - judge.strictness
        self.grades[name] = np.searchsorted(_THRESHOLDS, seen)

    def judgements(self, judges: list[str]) -> pd.DataFrame:
        items = pd.DataFrame({"page": _names(np.arange(len(self.topics))), "topic": self.topics})
        parts = [items.assign(judge=judge, grade=self.grades[judge]) for judge in judges]
        return pd.concat(parts, ignore_index=True)

    def page_features(self) -> pd.DataFrame:
        table = pd.DataFrame(self.features.round(4), columns=FEATURES)
        return table.assign(page=_names(np.arange(len(table))))

    def rankings(self, rng: np.random.Generator) -> Integers:
        """The first documents of each system for each topic. Each topic suits some systems more."""
        count = self.topics[-1] + 1
        starts = np.searchsorted(self.topics, np.arange(count))[:, None]
        rankings = []
        for quality in QUALITIES:
            qualities = (quality + rng.normal(0, 0.2, count))[self.topics]
            scores = qualities * self.relevance + rng.normal(0, 1.5, len(self.topics))
            rankings.append(np.lexsort((-scores, self.topics))[starts + np.arange(CUTOFF)])
        return np.array(rankings)

    def ndcg(self, judge: str, rankings: Integers) -> Floats:
        """Each system's nDCG on each topic, computed without relctx or ir_measures."""
        grades, discounts = self.grades[judge], 1 / np.log2(2 + np.arange(CUTOFF))
        starts = np.searchsorted(self.topics, np.arange(rankings.shape[1]))[:, None]
        ideal = np.lexsort((-grades, self.topics))[starts + np.arange(CUTOFF)]
        return np.asarray(grades[rankings] @ discounts / (grades[ideal] @ discounts).clip(min=1e-9))


def run_lines(rankings: Integers) -> str:
    """All the systems as one TREC run file."""
    return "".join(
        f"{topic} Q0 d{page} {rank + 1} {-rank} s{system}\n"
        for (system, topic, rank), page in np.ndenumerate(rankings)
    )


def _names(pages: Integers) -> list[str]:
    return [f"d{page}" for page in pages.tolist()]
