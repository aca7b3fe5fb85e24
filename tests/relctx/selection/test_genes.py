from functools import cache
from itertools import islice, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax
from scipy.stats import f_oneway, pearsonr

from relctx.classifiers import GaussianNaiveBayes
from relctx.classifiers.base import log_probabilities, train
from relctx.learning.frames import Frame
from relctx.selection import LFSS, AbductionSelector, AnovaFilter
from relctx.selection.genes import anova
from relctx.selection.genes.additions import Additions
from relctx.selection.genes.base import f_statistics
from relctx.selection.genes.k2 import learn_network, likeliest


def expression(seed, samples=24, genes=12, gaps=0.1):
    """Synthetic data: the first genes weakly predict the class, and neighbours correlate."""
    rng = np.random.default_rng(seed)
    y = np.arange(samples) % 2
    X = rng.normal(size=(samples, genes))
    X[:, 1::2] += 1.5 * X[:, ::2]
    X[:, :4] += y[:, None]
    return np.where(rng.random(X.shape) < gaps, np.nan, X), y


def frame(X, y):
    return Frame(X, np.zeros(X.shape[1], int), y, y.max() + 1, [f"g{j}" for j in range(X.shape[1])])


def refitted(X, y):
    """Each sample's log probabilities, from a model of all the others."""
    samples = frame(X, y)
    return np.vstack(
        [
            log_probabilities(train(GaussianNaiveBayes(), samples.rows(~is_tested)), X[is_tested])
            for is_tested in np.eye(len(y), dtype=bool)
        ]
    )


@cache
def refitted_hits(seed, genes):
    X, y = expression(seed)
    return refitted(X[:, genes], y).round(9).argmax(axis=1) == y


def test_closed_form_leave_one_out_equals_refitting():
    X, y = expression(0)
    y[0] = 2  # A class of one sample.
    X[:, 4], X[:, 5], X[:, 6] = 0.1, np.nan, np.where(y == 1, 0.3, X[:, 6])
    X[:, 7], X[:, 8], X[5, 9] = np.arange(24) == 3, np.where(y == 1, np.nan, X[:, 8]), 1e6
    X[:, 10] += 1e4
    model = Additions.leaving_one_out(frame(X, y))
    for genes in [*([j] for j in range(12)), list(range(12))]:
        found = log_softmax(model.adding(genes).scores, axis=1)
        np.testing.assert_allclose(found, refitted(X[:, genes], y), rtol=1e-9, atol=1e-9)


def test_a_class_that_does_not_vary_gets_a_share_of_the_features_variance():
    model = GaussianNaiveBayes().fit([[0], [0], [0], [2], [6]], [0, 0, 0, 1, 1])
    assert list(model.variances_.ravel()) == pytest.approx([np.var([0, 0, 0, 2, 6]) / 4, 4])
    assert list(model.predict_or_abstain([[0], [1.9], [9]], 0.8)) == [0, None, 1]


def by_f(X, y):
    return f_oneway(X[y == 0], X[y == 1], nan_policy="omit").statistic


def test_f_statistics_are_scipys():
    X, y = expression(0)
    assert f_statistics(frame(X, y)) == pytest.approx(by_f(X, y))


@pytest.mark.parametrize("ranking", ["accuracy", "anova"])
@pytest.mark.parametrize("eliminate", [None, 0.1])
@pytest.mark.parametrize("seed", range(2))
def test_lfss_equals_a_plain_search(ranking, eliminate, seed):
    X, y = expression(seed)

    def hits(genes):
        return refitted_hits(seed, tuple(sorted(genes)))

    alone = [hits([j]) for j in range(12)]
    left = list(np.argsort(-by_f(X, y)))
    left.sort(key=lambda j: -alone[j].sum() * (ranking == "accuracy"))
    path, scores = [], []
    while left and (len(path) < 3 or max(scores[-2:]) > max(scores[:-2])):
        path.append(max(left[:4], key=lambda j: hits([*path, j]).sum()))
        right = hits(path)
        scores.append(right.sum())
        left = [j for j in left if j != path[-1] and (alone[j] & ~right).mean() >= (eliminate or 0)]
    found = LFSS(ranking=ranking, limit=4, eliminate=eliminate).fit(X, y)
    assert found.genes_ == path[: np.argmax(scores) + 1]


def test_a_random_ranking_follows_its_seed():
    found = [
        LFSS(ranking="random", limit=1, random_state=s).fit(*expression(0)).genes_
        for s in (1, 1, 2)
    ]
    assert found[0] == found[1] != found[2]


