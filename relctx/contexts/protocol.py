"""Both gains of one group: the held-out gain, and the thesis's optimistic one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from relctx.arrays import Flags, Floats, Integers
from relctx.classifiers.base import most_probable
from relctx.compiled import announcing_compilation
from relctx.contexts.documents import Documents
from relctx.contexts.modelling import DEFAULT_MODEL
from relctx.contexts.results import COMBINED, Gain, GroupResult, HeldOut, SplitResults, ThesisGain
from relctx.contexts.training import Split
from relctx.evaluation.measures import HeldOutRows
from relctx.evaluation.significance import TTest, corrected_t, detectable_difference, holm
from relctx.evaluation.splits import stratified_folds
from relctx_studies.groups import MIN_CLASS_SIZE

ALPHA = 0.05
POWER = 0.8
CUTOFFS = (50, 80, 90)
"""The thesis keeps the features selected in at least these percentages of the splits."""

_ANALYSED_IN_A_START = 20_000
"""Documents times repeats, in the time that a process takes to start."""


@dataclass(frozen=True)
class Settings:
    folds: int = 10
    repeats: int = 10
    inner_repeats: int = 1
    fold_by: str = "content"
    model: str = DEFAULT_MODEL


def analyse(documents: Documents, seed: Sequence[int], settings: Settings) -> GroupResult:
    """Select, test and judge each feature category in one group."""
    splits = make_splits(documents, seed, settings)
    if splits is None:
        names = [*documents.categories, COMBINED]
        return GroupResult.unmodelled(names, obstacle(documents, settings))
    selected = np.array([split.select(settings.inner_repeats) for split in splits])
    return judge(documents, splits, selected, settings)


def judge(
    documents: Documents, splits: list[Split], selected: Flags, settings: Settings
) -> GroupResult:
    """Both gains, given the features that each split selected."""
    names = [*documents.categories, COMBINED]
    members = np.zeros((len(names), len(documents.names)), np.bool_)
    members[-1] = True
    for row, columns in zip(members, documents.categories.values(), strict=False):
        row[columns] = True

    tested = _test_rows(documents, splits)
    kept = 100 * selected.sum(axis=0) >= np.array(CUTOFFS)[:, None] * len(splits)
    # The thesis's sets are the same in every split. One count serves them and the split's own.
    fixed, places = np.unique(np.vstack(list(members[:, None] & kept)), axis=0, return_inverse=True)
    log_joints = _log_joints(splits, [np.vstack([own & members, fixed]) for own in selected])
    details = _split_results(tested, splits, log_joints[: len(names)], settings)
    held_out, detectable = _held_out(details.scores, settings)
    thesis = _thesis_gains(
        tested, log_joints[len(names) :], places.reshape(len(names), -1), settings
    )

    rates = selected.mean(axis=0)
    gains = []
    for name, member, own, optimistic in zip(names, members, held_out, thesis, strict=True):
        usual = sorted(np.flatnonzero(member & kept[0]), key=lambda column: -rates[column])
        note = None if optimistic else _no_thesis_gain(splits, member, bool(usual))
        gains.append(Gain(name, own, optimistic, [documents.names[j] for j in usual], note))
    return GroupResult(
        gains, dict(zip(documents.names, rates.tolist(), strict=True)), detectable, details
    )


def combined_gain(documents: Documents, seed: Sequence[int], settings: Settings) -> float | None:
    """The held-out gain of `combined` alone, or None if the group cannot be modelled."""
    splits = make_splits(documents, seed, settings)
    if splits is None:
        return None
    tested = _test_rows(documents, splits)
    selected = [split.select(settings.inner_repeats)[None] for split in splits]
    predicted = most_probable(_log_joints(splits, selected))
    return float(
        50 * (tested.class_rate(predicted, 0) + tested.class_rate(predicted, 1)).mean() - 50
    )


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


def worth_a_process(documents: float, settings: Settings) -> int:
    """How many tasks of so many documents repay the start of a process."""
    if settings.model != DEFAULT_MODEL:
        return 1
    return math.ceil(_ANALYSED_IN_A_START / max(1, documents * settings.repeats))


def make_folds(
    documents: Documents, seed: Sequence[int], settings: Settings
) -> list[tuple[Integers, np.random.Generator]] | None:
    """Each repeat's folds and generator, or None if the group cannot be modelled."""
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


