import numpy as np
import pandas as pd
import pytest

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
        (AODE(categories=[[0]]), [[0], [1]], "`categories` lacks"),
        (AODE(categories=[]), [[0], [1]], "0 entries for 1 features"),
        (AODE(classes=[0]), [[0], [1]], "`classes` lacks"),
        (
            AODE(categories=[range(30_000)]),
            [[0], [1]],
            "6.7 GiB. The feature with the most values is x0",
        ),
        (EqualFrequencyBinner(bins=1), [[0], [1]], "at least 2"),
    ],
)
def test_misuse_is_refused(model, values, message):
    with pytest.raises(ValueError, match=message):
        model.fit(values, [0, 1])
