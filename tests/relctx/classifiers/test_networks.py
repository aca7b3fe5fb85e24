from functools import cache

import networkx as nx
import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import GaussianNB

from relctx.classifiers import KDB, TAN, GaussianNaiveBayes
from support import dependent_table

X, Y = dependent_table(0, rows=200, features=6)


@cache
def shared_given_class(i, j):
    return sum((c == Y).mean() * mutual_info_score(X[c == Y, i], X[c == Y, j]) for c in range(3))


def test_tan_is_the_maximum_spanning_tree_from_the_first_feature():
    complete = nx.Graph()
    complete.add_weighted_edges_from(
        (f"x{i}", f"x{j}", shared_given_class(i, j)) for i in range(6) for j in range(i)
    )
    expected = nx.bfs_tree(nx.maximum_spanning_tree(complete), "x0")
    model = TAN(categories="all").fit(X, Y)
    assert set(model.network_.edges) == {*expected.edges, *(("class", node) for node in expected)}
    assert model.n_parameters_ == 3 * (1 + 3 + 5 * 9)


@pytest.mark.parametrize("k", [0, 2, 9])
def test_kdb_follows_its_definition(k):
    ranked = sorted(range(6), key=lambda j: -mutual_info_score(X[:, j], Y))
    parents = {
        j: sorted(ranked[:place], key=lambda i: -shared_given_class(i, j))[:k]
        for place, j in enumerate(ranked)
    }
    model = KDB(k=k, categories="all").fit(X, Y)
    assert model.parents_ == {
        f"x{j}": [f"x{i}" for i in given_by] for j, given_by in parents.items()
    }
    for row in dependent_table(1, rows=10, features=6)[0]:
        scores = np.bincount(Y) + 0.5
        for j, given_by in parents.items():
            given = (X[:, given_by] == row[given_by]).all(axis=1)
            both = np.bincount(Y[given & (X[:, j] == row[j])], minlength=3)
            scores *= (both + 0.5) / (np.bincount(Y[given], minlength=3) + 1.5)
        assert model.predict_proba([row])[0] == pytest.approx(scores / scores.sum())


def test_gaussian_naive_bayes_is_scikit_learns_with_a_smoothed_prior():
    values, labels = load_wine(return_X_y=True)
    plain = GaussianNB(priors=(np.bincount(labels) + 1) / (len(labels) + 3), var_smoothing=0)
    model = GaussianNaiveBayes().fit(values, labels)
    expected = plain.fit(values, labels).predict_proba(values)
    assert model.predict_proba(values) == pytest.approx(expected, abs=1e-7)
    values[:, 0], rest = np.nan, values[:, 1:]
    expected = plain.fit(rest, labels).predict_proba(rest)
    assert model.predict_proba(values) == pytest.approx(expected, abs=1e-7)
