"""One split of a group. Bins, selections and models are learned from its training fold alone."""

import numpy as np

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.strata import balanced_within
from relctx.contexts.protocol.modelling import DEFAULT_MODEL, takes_bins
from relctx.evaluation.splits import balanced_sample, stratified_folds
from relctx.learning.aode_scores import aode_log_joint
from relctx.learning.arrays import MISSING, Codes, Flags, Floats, Integers
from relctx.learning.compiled import allocating_kernel
from relctx.learning.counts import count
from relctx.learning.frames import NUMERIC, Frame
from relctx.learning.frequency_cuts import bin_codes, equal_frequency_cuts
from relctx.learning.search.aode_scorer import select_features
from relctx.learning.search.best_first import best_first

BINS = 10
INNER_FOLDS = 5


class Split:
    """A balanced training fold with its bins, and its test fold."""

    def __init__(
        self,
        documents: Documents,
        is_test: Flags,
        rng: np.random.Generator,
        model: str = DEFAULT_MODEL,
    ) -> None:
        self._model = model
        self._documents = documents
        self._rng = rng
        self.test = np.flatnonzero(is_test)
        others, labels, strata = np.flatnonzero(~is_test), documents.labels, documents.strata
        if strata is None:
            self.train = balanced_sample(others, labels, rng)
        else:
            self.train = balanced_within(others, labels, strata, rng)
        training = documents.values[self.train]
        self._cuts = equal_frequency_cuts(training, BINS)
        self.sizes = 1 + np.isfinite(self._cuts).sum(axis=1)
        codes = self._code(training).T
        # All of a group's splits are held at once, so use the smallest integer type.
        self._codes = codes.astype(np.min_scalar_type(-max(1, self.sizes.max())), order="C")

    def codes(self, columns: Integers) -> Codes:
        """The training fold's bins and nominal values, with a row for each feature."""
        return self._codes.take(columns, axis=0).astype(np.int32)

    def candidates(self, columns: Integers) -> Integers:
        """The features that vary in training.

        A constant feature can raise AODE's accuracy, because as a parent it adds naive Bayes to the
        average. It would then be reported as useful, although it says nothing about any page.
        """
        return columns.compress(self.sizes[columns] > 1)

    def select(self, inner_repeats: int) -> Flags:
        """Run the wrapper search within each category, and mark the features that it selects."""
        documents = self._documents
        labels, clusters = documents.labels[self.train], documents.clusters[self.train]
        folds = np.array(
            [
                stratified_folds(labels, clusters, INNER_FOLDS, self._rng)
                for _ in range(inner_repeats)
            ]
        )
        categories = list(filter(len, map(self.candidates, documents.categories.values())))
        if self._model == DEFAULT_MODEL:
            return select_features(
                self._codes.astype(np.int32), self.sizes, labels, folds, categories
            )
        from relctx.contexts.protocol.other_models import make_scorer  # See `modelling`.

        selected = np.zeros(len(documents.names), np.bool_)
        for columns in categories:
            scorer = make_scorer(self._model, self._frame().columns(columns.tolist()), folds)
            selected[columns[list(best_first(scorer))]] = True
        return selected

    def log_joints(self, feature_sets: Flags, values: Floats | None = None) -> Floats:
        """Scores for each set of features, test document (or row of `values`) and class.

        AODE's tables are counted once for all the sets. AODE skips missing values, so marking the
        features outside a set as missing gives exactly that set's model.
        """
        raw = self._documents.values[self.test] if values is None else values
        if self._model != DEFAULT_MODEL:
            from relctx.contexts.protocol.other_models import predict  # See `modelling`.

            frame = self._frame()
            chosen = (np.flatnonzero(flags).tolist() for flags in feature_sets)
            test_values = self._values(raw)
            return np.array(
                [predict(self._model, frame, columns, test_values) for columns in chosen]
            )
        columns = np.flatnonzero(feature_sets.any(axis=0))
        labels = self._documents.labels[self.train]
        test = self._code(raw).take(columns, axis=1)
        counts = count(self.codes(columns).T, self.sizes[columns], labels, 2, with_pairs=True)
        shown = np.where(feature_sets.take(columns, axis=1)[:, None], test, MISSING)
        rows = shown.reshape(len(feature_sets) * len(test), len(columns))
        return aode_log_joint(counts, rows).reshape(len(feature_sets), len(test), 2)

    def _frame(self) -> Frame:
        """The training fold as a frame. Numbers are binned only if the model needs that."""
        documents = self._documents
        sizes = np.where(self._is_coded(), np.maximum(self.sizes, 1), NUMERIC)
        values, labels = self._values(documents.values[self.train]), documents.labels[self.train]
        return Frame(values, sizes, labels, 2, documents.names)

    def _values(self, values: Floats) -> Floats:
        """Raw values in the form of `_frame`."""
        codes = self._code(values)
        return np.where(self._is_coded(), np.where(codes == MISSING, np.nan, codes), values)

    def _is_coded(self) -> Flags:
        """Whether the model gets each feature as codes, and not as raw numbers."""
        return self._documents.is_nominal | takes_bins(self._model)

    def _code(self, values: Floats) -> Codes:
        """Raw values as codes. A nominal value that is unseen in training counts as missing."""
        codes = bin_codes(values, self._cuts)
        documents = self._documents
        _code_nominal(documents.values, self.train, documents.is_nominal, values, codes, self.sizes)
        return codes


def call_every_kernel() -> None:
    """Model a toy group, so that numba compiles a split's kernels or loads them from its cache."""
    rows = np.arange(20)
    values, is_nominal = np.column_stack([rows, rows]).astype(np.float64), np.zeros(2, np.bool_)
    toy = Documents(values, rows % 2, rows, ["a", "b"], is_nominal, {"toy": np.arange(2)})
    split = Split(toy, rows < 4, np.random.default_rng(0))
    split.select(1)
    split.log_joints(np.array([[True, True], [False, False]]))


@allocating_kernel
def _code_nominal(
    documents: Floats,
    train: Integers,
    is_nominal: Flags,
    values: Floats,
    codes: Codes,
    sizes: Integers,
) -> None:
    """Number each nominal feature's training values in order, write the codes of `values` into
    `codes`, and write the number of different values into `sizes`."""
    for j in range(len(is_nominal)):
        if not is_nominal[j]:
            continue
        largest = -1
        for row in train:
            largest = int(documents[row, j]) if documents[row, j] > largest else largest
        known = np.empty(largest + 1, np.int64)
        for value in range(len(known)):
            known[value] = MISSING
        for row in train:
            if documents[row, j] >= 0:
                known[int(documents[row, j])] = 0
        sizes[j] = 0
        for value in range(len(known)):
            if known[value] != MISSING:
                known[value], sizes[j] = sizes[j], sizes[j] + 1
        for row in range(len(values)):
            codes[row, j] = (
                known[int(values[row, j])] if 0 <= values[row, j] <= largest else MISSING
            )
