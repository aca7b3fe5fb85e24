import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, recall_score, roc_auc_score

from relctx.evaluation import corrected_t
from relctx.evaluation.measures import HeldOutRows
from relctx.evaluation.significance import holm
from relctx.evaluation.splits import balanced_sample, stratified_folds
from support import shared


def test_corrected_t_by_hand():
    # Mean 0.05 and SD 0.10: t = 0.05 / (0.10 * sqrt(1/100 + 1/9)). The 97.5% point is 1.9842.
    differences = 0.05 + 0.1 * np.sqrt(0.99) * np.tile([-1, 1], 50)
    result = corrected_t(differences, n_train=9, n_test=1)
    assert (result.t, result.degrees_of_freedom) == (pytest.approx(1.4367, abs=5e-5), 99)
    assert result.p_value == pytest.approx(0.154, abs=5e-4)
    reach = 1.9842 * 0.05 / 1.4367
    assert (result.ci_low, result.ci_high) == pytest.approx((0.05 - reach, 0.05 + reach), abs=1e-5)


def test_corrected_t_equals_wekas():
    weka = json.loads(shared("reference/weka/ttest.json").read_text())
    result = corrected_t(np.subtract(weka["x"], weka["y"]), n_train=9, n_test=1)
    assert (result.t, result.p_value) == pytest.approx((weka["t"], weka["p"]), abs=1e-9)


def test_differences_without_variance():
    assert corrected_t([0, 0, 0], n_train=9, n_test=1).p_value == 1
    assert corrected_t([2, 2, 2], n_train=9, n_test=1).p_value == 0
    with pytest.raises(ValueError, match="two or more"):
        corrected_t([1], n_train=9, n_test=1)


def test_holm_by_hand():
    # In order: 4 * 0.01, 3 * 0.03, then 2 * 0.04 raised to the one before, and 1 * 0.6.
    assert holm([0.04, 0.01, 0.6, 0.03]) == pytest.approx([0.09, 0.04, 0.6, 0.09])


def test_measures_equal_scikit_learns_in_each_split():
    rng = np.random.default_rng(0)
    splits = np.repeat([0, 1, 2], [12, 20, 9])
    labels, scores = rng.integers(0, 2, 41), rng.integers(0, 4, (2, 41)) / 3
    tested, predicted = HeldOutRows(labels, splits, np.ones(41)), (scores > 0.5).astype(int)
    for ours, theirs, given_to_both in [
        (tested.auc(scores), roc_auc_score, scores),
        (tested.accuracy(predicted), accuracy_score, predicted),
        (tested.class_rate(predicted, 1), recall_score, predicted),
    ]:
        expected = [
            [theirs(labels[splits == s], row[splits == s]) for s in range(3)]
            for row in given_to_both
        ]
        assert ours == pytest.approx(np.array(expected))


@given(st.integers(10, 90), st.integers(10, 90), st.integers(2, 10), st.integers(0, 99))
def test_folds_spread_classes_and_sizes_evenly(negatives, positives, n_folds, seed):
    labels = np.repeat([0, 1], [negatives, positives])
    folds = stratified_folds(labels, np.arange(len(labels)), n_folds, np.random.default_rng(seed))
    for assigned in (folds[labels == 0], folds[labels == 1], folds):
        assert np.ptp(np.bincount(assigned, minlength=n_folds)) <= 1


@given(st.integers(0, 99))
def test_a_cluster_shares_a_fold_and_the_other_rows_even_out_the_folds(seed):
    rng = np.random.default_rng(seed)
    labels, clusters = rng.integers(0, 2, 120), np.r_[[0] * 9, 1, 1, 2, 2, 2, 3:109]
    folds = stratified_folds(labels, clusters, 10, rng)
    assert [len(set(folds[clusters == cluster])) for cluster in range(3)] == [1, 1, 1]
    assert np.bincount(2 * folds + labels, minlength=20).all()


def test_balancing_drops_random_rows_of_the_larger_class_only():
    labels = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 0])
    samples = [
        balanced_sample(np.arange(1, 9), labels, np.random.default_rng(s)) for s in range(40)
    ]
    assert {tuple(labels[sample]) for sample in samples} == {(1, 1, 0, 0)}
    assert set(np.concatenate(samples)) == set(range(1, 9))
