"""Measure the speed and the memory of gene selection.

Leave-one-out forward selection is compared with scikit-learn's, in CPU time on the same genes.
The peak memory of `relctx genes` is measured on a synthetic matrix of 200 samples and 20,000 genes.
"""

from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import LeaveOneOut
from sklearn.naive_bayes import GaussianNB

from relctx.experiments.datasets.matrix import read_matrix
from relctx.experiments.genes.trials import METHODS
from relctx.selection import LFSS
from scripts.running import Verdicts, run, verdict
from scripts.timing import RELCTX, cpu_seconds, measure

GENES = 40
STEPS = 3


def speed(path: Path) -> float:
    """Return how many times faster relctx selects genes than scikit-learn does."""
    matrix = read_matrix(path, None, None, None)
    X, y = matrix.values[:, :GENES], matrix.labels.astype(str)
    ours = LFSS(limit=None, patience=STEPS)  # This takes more steps than scikit-learn's.
    theirs = SequentialFeatureSelector(GaussianNB(), n_features_to_select=STEPS, cv=LeaveOneOut())
    our_seconds = median(cpu_seconds(lambda: ours.fit(X, y)) for _ in range(9))
    their_seconds = cpu_seconds(lambda: theirs.fit(X, y))
    print(f"scikit-learn, {STEPS} of {GENES} genes: {their_seconds:.1f} s")
    ratio = their_seconds / our_seconds
    print(f"relctx, {ours.n_evaluations_} evaluations: {our_seconds:.4f} s; ratio {ratio:.0f}")
    return ratio


def memory() -> float:
    """Return the highest peak memory of any method, in megabytes."""
    rng, labels = np.random.default_rng(1), np.arange(200) % 4
    values = rng.normal(size=(200, 20_000)).round(4)
    values[:, :40] += labels[:, None] == np.arange(40) % 4
    values[rng.random(values.shape) < 0.01] = np.nan
    path = "synthetic.csv"
    table = pd.DataFrame(values).add_prefix("g").assign(**{"class": labels})
    table.to_csv(path, index_label="sample")
    peaks = []
    for method in METHODS:
        usage = measure([*RELCTX, "genes", path, "--method", method, "--scheme", "cv:1x3"])
        print(f"{method}, 200 x 20,000, three folds: {usage}")
        peaks.append(usage.peak_mb)
    return max(peaks)


def main(matrix: Path) -> Verdicts:
    """MATRIX is an expression matrix with no missing values."""
    yield verdict(speed(matrix) >= 100, "100 times as fast")
    yield verdict(memory() < 2000, "under 2 GB")


if __name__ == "__main__":
    run(main)
