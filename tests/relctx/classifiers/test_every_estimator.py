"""What holds for every estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from relctx import classifiers, selection
from relctx.classifiers import AODE, KDB, EqualFrequencyBinner, Imputer, MDLDiscretizer, NaiveBayes
from relctx.classifiers.trees.forests import Forest
from relctx.evaluation import WekaKFold
from relctx.model_names import MODELS, make_model
from relctx.selection import CFS, WrapperSelector


def every_estimator():
    for package in (classifiers, selection):
        for name in package.__all__:
            kind = getattr(package, name)
            if kind is WrapperSelector:
                yield kind(NaiveBayes(), search="forward", cv=2)
            else:
                yield kind(trees=10) if issubclass(kind, Forest) else kind()


def mixed_table():
    """A synthetic table with a column of each type. Each predicts the class, and has gaps."""
    rng = np.random.default_rng(0)
    y = pd.Series(rng.choice(["no", "yes"], 90))
    is_yes = y == "yes"
    table = pd.DataFrame(
        {
            "text": y.map({"no": "a", "yes": "b"}),
            "category": pd.Categorical(is_yes.map({False: "u", True: "v"}), ["v", "u", "w"]),
            "number": is_yes + rng.normal(0, 0.1, 90),
            "nullable": (2 * is_yes).astype("Int64"),
            "flag": is_yes.astype("boolean"),
        }
    )
    return table.mask(rng.random(table.shape) < 0.1).assign(constant=1.5, empty=np.nan), y


@pytest.mark.filterwarnings("ignore:No features were selected")
@pytest.mark.parametrize("estimator", list(every_estimator()), ids=lambda each: type(each).__name__)
def test_scikit_learn_conventions(estimator):
    checks = check_estimator(estimator, on_skip=None)
    skipped = {check["check_name"] for check in checks if check["status"] != "passed"}
    assert skipped <= {"check_array_api_input"}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_takes_a_mixed_table_and_pickles(name):
    X, y = mixed_table()
    model = make_model(name).fit(X[:60], y[:60])
    assert model.score(X[60:], y[60:]) >= 0.8
    assert model.n_parameters_ >= 2
    strange = X[60:].assign(text="unseen", category=None, empty=3.0, number=1e30)
    probabilities = model.predict_proba(strange)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (pickle.loads(pickle.dumps(model)).predict_proba(strange) == probabilities).all()


@pytest.mark.parametrize("name", sorted(MODELS.keys() - {"bsej", "dtnb", "dtnb-as", "snbg"}))
def test_thousands_of_features_do_not_underflow(name):
    """The models left out need time for each pair of features; the next test has them."""
    values = np.random.default_rng(0).integers(0, 2, (6, 2000)).astype(float)
    values[:, 0], values[:, 1] = 7, np.nan
    probabilities = make_model(name).fit(values, [0, 1] * 3).predict_proba(values)
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_only_numbers_that_are_all_0_or_1_are_nominal():
    y = np.arange(20) // 10
    X = np.column_stack([np.arange(20) % 2, np.arange(20) % 7, np.arange(20) * 50])
    assert [known is None for known in NaiveBayes().fit(X, y).categories_] == [False, True, True]
    assert NaiveBayes().fit(X[::2], y[::2]).score(X[1::2] - 1, y[1::2]) == 1


def test_a_columns_type_may_change_only_where_its_meaning_does_not():
    y = np.arange(20) % 2
    table = pd.DataFrame({"x": y})
    for trained, tested in ((bool, float), (int, bool), ("boolean", int), (int, "category")):
        assert NaiveBayes().fit(table.astype(trained), y).score(table.astype(tested), y) == 1
    with pytest.raises(ValueError, match="x holds '0', but its values are like"):
        NaiveBayes().fit(table, y).predict(table.astype(str))


@pytest.mark.parametrize("zone", [None, "Europe/Madrid"])
def test_dates_are_numbers(zone):
    table, y = pd.DataFrame({"day": pd.date_range("2020", periods=20, tz=zone)}), np.arange(20) > 9
    assert NaiveBayes().fit(table[::2], y[::2]).score(table[1::2], y[1::2]) == 1


def test_declared_classes_are_sorted_as_scikit_learn_expects():
    model = NaiveBayes(classes=["yes", "no"]).fit([[0], [1]], ["no", "yes"])
    assert (list(model.classes_), model.predict_proba([[1]]).argmax()) == (["no", "yes"], 1)


def test_a_grid_search_over_a_pipeline():
    values = np.random.default_rng(0).normal(size=(200, 2))
    pipeline = make_pipeline(EqualFrequencyBinner(), AODE())
    search = GridSearchCV(pipeline, {"equalfrequencybinner__bins": [2, 3]})
    best = search.fit(values, values.prod(axis=1) > 0).best_params_
    assert best == {"equalfrequencybinner__bins": 2}


def test_a_mixed_table_passes_through_every_kind_of_step():
    pipeline = make_pipeline(Imputer(), MDLDiscretizer(), CFS(), KDB())
    search = GridSearchCV(pipeline, {"kdb__k": [0, 1]}, cv=WekaKFold(3, 1), error_score="raise")
    assert search.fit(*mixed_table()).best_score_ > 0.9
    assert "constant" not in search.best_estimator_[-1].parents_