def obstacle(documents: Documents, settings: Settings) -> str:
    """Why a group has no splits."""
    others, relevant = np.bincount(documents.labels, minlength=2)
    if min(relevant, others) >= MIN_CLASS_SIZE:
        kind, sharing = (
            ("hosts", "a host's") if settings.fold_by == "host" else ("pages", "identical")
        )
        return (
            f"Too few different {kind} to put both classes in each of {settings.folds} test folds "
            f"({sharing} pages share a fold). Lower --folds."
        )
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


def _test_rows(documents: Documents, splits: list[Split]) -> HeldOutRows:
    return HeldOutRows(
        np.concatenate([documents.labels[split.test] for split in splits]),
        np.repeat(np.arange(len(splits)), [len(split.test) for split in splits]),
    )


def _split_results(
    tested: HeldOutRows, splits: list[Split], log_joints: Floats, settings: Settings
) -> SplitResults:
    predicted = most_probable(log_joints)
    log_odds = (log_joints[..., 1] - log_joints[..., 0]).round(9)  # Keeps ties tied.
    scores = {
        "accuracy": 100 * tested.accuracy(predicted),
        "true_positive_rate": 100 * tested.class_rate(predicted, 1),
        "true_negative_rate": 100 * tested.class_rate(predicted, 0),
        "auc": tested.auc(log_odds),
    }
    repeats, folds = np.divmod(tested.splits, settings.folds)
    # Each repeat tests every document once.
    order = np.lexsort((repeats, np.concatenate([split.test for split in splits])))
    shape = -1, settings.repeats
    return SplitResults(
        scores,
        folds[order].reshape(shape),
        expit(log_odds[:, order]).reshape(len(log_odds), *shape),
    )


def _held_out(scores: dict[str, Floats], settings: Settings) -> tuple[list[HeldOut], float | None]:
    """Each category's gain, and the smallest gain that a typical one's test would detect."""
    balanced = (scores["true_positive_rate"] + scores["true_negative_rate"]) / 200
    tests = [_test(shares, settings) for shares in balanced]
    # With a single category, `combined` is the same test again.
    distinct = len(tests) if len(tests) > 2 else 1
    adjusted = np.resize(holm([test.p_value for test in tests[:distinct]]), len(tests)).tolist()
    reaches = [detectable_difference(test, ALPHA / distinct, POWER) for test in tests]
    varying = [reach for reach in reaches if reach > 0]
    gains = [
        HeldOut(
            gain=test.mean,
            ci_low=test.ci_low,
            ci_high=test.ci_high,
            p_value=test.p_value,
            p_adjusted=adjusted[i],
            significant=adjusted[i] <= ALPHA and test.mean > 0,
            **{measure: float(values[i].mean()) for measure, values in scores.items()},
        )
        for i, test in enumerate(tests)
    ]
    return gains, float(np.median(varying)) if varying else None


def _thesis_gains(
    tested: HeldOutRows, log_joints: Floats, places: Integers, settings: Settings
) -> list[ThesisGain | None]:
    """For each category, the best of its sets that is not degenerate. `places` says where the set
    of each category and cut-off stands in `log_joints`."""
    predicted = most_probable(log_joints)
    accuracy = tested.accuracy(predicted)
    weaker_rate = np.minimum(*(tested.class_rate(predicted, c).mean(axis=1) for c in (0, 1)))
    gains = []
    for own_places in places:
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
