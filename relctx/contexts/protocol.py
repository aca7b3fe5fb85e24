"""Both gains of one group: the held-out gain, and the thesis's optimistic one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relctx.arrays import Flags, Floats
from relctx.classifiers.base import most_probable
from relctx.compiled import announcing_compilation
from relctx.contexts.documents import Documents
from relctx.contexts.results import COMBINED, Gain, GroupResult, HeldOut, ThesisGain
from relctx.contexts.training import Split
from relctx.evaluation.measures import HeldOutRows
from relctx.evaluation.significance import TTest, corrected_t, holm
from relctx.evaluation.splits import stratified_folds
from relctx_studies.groups import MIN_CLASS_SIZE

ALPHA = 0.05
CUTOFFS = (50, 80, 90)
"""The thesis keeps the features selected in at least these percentages of the splits."""


@dataclass(frozen=True)
class Settings:
    folds: int = 10
    repeats: int = 10
    inner_repeats: int = 1


def analyse(documents: Documents, seed: Sequence[int], settings: Settings) -> GroupResult:
    """Select, test and judge each feature category in one group."""
    names = [*documents.categories, COMBINED]
    if obstacle := _too_small(documents):
        return GroupResult.unmodelled(names, obstacle)
    splits = make_splits(documents, seed, settings)
    if splits is None:
        return GroupResult.unmodelled(
            names,
            f"Too few different pages to put both classes in each of {settings.folds} test folds "
            "(identical pages share a fold). Lower --folds.",
        )

    selected = np.array([split.select(settings.inner_repeats) for split in splits])
    members = np.zeros((len(names), len(documents.names)), np.bool_)
    members[-1] = True
    for row, columns in zip(members, documents.categories.values(), strict=False):
        row[columns] = True

    tested = HeldOutRows(
        np.concatenate([documents.labels[split.test] for split in splits]),
        np.repeat(np.arange(len(splits)), [len(split.test) for split in splits]),
    )
    held_out = _held_out(tested, _log_joints(splits, selected[:, None] & members), settings)
    kept = 100 * selected.sum(axis=0) >= np.array(CUTOFFS)[:, None] * len(splits)
    thesis_sets = members[:, None] & kept
    thesis = _thesis_gains(tested, splits, thesis_sets, settings)

    rates = selected.mean(axis=0)
    gains = []
    for name, member, own, optimistic in zip(names, members, held_out, thesis, strict=True):
        usual = sorted(np.flatnonzero(member & kept[0]), key=lambda column: -rates[column])
        note = None if optimistic else _no_thesis_gain(splits, member, bool(usual))
        gains.append(Gain(name, own, optimistic, [documents.names[j] for j in usual], note))
    return GroupResult(gains, dict(zip(documents.names, rates.tolist(), strict=True)))


def compile_kernels() -> None:
    """Analyse a toy group, so that the kernels are compiled once and not in every worker."""
    labels = np.arange(2 * MIN_CLASS_SIZE) % 2
    values = np.column_stack([labels, labels]).astype(np.float64)
    toy = Documents(
        values,
        labels,
        np.arange(len(labels)),
        ["a", "b"],
        np.zeros(2, np.bool_),
        {"toy": np.arange(2)},
    )
    with announcing_compilation():
        analyse(toy, [0], Settings(folds=2, repeats=1))


def make_splits(
    documents: Documents, seed: Sequence[int], settings: Settings
) -> list[Split] | None:
    """Every split of the repeated cross-validation, or None if a test fold would lack a class."""
    splits: list[Split] = []
    for rng in np.random.default_rng(seed).spawn(settings.repeats):
        folds = stratified_folds(documents.labels, documents.contents, settings.folds, rng)
        if not np.bincount(2 * folds + documents.labels, minlength=2 * settings.folds).all():
            return None
        own_rngs = rng.spawn(settings.folds)
        splits += (Split(documents, folds == fold, own) for fold, own in enumerate(own_rngs))
    return splits


def _too_small(documents: Documents) -> str | None:
    others, relevant = np.bincount(documents.labels, minlength=2)
    if min(relevant, others) >= MIN_CLASS_SIZE:
        return None
    mend = "Merge groups or add judgements."
    if not relevant + others:
        mend = "See `relctx groups` for its missing pages and ties."
    elif not relevant or not others:
        mend = "Check which grades `relctx import --relevant` counts, or merge groups."
    return (
        f"{relevant} relevant and {others} non-relevant documents; "
        f"a model needs {MIN_CLASS_SIZE} of each. {mend}"
    )


def _log_joints(splits: list[Split], feature_sets: Sequence[Flags] | Flags) -> Floats:
    """Each split's sets of features, tested on its own test fold: by set, test row and class."""
    pairs = zip(splits, feature_sets, strict=True)
    return np.concatenate([split.log_joints(sets) for split, sets in pairs], axis=1)


def _test(shares: Floats, settings: Settings) -> TTest:
    # Rounding error alone must not look like a steady gain.
    return corrected_t((100 * shares - 50).round(10), n_train=settings.folds - 1, n_test=1)


def _held_out(tested: HeldOutRows, log_joints: Floats, settings: Settings) -> list[HeldOut]:
    predicted = most_probable(log_joints)
    positive, negative = (tested.class_rate(predicted, label) for label in (1, 0))
    accuracy = tested.accuracy(predicted)
    auc = tested.auc((log_joints[..., 1] - log_joints[..., 0]).round(9))  # Keeps ties tied.
    tests = [_test(balanced, settings) for balanced in (positive + negative) / 2]
    adjusted = holm([test.p_value for test in tests]).tolist()
    return [
        HeldOut(
            gain=test.mean,
            ci_low=test.ci_low,
            ci_high=test.ci_high,
            p_value=test.p_value,
            p_adjusted=adjusted[i],
            significant=adjusted[i] <= ALPHA and test.mean > 0,
            accuracy=100 * float(accuracy[i].mean()),
            true_positive_rate=100 * float(positive[i].mean()),
            true_negative_rate=100 * float(negative[i].mean()),
            auc=float(auc[i].mean()),
        )
        for i, test in enumerate(tests)
    ]


def _thesis_gains(
    tested: HeldOutRows, splits: list[Split], sets: Flags, settings: Settings
) -> list[ThesisGain | None]:
    """For each category, the best of its sets (one for each cut-off) that is not degenerate."""
    distinct, places = np.unique(sets.reshape(-1, sets.shape[-1]), axis=0, return_inverse=True)
    predicted = most_probable(_log_joints(splits, [distinct] * len(splits)))
    accuracy = tested.accuracy(predicted)
    weaker_rate = np.minimum(*(tested.class_rate(predicted, c).mean(axis=1) for c in (0, 1)))
    gains = []
    for own_places in places.reshape(sets.shape[:2]):
        tests = [
            (_test(accuracy[place], settings), cutoff)
            for place, cutoff in zip(own_places, CUTOFFS, strict=True)
            if weaker_rate[place].round(12) >= 0.5
        ]
        sound = (
            ThesisGain(test.mean, test.mean > 0 and test.p_value <= ALPHA / len(CUTOFFS), cutoff)
            for test, cutoff in tests
        )
        gains.append(max(sound, key=lambda result: result.thesis_gain, default=None))
    return gains


def _no_thesis_gain(splits: list[Split], member: Flags, has_usual_features: bool) -> str:
    if has_usual_features:
        return "No thesis gain: degenerate, with a class rate under 50% at every cut-off."
    if any(len(split.candidates(np.flatnonzero(member))) for split in splits):
        return "No thesis gain: no feature was selected in half of the splits."
    return "No thesis gain: no feature of this category varies in the group."
