import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from relctx.classifiers import AODE, EqualFrequencyBinner, NaiveBayes

X = [["a", "u"], ["a", "v"], ["b", "v"], ["b", None], ["a", "u"]]
Y = ["no", "no", "yes", "yes", "yes"]


def normalised(*scores):
    return pytest.approx(np.array([scores]) / sum(scores), abs=1e-12)


def test_naive_bayes_by_hand():
    # (n(c) + 1) / 7 * P(a | c) * P(v | c). Of the "yes" rows, two know the second feature.
    expected = normalised(3 / 7 * 3 / 4 * 2 / 4, 4 / 7 * 2 / 5 * 2 / 4)
    assert NaiveBayes().fit(X, Y).predict_proba([["a", "v"]]) == expected


def test_aode_by_hand():
    # P(c, b) P(v | c, b) + P(c, v) P(b | c, v). Five rows know the first parent, four the second.
    expected = normalised(1 / 9 * 1 / 2 + 2 / 8 * 1 / 3, 3 / 9 * 2 / 3 + 2 / 8 * 2 / 3)
    assert AODE().fit(X, Y).predict_proba([["b", "v"]]) == expected


def test_aode_without_an_eligible_parent_is_naive_bayes():
    expected = NaiveBayes().fit(X, Y).predict_proba(X)
    assert AODE(min_parent_count=9).fit(X, Y).predict_proba(X) == pytest.approx(expected)


@pytest.mark.parametrize("model", [NaiveBayes, AODE])
def test_unseen_and_missing_values_are_skipped(model):
    alone = model().fit([row[:1] for row in X], Y).predict_proba([["a"]] * 3)
    rows = [["a", "new"], ["a", None], ["a", np.nan]]
    assert model().fit(X, Y).predict_proba(rows) == pytest.approx(alone)
    assert model().fit(X, Y).predict_proba([[None, "new"]]) == normalised(3, 4)


def test_declared_values_and_classes_enter_the_smoothing():
    frame = pd.DataFrame({"x": pd.Categorical(["a", "b"], ["a", "b", "c"])})
    model = NaiveBayes(classes=[0, 1, 2]).fit(frame, [0, 1])
    assert model.predict_proba(frame[:1]) == normalised(2 * 2 / 4, 2 * 1 / 4, 1 * 1 / 3)


@pytest.mark.parametrize("model", [NaiveBayes, AODE])
def test_thousands_of_features_do_not_underflow(model):
    values = np.random.default_rng(0).integers(0, 2, (6, 2000)).astype(float)
    values[:, 0], values[:, 1] = 7, np.nan
    fitted = model().fit(values, [0, 1] * 3)
    assert fitted.predict_proba(values).sum(axis=1) == pytest.approx(1)
    assert list(fitted.predict(values)) == [0, 1] * 3


def test_aode_rescaling_keeps_the_exact_ratio():
    # 1,500 copies of one feature, which is 0 in two rows of class 0 and one of class 1.
    values = np.tile([[0], [0], [0], [1]], 1500)
    log_p = AODE().fit(values, [0, 0, 1, 1]).predict_log_proba([[0] + [1] * 1499])[0]
    first = np.log([3, 2]) + 1499 * np.log([1 / 4, 1 / 3])
    others = np.log(1499) + np.log([1 * 1 / 2, 2 * 1 / 3]) + 1498 * np.log([1 / 2, 2 / 3])
    expected = np.logaddexp(first, others)
    assert log_p[0] - log_p[1] == pytest.approx(expected[0] - expected[1], rel=1e-10)


def test_a_tie_goes_to_the_earlier_class():
    assert AODE().fit([[0], [0]], ["b", "a"]).predict([[0]]) == ["a"]


@pytest.mark.parametrize(
    ("model", "values", "message"),
    [
        (AODE(), [[0.5], [1.5]], "holds fractions"),
        (AODE(categories=[[0]]), [[0], [1]], "`categories` lacks"),
        (AODE(categories=[]), [[0], [1]], "0 entries for 1 features"),
        (AODE(classes=[0]), [[0], [1]], "`classes` lacks"),
        (AODE(categories=[range(30_000)]), [[0], [1]], "would take 7 GiB"),
        (EqualFrequencyBinner(bins=1), [[0], [1]], "at least 2"),
    ],
)
def test_misuse_is_refused(model, values, message):
    with pytest.raises(ValueError, match=message):
        model.fit(values, [0, 1])


@pytest.mark.parametrize(
    ("values", "bins", "cuts"),
    [
        (range(10), 5, [1.5, 3.5, 5.5, 7.5]),
        ([0] * 95 + [1, 2, 3, 4, 5], 10, [0.5, 1.5, 2.5, 3.5, 4.5]),
        ([1, 2, 3, 3, 3, 3], 2, [2.5]),
        ([1, 2, np.nan, np.nan, np.nan, np.nan], 2, [1.5]),
        ([1, 1, 1, 2, 3, 3, 4, 4, 4, 4], 5, [1.5, 2.5, 3.5]),
        ([7, 7, 7], 10, []),
        ([np.nan, np.nan], 10, []),
    ],
)
def test_equal_frequency_cuts(values, bins, cuts):
    column = np.array(values, float)[:, None]
    assert list(EqualFrequencyBinner(bins=bins).fit(column).cut_points_[0]) == cuts


def test_a_value_on_a_cut_falls_left_and_nan_stays():
    binned = EqualFrequencyBinner(bins=2).fit([[0], [2]]).transform([[-9], [1], [1.1], [np.nan]])
    np.testing.assert_array_equal(binned.ravel(), [0, 0, 1, np.nan])


def test_a_grid_search_over_a_pipeline():
    values = np.random.default_rng(0).normal(size=(200, 2))
    pipeline = make_pipeline(EqualFrequencyBinner(), AODE())
    search = GridSearchCV(pipeline, {"equalfrequencybinner__bins": [2, 3]})
    assert search.fit(values, values.prod(axis=1) > 0).best_params_ == {
        "equalfrequencybinner__bins": 2
    }


def refused_on_purpose(estimator):
    reason = "It fits on fractions, which a model of categories refuses."
    return {"check_positive_only_tag_during_fit": reason} if is_classifier(estimator) else {}


@parametrize_with_checks(
    [NaiveBayes(), AODE(), EqualFrequencyBinner()], expected_failed_checks=refused_on_purpose
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
