import numpy as np
import pandas as pd
import pytest

from relctx.classifiers import EqualFrequencyBinner, Imputer, MDLDiscretizer, NaiveBayes
from support import rows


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


def test_mdl_cuts_only_where_the_gain_pays_for_it():
    # A pure cut of 2 + 2 rows gains 1 bit, and costs (log2 3 + log2 7 - 2) / 4 = 0.6.
    table = pd.DataFrame({"x": [1.0, 2, 3, 4], "noise": [1.0, 3, 2, 4], "text": list("abab")})
    fitted = MDLDiscretizer().fit(table, [0, 0, 1, 1])
    assert [cuts if cuts is None else list(cuts) for cuts in fitted.cut_points_] == [
        [2.5],
        [],
        None,
    ]
    new = pd.DataFrame({"x": [2.5, 9, None], "noise": 0.0, "text": "z"})
    assert rows(fitted.transform(new)) == [(0, 0, "z"), (1, 0, "z"), (None, 0, "z")]


def test_imputation_uses_the_training_mean_and_the_earliest_mode():
    colour = pd.Categorical(["red", "blue", None], ["red", "blue"])
    table = pd.DataFrame({"x": [1, 4, None], "colour": colour, "text": ["b", "b", None]})
    assert rows(Imputer().fit(table).transform(table[2:])) == [(2.5, "red", "b")]


@pytest.mark.parametrize("dtype", ["int64", "float64", "Int64", "object"])
def test_small_whole_numbers_are_quantities_like_any_others(dtype):
    years = pd.DataFrame({"years": np.arange(0, 30, 2).repeat(2)}).astype(dtype)
    is_senior = np.arange(30) >= 14
    for X, unseen in ((years, years[:2] + np.c_[[3, 21]]), (years.to_numpy(), [[3], [21]])):
        model = NaiveBayes().fit(X, is_senior)
        assert model.categories_ == [None]
        assert model.predict(unseen).tolist() == [False, True]


def test_codes_are_declared_by_their_type_or_by_categories():
    X, y = pd.DataFrame({"code": [1, 2, 3, 40] * 2}), [0, 1, 0, 1] * 2
    by_type = NaiveBayes().fit(X.astype("category"), y)
    by_setting = NaiveBayes(categories="all").fit(X, y)
    assert by_type.categories_[0].tolist() == by_setting.categories_[0].tolist() == [1, 2, 3, 40]
    assert by_setting.predict(X).tolist() == y
    with pytest.raises(ValueError, match="categories"):
        NaiveBayes(categories="some").fit(X, y)
