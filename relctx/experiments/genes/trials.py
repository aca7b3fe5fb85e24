"""Selecting genes from some samples, and classifying others."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from relctx import selection
from relctx.classifiers.base import log_probabilities, train
from relctx.classifiers.bayes.gaussian import GaussianNaiveBayes
from relctx.learning.arrays import Floats, Integers
from relctx.learning.frames import Frame
from relctx.model_names import Presets, build
from relctx.selection.genes.base import choose
from relctx_files.errors import InputError

METHODS: Presets = {
    "lfss": ("LFSS", {}),
    "lfss-ve": ("LFSS", {"eliminate": 0.02}),
    "anova": ("AnovaFilter", {}),
    "abduction": ("AbductionSelector", {}),
}


class Outcome(NamedTuple):
    """The result of one split: the selected genes, the subsets scored, and the predictions."""

    genes: list[int]
    evaluations: int
    logs: Floats
    """The log probability of each class for each tested sample."""


@dataclass(frozen=True)
class Trials:
    """A task for a worker: one method of selection on some splits."""

    method: str
    frame: Frame
    """The labelled samples."""
    all_values: Floats
    """The values of the labelled samples, followed by those of the further samples."""
    splits: list[tuple[Integers, Integers]]

    def run(self) -> list[Outcome]:
        selector = build(self.method, "method", METHODS, selection)
        outcomes = []
        for train_rows, test_rows in self.splits:
            training = self.frame.rows(train_rows)
            genes, evaluations = choose(selector, training)
            try:
                model = train(GaussianNaiveBayes(), training.columns(genes))
            except ValueError as error:
                raise InputError(f"One split's training samples are unusable.\n{error}") from None
            logs = log_probabilities(model, self.all_values[test_rows][:, genes])
            outcomes.append(Outcome(genes, evaluations, logs))
        return outcomes


@cache
def check_method(text: str) -> None:
    """Run the method on a tiny table, to refuse bad settings early and load its compiled code."""
    rows = np.arange(12)
    toy = Frame(np.column_stack([rows, rows % 5.0]), np.zeros(2, np.int64), rows % 2, 2, ["a", "b"])
    try:
        Trials(text, toy, toy.values, [(rows, rows)]).run()
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"The method {text} has a bad setting.\n{error}") from None