@cache
def kept_in_each_class(gaps):
    X, y = expression(3, genes=24, gaps=gaps)

    def correlated(c, i, j):
        pair = X[y == c][:, [i, j]]
        pair = pair[~np.isnan(pair).any(axis=1)]
        return len(pair) > 3 and pearsonr(*pair.T).confidence_interval().low > 0.15

    kept = [set(), set()]
    for c, j in product((0, 1), np.argsort(-by_f(X, y))):
        if not any(correlated(c, i, j) for i in kept[c]):
            kept[c].add(j)
    return kept


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize(
    ("combine", "join"), [("intersection", set.intersection), ("union", set.union)]
)
def test_the_filter_equals_algorithm_9(gaps, combine, join, monkeypatch):
    monkeypatch.setattr(anova, "_BLOCK", 5)
    X, y = expression(3, genes=24, gaps=gaps)
    kept = kept_in_each_class(gaps)
    assert kept[0] != kept[1]
    assert set(AnovaFilter(combine=combine).fit(X, y).genes_) == join(*kept)


@pytest.mark.parametrize("seed", range(6))
def test_the_likeliest_configurations_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    cases = rng.random((40, 8)) < 0.3
    cases[:, 3:] ^= cases[:, :5] & cases[:, 1:6] | cases[:, 2:7]
    network = learn_network(cases)
    assert any(node.parents for node in network)
    joint = {
        state: sum(
            logs[(*(state[i] for i in parents), state[j])]
            for j, (parents, logs) in enumerate(network)
        )
        for state in product((0, 1), repeat=8)
    }
    assert np.exp(list(joint.values())).sum() == pytest.approx(1)
    found = dict(islice(likeliest(network), 20))
    assert list(found.values()) == pytest.approx(sorted(joint.values(), reverse=True)[:20])
    assert found == pytest.approx({state: joint[state] for state in found})


def test_k2_finds_the_parents():
    a, b, noise = np.array(list(product((False, True), repeat=3)) * 5).T
    network = learn_network(np.column_stack([a, noise, b, a & b]))
    assert [node.parents for node in network] == [(), (), (), (0, 2)]
    assert np.exp(network[3].logs[..., 1]) == pytest.approx(np.array([[1, 1], [1, 11]]) / 12)


@pytest.mark.parametrize(
    "selector",
    [AbductionSelector(), LFSS(limit=None), LFSS(ranking="anova", eliminate=0.02)],
    ids=repr,
)
def test_two_planted_genes_are_found_among_noise_and_constants(selector):
    X, y = np.random.default_rng(0).normal(size=(90, 100)), np.arange(90) % 3
    X[:, 20] += 8 * (y == 1)
    X[:, 70] += 8 * (y == 2)
    X[:, :10] = 5
    assert {20, 70} <= set(selector.fit(X, y).genes_) <= set(range(10, 100))
    assert len(selector.genes_) <= 4
    assert selector.fit(X[:, :10], y).genes_ == []


@pytest.mark.parametrize("model", [GaussianNaiveBayes, LFSS, AnovaFilter, AbductionSelector])
@pytest.mark.parametrize("scale", [1e200, -1e200, 1e-200])
def test_a_gene_too_extreme_to_square_is_refused_by_name(model, scale):
    X, y = expression(0)
    X[:, 2] *= scale
    with pytest.raises(ValueError, match="largest magnitude in g2 "):
        model().fit(pd.DataFrame(X).add_prefix("g"), y)


def test_a_value_too_large_to_square_is_not_classified():
    X, y = expression(0)
    model = GaussianNaiveBayes().fit(X, y)
    X[0, 2] = 1e200
    with pytest.raises(ValueError, match=r"x2 is 1e\+200"):
        model.predict(X)


@pytest.mark.parametrize("scale", [1e49, 1e-49])
def test_the_scale_changes_nothing_within_the_limits(scale):
    X, y = expression(0)
    assert refitted(X * scale, y) == pytest.approx(refitted(X, y))
    for selector in LFSS(), AnovaFilter():
        assert selector.fit(X * scale, y).genes_ == selector.fit(X, y).genes_


def test_a_class_of_tiny_values_is_treated_like_a_class_of_zeros():
    X, y = expression(0, gaps=0)
    tiny, zeros = (X * np.where(y[:, None], 1, scale) for scale in (1e-160, 0))
    assert refitted(tiny, y) == pytest.approx(refitted(zeros, y))
