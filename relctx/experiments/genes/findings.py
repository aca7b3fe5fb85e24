"""One method's outcomes as the four tables of `relctx genes`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from relctx.evaluation.significance import corrected_t
from relctx.experiments.datasets.matrix import Matrix
from relctx.experiments.genes.trials import Outcome
from relctx.learning.arrays import Floats, Integers
from relctx.learning.decisions import confident, most_probable

UNCLASSIFIED = "unclassified"
NO_CLASS = "(no class)"


@dataclass(frozen=True)
class Findings:
    """One method's results.

    A "further" sample is one that is classified but never trained on.
    """

    method: str
    matrix: Matrix
    """All samples. The labelled ones come first, and the further ones after them."""
    classes: list[str]
    labels: Integers
    tested: list[Integers]
    """Each split's test samples."""
    outcomes: list[Outcome]
    final: Outcome
    """The outcome of training on all the labelled samples and classifying the further ones."""
    reject_below: float

    def summary(self) -> pd.DataFrame:
        truth = self.labels[np.concatenate(self.tested)]
        logs = np.concatenate([outcome.logs for outcome in self.outcomes])
        is_right, is_sure = most_probable(logs) == truth, confident(logs, self.reject_below) >= 0
        low, high = self._interval(float(is_right.mean()))
        row = {
            "accuracy": 100 * is_right.mean(),
            "log_likelihood": logs[np.arange(len(truth)), truth].mean(),
            "genes": np.mean([len(outcome.genes) for outcome in self.outcomes]),
            "evaluations": np.mean([outcome.evaluations for outcome in self.outcomes]),
            "unclassified": 100 * (~is_sure).mean(),
            "selected": ", ".join(self.matrix.genes[j] for j in self.final.genes),
            "ci_low": 100 * low,
            "ci_high": 100 * high,
            "majority": 100 * np.bincount(truth).max() / len(truth),
            "classified_accuracy": 100 * is_right[is_sure].mean() if is_sure.any() else np.nan,
        }
        return self._frame([row], list(row))

    def confusion(self) -> pd.DataFrame:
        """The confusion table. A labelled sample counts once, shared among its predictions."""
        rows = np.concatenate([*self.tested, self._further])
        logs = np.concatenate([outcome.logs for outcome in (*self.outcomes, self.final)])
        codes, actual = pd.factorize(pd.Series(self.matrix.labels).fillna(NO_CLASS))
        counts = np.zeros((len(actual), len(self.classes) + 1))
        shares = 1 / np.bincount(rows)[rows]
        np.add.at(counts, (codes[rows], self._decisions(rows, logs)), shares)
        cells = [
            (name, predicted, round(count, 9), name in self.classes)
            for name in dict.fromkeys([*self.classes, *actual])
            for predicted, count in zip(
                [*self.classes, UNCLASSIFIED], counts[actual.get_loc(name)], strict=True
            )
        ]
        return self._frame(cells, ["actual", "predicted", "samples", "held_out"])

    def genes(self) -> pd.DataFrame:
        """Every gene that was ever selected, with the most often selected first."""
        times = Counter(j for outcome in self.outcomes for j in outcome.genes)
        final = set(self.final.genes)
        ranked = sorted({*times, *final}, key=lambda j: (-times[j], j))
        rows = [(self.matrix.genes[j], times[j] / len(self.outcomes), j in final) for j in ranked]
        return self._frame(rows, ["gene", "selection_rate", "selected"])

    def samples(self) -> pd.DataFrame:
        """Each sample's prediction. A labelled sample gets its mean held-out probabilities."""
        sums = np.zeros((len(self.matrix.samples), len(self.classes)))
        for rows, outcome in zip(self.tested, self.outcomes, strict=True):
            sums[rows] += np.exp(outcome.logs)
        sums[self._further] += np.exp(self.final.logs)
        tested = np.flatnonzero(sums.any(axis=1))
        means = sums[tested] / sums[tested].sum(axis=1, keepdims=True)
        winners = self._decisions(tested, np.log(means.clip(1e-300)))
        names = [*self.classes, UNCLASSIFIED]
        cells = []
        for i, winner, probability in zip(tested, winners, means.max(axis=1), strict=True):
            sample, actual = self.matrix.samples[i], self.matrix.labels[i]
            cells.append((sample, actual, names[winner], probability, i < len(self.labels)))
        return self._frame(cells, ["sample", "actual", "predicted", "probability", "held_out"])

    def _decisions(self, rows: Integers, logs: Floats) -> Integers:
        """The predicted class of each sample in `rows`, or -1 if it is unclassified.

        A sample is unclassified if its probability is below `reject_below`, or if it is a further
        sample that has none of the selected genes.
        """
        selected = self.matrix.values[:, self.final.genes][rows]
        lacks_genes = np.isnan(selected).all(axis=1) & (rows >= len(self.labels))
        return np.where(lacks_genes, -1, confident(logs, self.reject_below))

    @property
    def _further(self) -> Integers:
        return np.arange(len(self.labels), len(self.matrix.samples))

    def _interval(self, accuracy: float) -> tuple[float, float]:
        """The 95% interval of the accuracy, from the corrected t-test.

        It is never narrower than Wilson's interval for the number of samples. Otherwise, folds
        that all agree would give an interval of no width.
        """
        n = len(np.unique(np.concatenate(self.tested)))
        low, high = binomtest(round(accuracy * n), n).proportion_ci(method="wilson")
        if len(self.tested) > 1:
            pairs = zip(self.tested, self.outcomes, strict=True)
            shares = [
                (most_probable(trial.logs) == self.labels[rows]).mean() for rows, trial in pairs
            ]
            size = float(np.mean(list(map(len, self.tested))))
            test = corrected_t(shares, n_train=len(self.labels) - size, n_test=size)
            margin = test.ci_high - test.mean
            low, high = min(low, accuracy - margin), max(high, accuracy + margin)
        return max(low, 0), min(high, 1)

    def _frame(self, rows: list[Any], columns: list[str]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=columns).assign(method=self.method)[["method", *columns]]
