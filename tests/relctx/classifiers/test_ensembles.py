from math import gamma, log

import numpy as np
import pytest
from numpydoc.docscrape import ClassDoc

from relctx.classifiers import (
    C45,
    AdaBoost,
    Bagging,
    BayesianRandomSplit,
    NaiveBayes,
    RandomForest,
)
from support import dependent_table

X, Y = dependent_table(0, rows=150)
NEW = dependent_table(1, rows=40)[0]


def test_bagging_counts_the_votes_of_bootstrap_samples():
    rng = np.random.default_rng(5)
    samples = [rng.integers(150, size=150) for _ in range(7)]
    votes = sum(np.eye(3)[C45().fit(X[rows], Y[rows]).predict(NEW)] for rows in samples)
    found = Bagging(trees=7, random_state=5).fit(X, Y).predict_proba(NEW)
    assert found == pytest.approx((votes + 1 / 3) / 8)


def test_boosting_equals_algorithm_3_with_logarithmic_votes():
    rng, weights, votes = np.random.default_rng(5), np.full(150, 1 / 150), 0
    for _ in range(4):
        rows = rng.choice(150, 150, p=weights)
        tree = C45().fit(X[rows], Y[rows])
        is_right = tree.predict(X) == Y
        beta = weights[~is_right].sum() / weights[is_right].sum()
        votes += log(1 / beta) * np.eye(3)[tree.predict(NEW)]
        weights = np.where(is_right, beta * weights, weights)
        weights /= weights.sum()
    found = AdaBoost(trees=4, random_state=5).fit(X, Y).predict_proba(NEW)
    assert found == pytest.approx(np.exp(votes) / np.exp(votes).sum(axis=1, keepdims=True))


def test_boosting_ends_with_a_perfect_or_a_useless_member():
    flawless = AdaBoost().fit([[0], [1]] * 20, [0, 1] * 20)
    assert list(flawless.weights_) == [log(79)]
    assert len(AdaBoost(NaiveBayes()).fit([[0]] * 30, [0, 1, 2] * 10).weights_) == 1


def test_a_random_split_is_drawn_in_proportion_to_its_posterior():
    def evidence(a, b):
        return gamma(a + 0.5) * gamma(b + 0.5) / gamma(a + b + 1) / gamma(0.5) ** 2

    split = evidence(3, 1) ** 2 / (evidence(3, 1) ** 2 + evidence(4, 4))
    model = BayesianRandomSplit(trees=2000).fit([[0]] * 4 + [[1]] * 4, [0, 0, 0, 1, 0, 1, 1, 1])
    # A split gives 3.5 / 5, and a stop 1 / 2. The bound is four standard errors.
    assert model.predict_proba([[0]])[0, 0] == pytest.approx(0.5 + 0.2 * split, abs=0.009)


@pytest.mark.parametrize("kind", [RandomForest, BayesianRandomSplit])
def test_features_are_drawn_until_one_splits(kind):
    values = np.zeros((80, 30))
    values[:40, 17] = 1
    model = kind(trees=5, features=1, categories=[[0, 1]] * 30).fit(values, values[:, 17])
    assert (model.predict_proba(values[:1])[0, 1]) > 0.9


@pytest.mark.parametrize("kind", [RandomForest, BayesianRandomSplit, Bagging, AdaBoost])
def test_the_seed_decides_an_ensemble(kind):
    first, again, other = (
        kind(trees=5, random_state=s).fit(X, Y).predict_proba(NEW) for s in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first != other).any()
    shared = np.random.RandomState(0)
    one, next_one = (kind(trees=5, random_state=shared).fit(X, Y).predict_proba(NEW) for _ in "ab")
    assert (one != next_one).any()


def test_a_forest_that_would_not_fit_is_refused_by_name():
    with pytest.raises(ValueError, match=r"1000 trees would take over 1 GiB.* x0, with 50000"):
        RandomForest(trees=1000, categories=[range(50_000)]).fit([[0], [1]] * 9, [0, 1] * 9)


@pytest.mark.parametrize("kind", [Bagging, AdaBoost])
def test_an_ensemble_follows_what_its_member_declares(kind):
    X, y = [[10], [20], [30]] * 10, ["a", "b", "a"] * 10
    declared = {"categories": [[10, 20, 30, 40]], "classes": ["a", "b", "c"]}
    model = kind(C45(**declared)).fit(X, y)
    assert (list(model.categories_[0]), list(model.classes_)) == ([10, 20, 30, 40], ["a", "b", "c"])
    assert (model.predict_proba(X) == kind(**declared).fit(X, y).predict_proba(X)).all()
    assert len(kind(C45(**declared), categories=[[10, 20, 30]]).fit(X, y).categories_[0]) == 3


def test_the_random_split_documents_only_the_parameters_that_it_takes():
    documented = {each.name for each in ClassDoc(BayesianRandomSplit)["Parameters"]}
    assert documented == set(BayesianRandomSplit().get_params())
