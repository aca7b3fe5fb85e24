"""`detectable_gain`, by hand and in a small version of its simulation, on synthetic features."""

from dataclasses import replace
from math import sin, sqrt

import numpy as np
import pytest
from scipy import stats

from relctx.contexts.data.documents import Documents
from relctx.contexts.protocol.detectable import detectable_gain
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.group_gains import analyse
from relctx.evaluation import corrected_t
from scripts.simulations.detectable_gain import Simulation, smooth, step


def documents(size=200, features=4, relevant=100):
    """One category of independent features."""
    values = np.random.default_rng(0).normal(size=(size, features))
    labels, names = (np.arange(size) < relevant).astype(np.int64), [*map(str, range(features))]
    categories = {"custom": np.arange(features)}
    return Documents(values, labels, np.arange(size), names, np.zeros(features, bool), categories)


def detectable(group, spread=1, model="aode"):
    """For a test whose 100 splits lie `spread` points from their mean."""
    test = corrected_t([-spread, spread] * 50, n_train=9, n_test=1)
    return detectable_gain(group, [test], 0.05, Settings(model=model))


def test_it_adds_a_margin_for_learning_to_that_of_the_test():
    # A coin's balanced accuracy varies by 50 / sqrt(n) points. A training fold has 180 documents.
    margin_of_test = 50 / sqrt(200) * (stats.t.ppf(0.975, 99) + stats.t.ppf(0.8, 99))
    features = 4 * 199 / 200
    for model, overlap, cost in (
        ("aode", 1 / 10 + 10 / 9, 5.2 * sqrt(features)),
        ("pooled", 1 + 2 / np.pi, 1.6 * (features - 1)),
    ):
        margin = sqrt(overlap * margin_of_test**2 + cost * 50**2 / 180)
        assert detectable(documents(), model=model) == pytest.approx(50 * sin(margin / 50))


def test_the_level_is_corrected_for_the_categories_and_combined():
    group = replace(documents(), categories={"a": np.arange(2), "b": np.arange(2, 4)})
    group = replace(group, values=group.values + 9 * group.labels[:, None])  # No split errs much.
    test = corrected_t([-1, 1] * 10, n_train=9, n_test=1)
    expected = detectable_gain(group, [test], 0.05 / 3, Settings(repeats=2))
    assert analyse(group, [1], Settings(repeats=2)).detectable_gain == pytest.approx(expected)


@pytest.mark.parametrize("model", ["aode", "pooled"])
def test_it_grows_with_all_that_makes_a_gain_harder_to_find(model):
    usual = detectable(documents(), model=model)
    assert detectable(documents(size=100, relevant=50), model=model) > usual
    assert detectable(documents(relevant=40), model=model) > usual
    assert detectable(documents(features=12), model=model) > usual
    assert detectable(documents(), spread=20, model=model) > usual


def test_constant_and_missing_features_do_not_count():
    group = documents(features=6)
    group.values[:, 4], group.values[:, 5] = 7, np.nan
    assert detectable(group) == detectable(documents(features=4))
    assert detectable(replace(group, categories={"flat": np.array([4, 5])})) is None


def test_it_never_exceeds_a_perfect_prediction():
    assert detectable(documents(size=20, features=60, relevant=10)) == 50


@pytest.mark.parametrize("shape", [step, smooth])
def test_a_planted_gain_is_that_of_the_best_threshold(shape):
    relevant = np.arange(200_000) < 60_000
    is_above = shape(np.random.default_rng(0), relevant, 15) > 0
    rates = is_above[relevant].mean(), (~is_above[~relevant]).mean()
    assert rates == pytest.approx((0.65, 0.65), abs=0.01)


@pytest.mark.parametrize(("model", "size"), [("aode", 70), ("aode", 300), ("pooled", 150)])
def test_a_planted_gain_of_that_size_is_found_about_four_times_in_five(model, size):
    settings = Settings(folds=5, repeats=2, model=model)
    simulation = Simulation(documents(size=5000, features=6), settings, np.random.default_rng(1))
    share = np.mean([simulation.power(size, shape, trials=30) for shape in (step, smooth)])
    assert 0.65 <= share <= 0.95  # Three standard errors of 60 trials.
