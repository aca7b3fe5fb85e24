"""The protocol's settings, and a group's splits or the reason why it has none."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.folding import AUTO, CONTENT, HOST
from relctx.contexts.protocol.modelling import DEFAULT_MODEL, POOLED_MODEL
from relctx.contexts.protocol.split import BINS, INNER_FOLDS, Split
from relctx.evaluation.splits import stratified_folds
from relctx.learning.arrays import Integers
from relctx.learning.search.best_first import PATIENCE
from relctx_studies.grouping.groups import MIN_CLASS_SIZE

UNTESTED = -1
"""The class of a document that counts in no test, because its stratum lacks the other class."""
_FEWEST_FAMILIES = 3
"""One is tested, and the selection of features needs two more."""


@dataclass(frozen=True)
class Settings:
    """The choices of the cross-validation, as `context_gains` documents them."""

    folds: int = 10
    repeats: int = 10
    inner_repeats: int = 1
    fold_by: str = AUTO
    model: str = DEFAULT_MODEL

    @property
    def folds_by_column(self) -> bool:
        return self.fold_by not in (AUTO, CONTENT, HOST)

    @property
    def overlap(self) -> float:
        """What the splits' overlap adds to the variance of their mean, as a share of their own.

        Nadeau and Bengio take the ratio of a test set to a training set. That is too little for the
        pooled model, which is linear and draws no sample, so that its repeats are alike. On random
        labels, two documents then help to predict each other in equal measure, and that makes
        the variance 1 + 2/pi times that of independent folds.
        """
        usual = 1 / (self.folds - 1)
        if self.model != POOLED_MODEL:
            return usual
        return max(usual, (1 + 2 / math.pi - 1 / self.repeats) / self.folds)

    def as_stored(self) -> dict[str, Any]:
        """These settings and the protocol's constants, as a run records them."""
        return asdict(self) | {"bins": BINS, "inner_folds": INNER_FOLDS, "patience": PATIENCE}

    def fitted_to(self, groups: Sequence[Documents]) -> Self:
        """These settings, unless the column of `--fold-by` has no more values than there are folds.

        Then each value is a fold, and there is one repeat, because all repeats would be alike.
        """
        families = len(np.unique(np.concatenate([group.clusters for group in groups])))
        if not self.folds_by_column or not _FEWEST_FAMILIES <= families <= self.folds:
            return self
        return replace(self, folds=families, repeats=1)


def make_folds(
    documents: Documents, seed: Sequence[int], settings: Settings
) -> list[tuple[Integers, np.random.Generator]] | None:
    """For each repeat, the fold of each document and a random generator to continue with.

    Returns None if a class is too small, or if some test fold would lack a class.
    """
    if documents.balanced_size < MIN_CLASS_SIZE:
        return None
    classes, repeats = np.where(documents.weights > 0, documents.labels, UNTESTED), []
    for rng in np.random.default_rng(seed).spawn(settings.repeats):
        folds = draw_folds(classes, documents.clusters, settings.folds, rng)
        if documents.strata is not None:  # The thesis's protocol moves no cluster.
            folds = with_every_class(folds, classes, documents.clusters, settings.folds)
        if not _class_counts(classes, folds, settings.folds).all():
            return None
        repeats.append((folds, rng))
    return repeats


def draw_folds(
    classes: Integers, clusters: Integers, n_folds: int, rng: np.random.Generator
) -> Integers:
    """Folds that spread each class evenly, and the `UNTESTED` documents too."""
    spread = np.where(classes == UNTESTED, classes.max() + 1, classes)
    return stratified_folds(spread, clusters, n_folds, rng)


def with_every_class(
    folds: Integers, classes: Integers, clusters: Integers, n_folds: int
) -> Integers:
    """Give each fold that lacks a class the smallest cluster with it that another can spare."""
    filled = _class_counts(classes, folds, n_folds)
    if filled.all():
        return folds
    held = _class_counts(classes, clusters, clusters.max() + 1)
    fold_of = np.zeros(len(held), np.int64)
    fold_of[clusters] = folds
    for fold, lacking in np.argwhere(filled == 0):
        is_spare = (held[:, lacking] > 0) & ((filled[fold_of] > held) | (held == 0)).all(axis=1)
        if not filled[fold, lacking] and is_spare.any():
            smallest = np.where(is_spare, held.sum(axis=1), np.inf).argmin()
            filled[fold_of[smallest]] -= held[smallest]
            filled[fold] += held[smallest]
            fold_of[smallest] = fold
    return fold_of[clusters]


def _class_counts(classes: Integers, owners: Integers, n_owners: int) -> Integers:
    """A row for each fold or cluster, and a column for each class that is tested."""
    is_tested, n_classes = classes != UNTESTED, classes.max() + 1
    cells = n_classes * owners[is_tested] + classes[is_tested]
    return np.bincount(cells, minlength=n_owners * n_classes).reshape(n_owners, n_classes)


def make_splits(
    documents: Documents, seed: Sequence[int], settings: Settings
) -> list[Split] | None:
    """Every split of the repeated cross-validation, or None if the group cannot be modelled."""
    repeats = make_folds(documents, seed, settings)
    if repeats is None:
        return None
    return [
        Split(documents, folds == fold, split_rng, settings.model)
        for folds, rng in repeats
        for fold, split_rng in enumerate(rng.spawn(settings.folds))
    ]


def why_not_modelled(documents: Documents, settings: Settings) -> str:
    """The note that tells a user why a group has no splits, and what to do about it."""
    others, relevant = np.bincount(documents.labels, minlength=2)
    if min(relevant, others) >= MIN_CLASS_SIZE:
        if documents.balanced_size < MIN_CLASS_SIZE:
            return (
                f"Only {documents.balanced_size} relevant documents can be paired with a "
                "non-relevant one that has as many votes, and the same value of each unit that is "
                f"held fixed; a model needs {MIN_CLASS_SIZE}. Merge groups or add judgements."
            )
        if settings.folds_by_column:
            return (
                f"--fold-by {settings.fold_by} needs {_FEWEST_FAMILIES} or more values in a group, "
                "and both classes in each test fold. Lower --folds, or fold by another column."
            )
        kind, sharing = "pages", "identical"
        if settings.fold_by == HOST:
            kind, sharing = "hosts", "a host's"
        elif settings.fold_by == AUTO:
            kind, sharing = "pages, hosts or topics", "a unit's"
        return (
            f"Too few different {kind} to put both classes in each of {settings.folds} test folds "
            f"({sharing} pages share a fold). Lower --folds."
        )
    advice = "Merge groups or add judgements."
    if not relevant + others:
        advice = "See `relctx groups` for its missing pages and ties."
    elif not relevant or not others:
        advice = "Check which grades `relctx import --relevant` counts, or merge groups."
    return (
        f"{relevant} relevant and {others} non-relevant documents; "
        f"a model needs {MIN_CLASS_SIZE} of each. {advice}"
    )
