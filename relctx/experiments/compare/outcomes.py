"""Summarising the trials on one data set, and testing each model against the reference."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relctx.evaluation.decomposition import Decomposition, decompose
from relctx.evaluation.significance import corrected_t
from relctx.learning.arrays import Integers
from relctx.learning.frames import Frame

MEASURES = ("accuracy", "log_likelihood", "auc")
_ALPHA = 0.05


@dataclass(frozen=True)
class Outcome:
    """One data set's trials, with a row for each split and model."""

    dataset: str
    trials: pd.DataFrame
    frame: Frame
    tested: list[Integers]
    """Each split's test rows."""

    @property
    def test_share(self) -> float:
        """The mean size of a test set, divided by that of a training set."""
        size = float(np.mean(list(map(len, self.tested))))
        return size / (len(self.frame.labels) - size)


def summarise(outcome: Outcome, measure: str) -> pd.DataFrame:
    """Give each model's means over the splits, and its corrected t-test against the first."""
    rows, reference = [], None
    verdict: str | None
    for model, trials in outcome.trials.groupby("model", sort=False):
        note = next(iter(trials["note"].dropna()), None)
        figures = trials[[*MEASURES, "parameters", "seconds"]]
        if note:  # The model refused the data in some split, so no mean would be fair.
            figures = pd.DataFrame(np.nan, figures.index, figures.columns)
        scores = figures[measure].reset_index(drop=True).replace(-np.inf, np.nan)
        if reference is None:
            reference, verdict, p_value = scores, "reference", np.nan
        else:
            verdict, p_value = _verdict((scores - reference).round(12).dropna(), outcome.test_share)
            if verdict is None and note is None:
                note = f"No test: fewer than two splits give the {measure} of both models."
        if np.isinf(figures[measure]).any():  # A true class was given the probability 0.
            verdict, p_value, note = None, np.nan, "Its log likelihood is infinite in some splits."
            scores[:] = np.nan
        row = {"dataset": outcome.dataset, "model": model, **figures.mean(), "verdict": verdict}
        row |= {"measure": measure, "sd": scores.std(), "p_value": p_value, "note": note}
        rows.append(row)
    return pd.DataFrame(rows)


def decompositions(outcome: Outcome) -> Iterator[Decomposition]:
    """Split each model's error rate into bias and variance."""
    frame, rows = outcome.frame, np.concatenate(outcome.tested)
    for _, trials in outcome.trials.groupby("model", sort=False):
        votes = np.zeros((len(frame.labels), frame.n_classes), np.int64)
        if trials["note"].isna().all():
            np.add.at(votes, (rows, np.concatenate(list(trials["predicted"]))), 1)
        yield decompose(frame.labels, votes)


def _verdict(differences: pd.Series, test_share: float) -> tuple[str | None, float]:
    if len(differences) < 2:
        return None, np.nan
    test = corrected_t(differences, n_train=1, n_test=test_share)
    if test.p_value > _ALPHA:
        return "tie", test.p_value
    return "win" if test.mean > 0 else "loss", test.p_value
