"""A plain wrapper to check the compiled one against. It fits AODE for each subset and fold."""

from functools import cache

import numpy as np

from relctx.classifiers import AODE


def fit_and_predict(codes, sizes, labels, new_codes):
    if not len(sizes):
        return np.full(len(new_codes), int(2 * labels.sum() > len(labels)))
    model = AODE(categories=[range(size) for size in sizes], classes=[0, 1])
    model.fit(np.where(codes < 0, np.nan, codes), labels)
    return model.predict(np.where(new_codes < 0, np.nan, new_codes))


class RefitScorer:
    def __init__(self, codes, sizes, labels, folds):
        self.codes, self.sizes, self.labels, self.folds = codes, sizes, labels, folds
        self._merit = cache(self._refit)

    def merit(self, subset):
        return self._merit(frozenset(subset))

    def _refit(self, subset):
        codes, sizes = self.codes[:, sorted(subset)], self.sizes[sorted(subset)]
        correct = 0
        for test in (folds == fold for folds in self.folds for fold in set(folds)):
            predicted = fit_and_predict(codes[~test], sizes, self.labels[~test], codes[test])
            correct += (predicted == self.labels[test]).sum()
        return correct / self.folds.size

    def empty_merit(self):
        return self.merit(())

    def merits_of_additions(self, subset):
        return [0 if j in subset else self.merit((*subset, j)) for j in range(len(self.sizes))]
