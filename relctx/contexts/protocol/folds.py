"""The protocol's settings, and a group's splits or the reason why it has none."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.folding import CONTENT, HOST
from relctx.contexts.protocol.modelling import DEFAULT_MODEL
from relctx.contexts.protocol.split import BINS, INNER_FOLDS, Split
from relctx.evaluation.splits import stratified_folds
from relctx.learning.arrays import Integers
from relctx.learning.search.best_first import PATIENCE
from relctx_studies.grouping.groups import MIN_CLASS_SIZE

_FEWEST_FAMILIES = 3
"""One is tested, and the selection of features needs two more."""


@dataclass(frozen=True)
class Settings:
    """The choices of the cross-validation, as `context_gains` documents them."""

    folds: int = 10
    repeats: int = 10
    inner_repeats: int = 1
    fold_by: str = CONTENT
    model: str = DEFAULT_MODEL

    def as_stored(self) -> dict[str, Any]:
        """These settings and the protocol's constants, as a run records them."""
        return asdict(self) | {"bins": BINS, "inner_folds": INNER_FOLDS, "patience": PATIENCE}

    def fitted_to(self, groups: Sequence[Documents]) -> Self:
        """These settings, unless the column of `--fold-by` has no more values than there are folds.

        Then each value is a fold, and there is one repeat, because all repeats would be alike.
        """
        families = len(np.unique(np.concatenate([own.clusters for own in groups])))
        if self.fold_by in (CONTENT, HOST) or not _FEWEST_FAMILIES <= families <= self.folds:
            return self
        return replace(self, folds=families, repeats=1)


def make_folds(
    documents: Documents, seed: Sequence[int], settings: Settings
) -> list[tuple[Integers, np.random.Generator]] | None:
    """For each repeat, the fold of each document and a random generator to continue with.

    Returns None if a class is too small, or if some test fold would lack a class.
    """
    if np.bincount(documents.labels, minlength=2).min() < MIN_CLASS_SIZE:
        return None
    repeats = []
    for rng in np.random.default_rng(seed).spawn(settings.repeats):
        folds = stratified_folds(documents.labels, documents.clusters, settings.folds, rng)
        if not np.bincount(2 * folds + documents.labels, minlength=2 * settings.folds).all():
            return None
        repeats.append((folds, rng))
    return repeats


def make_splits(
    documents: Documents, seed: Sequence[int], settings: Settings
) -> list[Split] | None:
    """Every split of the repeated cross-validation, or None if the group cannot be modelled."""
    repeats = make_folds(documents, seed, settings)
    if repeats is None:
        return None
    return [
        Split(documents, folds == fold, own_rng, settings.model)
        for folds, rng in repeats
        for fold, own_rng in enumerate(rng.spawn(settings.folds))
    ]


def why_not_modelled(documents: Documents, settings: Settings) -> str:
    """The note that tells a user why a group has no splits, and what to do about it."""
    others, relevant = np.bincount(documents.labels, minlength=2)
    if min(relevant, others) >= MIN_CLASS_SIZE:
        if settings.fold_by not in (CONTENT, HOST):
            return (
                f"--fold-by {settings.fold_by} needs {_FEWEST_FAMILIES} or more values in a group, "
                "and both classes in each test fold. Lower --folds, or fold by another column."
            )
        kind, sharing = "pages", "identical"
        if settings.fold_by == HOST:
            kind, sharing = "hosts", "a host's"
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
