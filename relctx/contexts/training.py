"""One split of a group. All that is learned here is learned from its training fold alone."""

import numpy as np

from relctx.arrays import MISSING, Codes, Flags, Floats, Integers
from relctx.classifiers.aode import aode_log_joint
from relctx.classifiers.binning import bin_codes, equal_frequency_cuts
from relctx.classifiers.counts import count
from relctx.contexts.documents import Documents
from relctx.evaluation.splits import balanced_sample, stratified_folds
from relctx.selection.aode_scorer import AodeScorer
from relctx.selection.search import best_first

BINS = 10
INNER_FOLDS = 5
PATIENCE = 5


class Split:
    """A balanced training fold with its bins, and the test fold that it never sees."""

    def __init__(self, documents: Documents, is_test: Flags, rng: np.random.Generator) -> None:
        self._documents = documents
        self._rng = rng
        self.test = np.flatnonzero(is_test)
        self.train = balanced_sample(np.flatnonzero(~is_test), documents.labels, rng)
        training = documents.values[self.train]
        cuts = equal_frequency_cuts(training, BINS)
        self.sizes = 1 + np.isfinite(cuts).sum(axis=1)
        codes = bin_codes(documents.values, cuts)
        for column in np.flatnonzero(documents.is_nominal):
            codes[:, column], self.sizes[column] = _seen_values(
                documents.values[:, column], self.train
            )
        # All of a group's splits are held at once, so each keeps its codes small.
        self._codes = codes.astype(np.min_scalar_type(-self.sizes.max()))

    def encode(self, rows: Integers, columns: Integers) -> Codes:
        """The bins and nominal values of some documents."""
        return self._codes[rows].take(columns, axis=1).astype(np.int32)

    def candidates(self, columns: Integers) -> Integers:
        """The features that vary in training.

        AODE's accuracy can rise with a constant feature, which as a parent adds naive Bayes to the
        average. Selecting it would name a feature that says nothing about any page.
        """
        return columns.compress(self.sizes[columns] > 1)

    def select(self, inner_repeats: int) -> Flags:
        """For each category in turn, the features that the wrapper chooses among its own."""
        documents = self._documents
        labels, contents = documents.labels[self.train], documents.contents[self.train]
        folds = np.array(
            [
                stratified_folds(labels, contents, INNER_FOLDS, self._rng)
                for _ in range(inner_repeats)
            ]
        )
        selected = np.zeros(len(documents.names), np.bool_)
        for columns in map(self.candidates, documents.categories.values()):
            scorer = AodeScorer(
                self.encode(self.train, columns), self.sizes[columns], labels, folds
            )
            selected[columns[list(best_first(scorer, PATIENCE))]] = True
        return selected

    def log_joints(self, feature_sets: Flags) -> Floats:
        """AODE's scores for each set of features, test document and class.

        One count serves all the sets: AODE skips missing values, so hiding the other features
        gives just the model of a set.
        """
        columns = np.flatnonzero(feature_sets.any(axis=0))
        labels = self._documents.labels[self.train]
        train, test = self.encode(self.train, columns), self.encode(self.test, columns)
        counts = count(train, self.sizes[columns], labels, 2, with_pairs=True)
        shown = np.where(feature_sets[:, None, columns], test, MISSING)
        rows = np.ascontiguousarray(shown).reshape(len(feature_sets) * len(test), len(columns))
        return aode_log_joint(counts, rows).reshape(len(feature_sets), len(test), 2)


def _seen_values(values: Floats, train: Integers) -> tuple[Integers, int]:
    """A nominal feature's codes, and their number. A value unseen in training is missing."""
    seen = np.unique(values[train])
    seen = seen[~np.isnan(seen)]
    left, right = seen.searchsorted(values, "left"), seen.searchsorted(values, "right")
    return np.where(left < right, left, MISSING), len(seen)
