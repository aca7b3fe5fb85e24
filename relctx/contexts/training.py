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
        self._cuts = equal_frequency_cuts(training, BINS)
        self._sizes = 1 + np.isfinite(self._cuts).sum(axis=1)
        self._seen = {}
        for column in np.flatnonzero(documents.is_nominal).tolist():
            values = training[:, column]
            self._seen[column] = np.unique(values[~np.isnan(values)])
            self._sizes[column] = len(self._seen[column])

    def candidates(self, columns: Integers) -> Integers:
        """The features that vary in training.

        AODE's accuracy can rise with a constant feature, which as a parent adds naive Bayes to the
        average. Selecting it would name a feature that says nothing about any page.
        """
        return columns[self._sizes[columns] > 1]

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
        codes, sizes = self.encode(self.train, np.arange(len(selected)))
        for columns in map(self.candidates, documents.categories.values()):
            scorer = AodeScorer(codes[:, columns], sizes[columns], labels, 2, folds)
            selected[columns[list(best_first(scorer, PATIENCE))]] = True
        return selected

    def log_joints(self, feature_sets: Flags) -> Floats:
        """AODE's scores for each set of features, test document and class.

        One count serves all the sets: AODE skips missing values, so hiding the other features
        gives just the model of a set.
        """
        columns = np.flatnonzero(feature_sets.any(axis=0))
        labels = self._documents.labels[self.train]
        counts = count(*self.encode(self.train, columns), labels, 2, with_pairs=True)
        codes, _ = self.encode(self.test, columns)
        shown = np.where(feature_sets[:, None, columns], codes, MISSING)
        rows = np.ascontiguousarray(shown).reshape(len(feature_sets) * len(codes), len(columns))
        return aode_log_joint(counts, rows).reshape(len(feature_sets), len(codes), 2)

    def encode(self, rows: Integers, columns: Integers) -> tuple[Codes, Integers]:
        """The bins or nominal values of some documents, and how many each column has."""
        values = self._documents.values[rows][:, columns]
        codes = bin_codes(values, self._cuts[columns])
        for position in np.flatnonzero(self._documents.is_nominal[columns]):
            seen, column = self._seen[columns[position]], values[:, position]
            left, right = seen.searchsorted(column, "left"), seen.searchsorted(column, "right")
            codes[:, position] = np.where(left < right, left, MISSING)
        return codes, self._sizes[columns]
