"""Naive Bayes's cross-validated accuracy on subsets of features, from one count of each fold."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import allocating_kernel
from relctx.learning.counts import count, count_sample
from relctx.learning.decisions import TIE
from relctx.learning.frames import Sample
from relctx.learning.likelihoods import likelihoods, log_prior
from relctx.learning.search.climbing import Subset


class NaiveScorer:
    """Scores subsets by accuracy, averaged over the cross-validations given as rows of `folds`.

    After two or more, the repeats stop once the standard deviation of the errors is at most
    `settled` times their mean. A negative `settled` runs every repeat.
    """

    def __init__(self, sample: Sample, folds: Integers, settled: float = -1) -> None:
        whole, n_folds = count_sample(sample, with_pairs=False), int(folds.max()) + 1
        tables = np.empty((len(folds), n_folds, len(whole.singles) + 1, sample.n_classes))
        for repeat, fold in np.ndindex(len(folds), n_folds):
            rows = folds[repeat] == fold
            codes, labels = sample.codes[rows], sample.labels[rows]
            held_out = count(codes, sample.sizes, labels, sample.n_classes, with_pairs=False)
            rest = replace(
                whole,
                classes=whole.classes - held_out.classes,
                singles=whole.singles - held_out.singles,
            )
            tables[repeat, fold] = np.vstack([np.log(likelihoods(rest)), log_prior(rest.classes)])
        slots = np.vstack([(sample.codes + whole.first).T, np.zeros(len(sample.labels))])
        slots = np.ascontiguousarray(slots, np.uint32)
        self._data = slots, sample.labels, folds.astype(np.uint32), tables, float(settled)

    def empty_merit(self) -> float:
        return self._merits(())[-1]

    def merits_of_additions(self, subset: Subset) -> list[float]:
        return self._merits(subset)[:-1]

    def _merits(self, subset: Subset) -> list[float]:
        """Return the merit of `subset` with each feature added, and last that of `subset` itself.

        The last comes from an extra row of slots, which stands for a feature that is always
        missing.
        """
        merits = np.zeros(len(self._data[0]))
        _score_additions(np.array(subset, np.int64), *self._data, merits)
        return list(merits.tolist())


@allocating_kernel
def _score_additions(
    members: Integers,
    slots: NDArray[np.uint32],
    labels: Integers,
    folds: NDArray[np.uint32],
    tables: Floats,
    settled: float,
    merits: Floats,
) -> None:
    """Fill `merits` with the accuracy that results from adding each feature to `members`.

    For each repeat and fold, `tables` has a row of log likelihoods for each slot, and then a row
    for the log prior.
    """
    repeats, n_rows, n_classes = len(folds), len(labels), tables.shape[3]
    scores = np.empty((repeats, n_rows, n_classes))
    for repeat in range(repeats):
        for row in range(n_rows):
            fold = folds[repeat, row]
            for c in range(n_classes):
                total = tables[repeat, fold, -1, c]
                for j in members:
                    total += tables[repeat, fold, slots[j, row], c]
                scores[repeat, row, c] = total

    for j in range(len(slots)):
        if j in members:
            continue
        errors = squares = done = 0
        while done < repeats:
            wrong = 0
            for row in range(n_rows):
                fold, slot = folds[done, row], slots[j, row]
                highest, winner = -np.inf, 0
                for c in range(n_classes):
                    score = scores[done, row, c] + tables[done, fold, slot, c]
                    is_better = score > highest + TIE
                    highest = score if is_better else highest
                    winner = c if is_better else winner
                wrong += winner != labels[row]
            errors, squares, done = errors + wrong, squares + wrong * wrong, done + 1
            spread = math.sqrt(done * squares - errors * errors)
            if done > 1 and settled >= 0 and spread <= settled * errors:
                break
        merits[j] = 1 - errors / (done * n_rows)
