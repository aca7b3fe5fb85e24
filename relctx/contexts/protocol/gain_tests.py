"""The held-out gain and the thesis gain, with their tests, from the test folds' predictions."""

import numpy as np
from scipy.special import expit

from relctx.contexts.data.documents import Documents
from relctx.contexts.protocol.detectable import detectable_gain
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.results import HeldOut, SplitResults, ThesisGain
from relctx.evaluation.measures import HeldOutRows
from relctx.evaluation.significance import TTest, corrected_t, holm
from relctx.learning.arrays import Floats, Integers
from relctx.learning.decisions import most_probable

ALPHA = 0.05
CUTOFFS = (50, 80, 90)
"""The thesis keeps the features selected in at least these percentages of the splits."""


def _test(shares: Floats, settings: Settings) -> TTest:
    """Test whether accuracies, given as fractions, differ from 50%. They are rounded first, so
    that floating-point error does not look like a small but constant gain."""
    return corrected_t((100 * shares - 50).round(10), n_train=1, n_test=settings.overlap)


def split_results(
    tested: HeldOutRows, tests: list[Integers], log_joints: Floats, settings: Settings
) -> SplitResults:
    """Each split's scores and each document's predictions, for every category."""
    predicted = most_probable(log_joints)
    log_odds = (log_joints[..., 1] - log_joints[..., 0]).round(9)  # Rounding keeps ties exact.
    scores = {
        "accuracy": 100 * tested.accuracy(predicted),
        "true_positive_rate": 100 * tested.class_rate(predicted, 1),
        "true_negative_rate": 100 * tested.class_rate(predicted, 0),
        "auc": tested.auc(log_odds),
    }
    repeats, folds = np.divmod(tested.splits, settings.folds)
    # Each repeat tests every document once.
    order = np.lexsort((repeats, np.concatenate(tests)))
    shape = -1, settings.repeats
    return SplitResults(
        scores,
        folds[order].reshape(shape),
        expit(log_odds[:, order]).reshape(len(log_odds), *shape),
    )


def held_out_gains(
    documents: Documents, scores: dict[str, Floats], settings: Settings
) -> tuple[list[HeldOut], float | None]:
    """Each category's gain, and the true gain that these tests would detect."""
    balanced = (scores["true_positive_rate"] + scores["true_negative_rate"]) / 200
    tests = [_test(shares, settings) for shares in balanced]
    # With a single category, `combined` is the same test again.
    distinct = len(tests) if len(tests) > 2 else 1
    adjusted = np.resize(holm([test.p_value for test in tests[:distinct]]), len(tests)).tolist()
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
    return gains, detectable_gain(documents, tests, ALPHA / distinct, settings)


def thesis_gains(
    tested: HeldOutRows, log_joints: Floats, positions: Integers, settings: Settings
) -> list[ThesisGain | None]:
    """For each category, the gain of its best feature set, or None if all its sets are degenerate.

    A set is degenerate if it predicts one class correctly less than half of the time. `positions`
    has a row for each category and a column for each cut-off, and indexes `log_joints`.
    """
    predicted = most_probable(log_joints)
    accuracy = tested.accuracy(predicted)
    weaker_rate = np.minimum(*(tested.class_rate(predicted, c).mean(axis=1) for c in (0, 1)))
    gains = []
    for own_positions in positions:
        tests = [
            (_test(accuracy[position], settings), cutoff)
            for position, cutoff in zip(own_positions, CUTOFFS, strict=True)
            if weaker_rate[position].round(12) >= 0.5
        ]
        candidates = (
            ThesisGain(test.mean, test.mean > 0 and test.p_value <= ALPHA / len(CUTOFFS), cutoff)
            for test, cutoff in tests
        )
        gains.append(max(candidates, key=lambda result: result.thesis_gain, default=None))
    return gains
