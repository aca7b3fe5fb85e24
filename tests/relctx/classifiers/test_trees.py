from functools import cache
from math import exp, lgamma

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.datasets import load_iris
from sklearn.ensemble import BaggingClassifier

from relctx.classifiers import C45, ID3, BayesianTree
from support import dependent_table, read_uci, weka_output


def gain(counts, criterion):
    def impurity(branch):
        return 1 - ((branch / branch.sum()) ** 2).sum() if criterion == "gini" else entropy(branch)

    sizes = counts.sum(axis=1)
    left = (
        sum(n * impurity(branch) for n, branch in zip(sizes, counts, strict=True) if n)
        / sizes.sum()
    )
    found = impurity(counts.sum(axis=0)) - left
    return found / entropy(sizes) if criterion == "gain_ratio" and found > 1e-9 else found


def path(X, y, row, score):
    """The class counts of each node on a row's way, and those of the children of its split."""
    counts = np.bincount(y, minlength=3)
    tables = [np.bincount(3 * column + y, minlength=9).reshape(3, 3) for column in X.T]
    scores = [round(score(table), 7) if (counts > 0).sum() > 1 else 0 for table in tables]
    if max(scores) <= 0:
        return [(counts, None)]
    j = np.argmax(scores)
    in_branch = X[:, j] == row[j]
    return [(counts, tables[j]), *path(X[in_branch], y[in_branch], row, score)]


@pytest.mark.parametrize("criterion", ["information_gain", "gain_ratio", "gini"])
def test_id3_equals_a_plain_recursion(criterion):
    X, y = dependent_table(0, rows=100)
    model = ID3(criterion=criterion, categories="all").fit(X, y)
    score = cache(lambda cells: gain(np.reshape(cells, (3, 3)), criterion))
    for row in dependent_table(1, rows=25)[0]:
        nodes = path(X, y, row, lambda table: score(tuple(table.flat)))
        leaf = [counts for counts, _ in nodes if counts.any()][-1]
        assert model.predict_proba([row])[0] == pytest.approx((leaf + 1) / (leaf.sum() + 3))


def evidence(counts, prior):
    cells = sum(lgamma(n + a) - lgamma(a) for n, a in zip(counts, prior, strict=True))
    return cells + lgamma(sum(prior)) - lgamma(sum(prior) + sum(counts))


def test_smoothing_equals_algorithm_7():
    X, y = dependent_table(0, rows=200)
    prior = np.full(3, 2 / 3)

    def score(table):
        return sum(evidence(branch, prior) for branch in table) - evidence(table.sum(axis=0), prior)

    model = BayesianTree(nonuniform=False, categories="all").fit(X, y)
    assert model.n_leaves_ > 10
    for row in dependent_table(1, rows=25)[0]:
        mixture, weight = 0, 1
        for counts, children in path(X, y, row, score):
            mixture += weight * (counts + prior) / (counts.sum() + 2)
            weight *= 1 if children is None else exp(score(children))
        assert model.predict_proba([row])[0] == pytest.approx(mixture / mixture.sum())


def test_absent_classes_share_one_prior_weight():
    # Two of four classes are absent, so the others get 3 / 3 each. The root's weight is negligible.
    model = BayesianTree(sample_size=3, classes=range(4)).fit([[0], [1]] * 50, [0, 1] * 50)
    assert model.predict_proba([[0]])[0] == pytest.approx(np.array([51, 1, 0.5, 0.5]) / 53)


def test_smoothing_weights_do_not_overflow():
    model = BayesianTree().fit([[0], [1]] * 5000, [0, 1] * 5000)
    assert model.predict_proba([[0]])[0] == pytest.approx(np.array([5001, 1]) / 5002)


def test_c45_prints_the_well_known_rules_for_iris():
    data = load_iris(as_frame=True)
    X = data.data.set_axis(["sl", "sw", "length", "width"], axis=1)
    assert str(C45()) == "C45()"
    assert str(C45().fit(X, data.target_names[data.target])).splitlines() == [
        "if width <= 0.6 then setosa (50 of 50 rows)",
        "if 0.6 < width <= 1.7 and length <= 4.9 then versicolor (47 of 48 rows)",
        "if 0.6 < width <= 1.5 and length > 4.9 then virginica (3 of 3 rows)",
        "if 1.5 < width <= 1.7 and length > 4.9 then versicolor (2 of 3 rows)",
        "if width > 1.7 then virginica (45 of 46 rows)",
    ]


def test_rules_name_values_and_bins():
    table = pd.DataFrame({"sky": ["sun", "rain"] * 20, "heat": np.repeat([0.5, 2.5], 20)})
    assert str(ID3().fit(table, (table["sky"] == "sun") & (table["heat"] > 1))).splitlines() == [
        "if sky = rain then False (20 of 20 rows)",
        "if sky = sun and heat <= 1.5 then False (10 of 10 rows)",
        "if sky = sun and heat > 1.5 then True (10 of 10 rows)",
    ]
    assert str(C45().fit([[1], [1]], ["a", "a"])) == "always a (2 of 2 rows)"


def test_a_row_without_a_value_goes_down_every_branch():
    X, y = [["a"]] * 6 + [["b"]] * 2 + [[None]] * 2, [0] * 6 + [1] * 4
    model = C45(confidence=None, laplace=False).fit(X, y)
    expected = [[6 / 7.5, 1.5 / 7.5], [0, 1], [0.6, 0.4]]
    assert model.predict_proba([["a"], ["b"], [None]]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_c45_does_not_depend_on_the_unit(scale):
    X, y = load_iris(return_X_y=True)
    assert (
        C45().fit(X * scale, y).predict_proba(X * scale) == C45().fit(X, y).predict_proba(X)
    ).all()


@pytest.mark.parametrize("dataset", ["diabetes", "vote", "credit-g", "soybean", "hepatitis"])
def test_pruning_leaves_as_many_leaves_as_weka(dataset):
    X, y = (part[part.index % 3 != 0] for part in read_uci(dataset))
    leaves = [C45(confidence=level).fit(X, y).n_leaves_ for level in (0.25, None)]
    assert weka_output(dataset)["models"]["raw/J48"]["leaves"] == leaves[0] < leaves[1]


def test_a_tree_serves_in_scikit_learns_ensembles():
    X, y = load_iris(return_X_y=True)
    assert (
        BaggingClassifier(C45(), random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    )
