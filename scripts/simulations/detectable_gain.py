"""Measure how often `contexts` finds a planted gain of the size that `detectable_gain` names.

A planted gain of g points means that one numeric feature is related to relevance, and that the best
threshold on it has a balanced accuracy of 50 + g in the population. The gain is found if that
feature's category is significant. Relevance may jump at the threshold, or rise smoothly with the
feature. The jump is harder to learn, so the target applies to the mean of these two shapes.

The groups hold real pages. Each size is first analysed with random labels, which gives its
`detectable_gain`. That gain is then planted in fresh groups, each time in a random feature.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from scipy.special import ndtri

import relctx
from relctx.contexts.data.documents import Documents
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.group_gains import analyse
from relctx.contexts.protocol.modelling import POOLED_MODEL
from relctx.contexts.protocol.pooling import analyse_pooled
from relctx.contexts.protocol.results import GroupResult
from relctx.learning.arrays import Flags, Floats
from relctx_extractors.catalogue import CATALOGUE
from scripts.running import Verdicts, run, verdict
from scripts.simulations.shares import share

GROUPS = {70: 0.5, 150: 0.3, 300: 0.4}
"""The size of each group, and its share of relevant pages."""
PILOTS = 5
MOST_TIED = 0.25
"""No gain is planted in a feature with this share of equal values, as ties would dilute it."""

Shape = Callable[[np.random.Generator, Flags, float], Floats]


def step(rng: np.random.Generator, relevant: Flags, gain: float) -> Floats:
    """Values whose sign tells the class, and whose size tells nothing."""
    is_telling = rng.random(len(relevant)) < 0.5 + gain / 100
    return np.where(relevant == is_telling, 1, -1) * rng.random(len(relevant))


def smooth(rng: np.random.Generator, relevant: Flags, gain: float) -> Floats:
    """Normal values with a mean for each class, so that the log odds rise in a straight line."""
    distance = float(ndtri(0.5 + gain / 100))
    return rng.normal(size=len(relevant)) + np.where(relevant, distance, -distance)


def load_pages(db: Path) -> Documents:
    """The stored pages with different features, as documents that have no labels yet."""
    names = [feature.name for feature in CATALOGUE]
    table = relctx.query("from features order by name", db=db)[names].drop_duplicates()
    is_nominal = np.array([feature.kind is str for feature in CATALOGUE])
    for name in table.columns[is_nominal]:
        table[name] = table[name].rank(method="dense")
    categories = np.array([feature.category.value for feature in CATALOGUE])
    columns = {name: np.flatnonzero(categories == name) for name in dict.fromkeys(categories)}
    values, numbers = table.to_numpy(float, na_value=np.nan), np.arange(len(table))
    return Documents(values, np.zeros_like(numbers), numbers, names, is_nominal, columns)


@dataclass(frozen=True)
class Simulation:
    pages: Documents
    settings: Settings
    rng: np.random.Generator

    def plantable(self) -> list[tuple[int, int]]:
        """The column of each numeric feature that has few ties, and the number of its category."""
        ties = [
            pd.Series(values).value_counts(normalize=True, dropna=False).max()
            for values in self.pages.values.T
        ]
        return [
            (column, category)
            for category, columns in enumerate(self.pages.categories.values())
            for column in columns
            if ties[column] < MOST_TIED and not self.pages.is_nominal[column]
        ]

    def draw_group(self, size: int, column: int, shape: Shape, gain: float) -> Documents:
        """Draw values for each class, and give their labels to the pages of the same rank."""
        rows = self.rng.choice(len(self.pages.labels), size, replace=False)
        rows = rows[np.argsort(self.pages.values[rows, column], kind="stable")]
        relevant = np.arange(size) < GROUPS[size] * size
        labels = relevant[np.argsort(shape(self.rng, relevant, gain))].astype(np.int64)
        return replace(self.pages, values=self.pages.values[rows], labels=labels, clusters=rows)

    def analyse(self, size: int, column: int, shape: Shape, gain: float) -> GroupResult:
        """Analyse a fresh group. The pooled model also learns from a group with random labels."""
        group, seed = self.draw_group(size, column, shape, gain), [int(self.rng.integers(2**63))]
        if self.settings.model != POOLED_MODEL:
            return analyse(group, seed, self.settings)
        other = self.draw_group(min(GROUPS), column, step, 0)
        return analyse_pooled([group, other], seed, self.settings)[0]

    def power(self, size: int, shape: Shape, trials: int) -> float:
        """Print and return the share of the trials that find the gain."""
        pilots = [self.analyse(size, 0, step, 0).detectable_gain for _ in range(PILOTS)]
        gain = float(pd.Series(pilots).mean())
        found = pd.DataFrame(
            self.analyse(size, column, shape, gain).gains[category].held_out
            for column, category in self.rng.choice(self.plantable(), trials)
        )
        print(
            f"{size:4} documents, {shape.__name__:6}: planted {gain:.1f}, held out "
            f"{found['gain'].mean():.1f}, found in {share(found['significant'].sum(), trials)}",
            flush=True,
        )
        return float(found["significant"].mean())


def main(
    db: Path, trials: int = 100, model: str = "aode", repeats: int = 10, seed: int = 1
) -> Verdicts:
    """DB is a warehouse of at least 300 pages. Each size and shape gets --trials trials."""
    settings = Settings(repeats=repeats, model=model)
    simulation = Simulation(load_pages(db), settings, np.random.default_rng(seed))
    powers = [
        fmean(simulation.power(size, shape, trials) for shape in (step, smooth)) for size in GROUPS
    ]
    print(f"Both shapes: {', '.join(f'{power:.1%}' for power in powers)}")
    yield verdict(min(powers) >= 0.7 and max(powers) <= 0.9, "found in 70% to 90% of the trials")


if __name__ == "__main__":
    run(main)
