"""Both gains of one group: the held-out gain, and the thesis's optimistic one."""

from collections.abc import Sequence

import numpy as np

from relctx.contexts.data.documents import Documents
from relctx.contexts.protocol.folds import Settings, make_splits, why_not_modelled
from relctx.contexts.protocol.gain_tests import CUTOFFS, held_out_gains, split_results, thesis_gains
from relctx.contexts.protocol.results import COMBINED, Gain, GroupResult
from relctx.contexts.protocol.split import Split
from relctx.evaluation.measures import HeldOutRows
from relctx.learning.arrays import Flags, Floats
from relctx.learning.decisions import most_probable


def analyse(documents: Documents, seed: Sequence[int], settings: Settings) -> GroupResult:
    """Select each category's features in every split of one group, and measure their gains."""
    splits = make_splits(documents, seed, settings)
    if splits is None:
        names = [*documents.categories, COMBINED]
        return GroupResult.unmodelled(names, why_not_modelled(documents, settings))
    selected = np.array([split.select(settings.inner_repeats) for split in splits])
    return measure_gains(documents, splits, selected, settings)


def measure_gains(
    documents: Documents, splits: list[Split], selected: Flags, settings: Settings
) -> GroupResult:
    """Both gains of each category, given the features that each split selected.

    The thesis's feature sets are the same in every split. They are scored together with the split's
    own selection, so that each training fold is counted only once.
    """
    names = [*documents.categories, COMBINED]
    members = np.zeros((len(names), len(documents.names)), np.bool_)
    members[-1] = True
    for row, columns in zip(members, documents.categories.values(), strict=False):
        row[columns] = True

    tests = [split.test for split in splits]
    tested = HeldOutRows.of(documents.labels, tests, documents.weights)
    kept = 100 * selected.sum(axis=0) >= np.array(CUTOFFS)[:, None] * len(splits)
    thesis_sets = np.vstack(list(members[:, None] & kept))
    fixed, positions = np.unique(thesis_sets, axis=0, return_inverse=True)
    log_joints = _log_joints(splits, [np.vstack([flags & members, fixed]) for flags in selected])
    details = split_results(tested, tests, log_joints[: len(names)], settings)
    held_out, detectable = held_out_gains(documents, details.scores, settings)
    positions = positions.reshape(len(names), len(CUTOFFS))
    thesis = thesis_gains(tested, log_joints[len(names) :], positions, settings)

    rates = selected.mean(axis=0)
    gains = []
    for name, member, gain, optimistic in zip(names, members, held_out, thesis, strict=True):
        usual = sorted(np.flatnonzero(member & kept[0]), key=lambda column: -rates[column])
        note = None if optimistic else _no_thesis_gain(splits, member, bool(usual))
        gains.append(Gain(name, gain, optimistic, [documents.names[j] for j in usual], note))
    return GroupResult(
        gains, dict(zip(documents.names, rates.tolist(), strict=True)), detectable, details
    )


def combined_gain(documents: Documents, seed: Sequence[int], settings: Settings) -> float | None:
    """The held-out gain of `combined` alone, or None if the group cannot be modelled."""
    splits = make_splits(documents, seed, settings)
    if splits is None:
        return None
    tested = HeldOutRows.of(documents.labels, [split.test for split in splits], documents.weights)
    selected = [split.select(settings.inner_repeats)[None] for split in splits]
    predicted = most_probable(_log_joints(splits, selected))
    rate_sums = tested.class_rate(predicted, 0) + tested.class_rate(predicted, 1)
    return float(50 * rate_sums.mean() - 50)


def _log_joints(splits: list[Split], feature_sets: Sequence[Flags] | Flags) -> Floats:
    """Score each split's feature sets on its test fold. The axes are set, test row and class."""
    pairs = zip(splits, feature_sets, strict=True)
    return np.concatenate([split.log_joints(sets) for split, sets in pairs], axis=1)


def _no_thesis_gain(splits: list[Split], member: Flags, has_usual_features: bool) -> str:
    """The note that says why a category has no thesis gain."""
    if has_usual_features:
        return "No thesis gain: degenerate, with a class rate under 50% at every cut-off."
    if any(len(split.candidates(np.flatnonzero(member))) for split in splits):
        return "No thesis gain: no feature was selected in half of the splits."
    return "No thesis gain: no feature of this category varies in the group."
