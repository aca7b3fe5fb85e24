import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from relctx.classifiers import PooledLogistic
from relctx.learning.normal_scores import normal_scores


def synthetic(deviation, rows=900, features=6):
    rng = np.random.default_rng(0)
    X, groups = rng.normal(size=(rows, features)), np.arange(rows) % 3
    slopes = 0.7 + deviation * np.cos(np.outer([0, 2, 4], np.arange(1, features + 1)))
    y = rng.random(rows) < expit(groups - 1.5 + (X * slopes[groups]).sum(axis=1))
    return np.column_stack([X, groups]), y


def test_it_is_ridge_regression_on_a_design_with_a_block_for_each_group():
    X, y = synthetic(1)
    scores, members = (
        np.apply_along_axis(normal_scores, 0, X[:, :-1]),
        np.eye(3)[X[:, -1].astype(int)],
    )
    blocks = [scores * member[:, None] / np.sqrt(20) for member in members.T]
    design = np.hstack([scores / np.sqrt(5), *blocks, 1000 * members])
    outside = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-10).fit(
        design, y
    )
    model = PooledLogistic(-1, shared_penalty=5, deviation_penalty=20).fit(X, y)
    assert model.predict_proba(X) == pytest.approx(outside.predict_proba(design), abs=1e-5)


def test_deviations_are_shrunk_hard_only_if_the_groups_are_alike():
    alike, different = (PooledLogistic(-1).fit(*synthetic(size)) for size in (0, 1))
    assert alike.penalties_[1] > 10 * different.penalties_[1]
    assert alike.shared_slopes_ == pytest.approx(np.full(6, 0.7), abs=0.3)


def test_balanced_predictions_do_not_reveal_a_groups_rate():
    X = pd.DataFrame({"group": ["a"] * 50 + ["b"] * 50, "constant": 1.0})
    y = np.repeat([1, 0, 1, 0], [45, 5, 10, 40])
    plain, balanced = (PooledLogistic("group", balanced=flag).fit(X, y) for flag in (False, True))
    assert plain.predict_proba(X[::50])[:, 1] == pytest.approx([0.9, 0.2], abs=1e-4)
    assert balanced.predict_proba(X[::50])[:, 1] == pytest.approx([0.5, 0.5])


def test_an_unseen_group_gets_the_shared_slopes_and_a_missing_value_scores_zero():
    X, y = synthetic(1, features=1)
    model = PooledLogistic(1).fit(X, y)
    highest = normal_scores(X[:, 0]).max()
    expected = [model.intercepts_.mean() + highest * model.shared_slopes_[0], model.intercepts_[2]]
    assert model.predict_proba([[99, 7], [np.nan, 2]])[:, 1] == pytest.approx(expit(expected))


def test_each_label_of_a_nominal_feature_has_its_own_slope():
    X = pd.DataFrame({"genre": ["blog", "news", "shop"] * 30})
    model = PooledLogistic().fit(X, X["genre"] == "news")
    assert (model.selected_, list(model.predict(X[:3]))) == (["genre"] * 3, [False, True, False])


def test_a_group_column_that_does_not_exist_is_named():
    with pytest.raises(ValueError, match="'topic', but X has no such column"):
        PooledLogistic("topic").fit(*synthetic(0))
