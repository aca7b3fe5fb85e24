"""Synthetic studies of real pages' features, and `effects`'s tests applied to them."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
import pandas as pd

import relctx
from relctx.contexts.effects.features import page_features, score_table
from relctx.contexts.effects.simulation import Design
from relctx.learning.arrays import Floats, Integers
from relctx.parallel import Workers
from relctx.parallel.progress import with_progress

PARTICIPANTS, JUDGEMENTS = 24, 43
"""The size of the thesis's studies: about 1,040 judgements of 560 pages."""
OUTCOMES = {"binary": (0.0,), "graded": (-2.0, -0.7, 0.7, 2.0)}
"""The thresholds, in log odds, of a binary judgement and of one with five grades."""

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Pages:
    """The features of some pages, with a row for each page."""

    values: Floats
    labels: list[list[str] | None]
    """What the values of each nominal feature stand for."""

    @classmethod
    def read(cls, db: Path) -> Self:
        table = relctx.query(
            "select * exclude (page_id, name, url) from features order by all", db=db
        )
        columns = []
        labels: list[list[str] | None] = []
        for _, column in table.items():
            if pd.api.types.is_numeric_dtype(column):
                columns.append(column.to_numpy(float, na_value=np.nan))
                labels.append(None)
            else:
                codes, distinct = pd.factorize(column, sort=True)
                columns.append(np.where(codes < 0, np.nan, codes))
                labels.append(list(distinct))
        return cls(np.column_stack(columns), labels)

    def scores(self, rows: Integers) -> Floats:
        """The normal scores of judgements of these rows, just as `effects` computes them."""
        judged, positions = np.unique(rows, return_inverse=True)
        features = [
            feature
            for values, labels in zip(self.values[judged].T, self.labels, strict=True)
            for feature in page_features("", "", values, labels, positions)
        ]
        return score_table(features, len(rows))

    def at_random(self, design: Design, rng: np.random.Generator) -> Floats:
        """The scores of a design's judgements, with a page drawn at random for each of its own."""
        own = np.unique(design.pages, return_inverse=True)[1]
        return self.scores(rng.permutation(len(self.values))[own])


def argument_parser(description: str | None, trials: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("db", type=Path, help="a warehouse that holds at least 900 pages")
    parser.add_argument("--trials", type=int, default=trials)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    return parser


def run_all(
    function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int | None
) -> list[Result]:
    return list(with_progress(Workers(jobs).run(function, tasks), "Simulating", len(tasks)))
