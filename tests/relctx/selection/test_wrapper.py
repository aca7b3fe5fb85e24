from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plain_wrapper import RefitScorer
from relctx.learning.search.aode_factors import Factors, Features, Rows, fill_pairs, fill_singles
from relctx.learning.search.aode_scorer import (
    accuracy,
    score_additions,
    select_features,
    working_space,
)
from relctx.learning.search.best_first import best_first


class AodeScorer:
    def __init__(self, codes, sizes, labels, folds):
        self.rows = Rows.of(labels, folds)
        self.features = Features.of(codes.T, sizes, self.rows)
        self.factors = Factors.empty(self.rows, len(sizes), sizes.max())
        fill_singles(self.rows, self.features, self.factors)

    def empty_merit(self):
        return accuracy(self.factors.prior, self.rows)

    def merits_of_additions(self, subset):
        merits, members = np.zeros(len(self.features.sizes)), np.array(subset, np.int64)
        space = working_space(self.factors)
        for member in members:
            if not self.factors.is_paired[member]:
                fill_pairs(self.rows, self.features, self.factors, member)
        score_additions(self.rows, self.factors, space, members, merits)
        return merits


def problem(seed, n_rows, n_features, missing, repeats=1):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 9, n_features)
    labels = rng.integers(0, 2, n_rows)
    codes = rng.integers(0, sizes, (n_rows, n_features))
    telling = rng.random(codes.shape) < rng.random(n_features) / 2
    codes = np.where(telling, labels[:, None] % sizes, codes)
    codes[rng.random(codes.shape) < missing * rng.integers(0, 2, n_features)] = -1
    folds = np.array([rng.permutation(n_rows) % 5 for _ in range(repeats)])
    return codes.astype(np.int32), sizes, labels, folds


problems = st.builds(
    problem,
    seed=st.integers(0, 10**6),
    n_rows=st.integers(6, 40),
    n_features=st.integers(1, 4),
    missing=st.sampled_from([0, 0.3, 1]),
    repeats=st.integers(1, 2),
)


@settings(max_examples=30)
@given(problems)
def test_the_kernel_scores_every_subset_as_refitting_does(data):
    fast, plain, features = AodeScorer(*data), RefitScorer(*data), range(len(data[1]))
    assert fast.empty_merit() == plain.empty_merit()
    for subset in (s for size in features for s in combinations(reversed(features), size)):
        merits = fast.merits_of_additions(subset)
        for feature in set(features) - set(subset):
            assert merits[feature] == plain.merit((*subset, feature))


@pytest.mark.parametrize("seed", range(4))
def test_the_kernel_selects_what_refitting_selects(seed):
    data = problem(seed, 80, 8, missing=0.2)
    selected = tuple(np.flatnonzero(select_features(data[0].T, *data[1:], [np.arange(8)])))
    assert selected
    assert selected == best_first(RefitScorer(*data))


def test_categories_that_share_working_space_are_searched_as_if_alone():
    codes, sizes, labels, folds = problem(0, 80, 12, missing=0.2, repeats=2)
    categories = [np.arange(3), np.arange(3, 10), np.arange(10, 12)]
    selected = select_features(codes.T, sizes, labels, folds, categories)
    for columns in categories:
        alone = best_first(RefitScorer(codes[:, columns], sizes[columns], labels, folds))
        assert tuple(np.flatnonzero(selected[columns])) == alone


def test_large_subsets_do_not_underflow():
    # Each factor is about 1 / 9, so a plain product of 400 would be zero.
    rng = np.random.default_rng(0)
    labels, folds = np.arange(20) % 2, np.arange(20)[None] // 4
    codes = np.where(rng.random((20, 401)) < 0.1, labels[:, None], rng.integers(0, 8, (20, 401)))
    data = codes.astype(np.int32), np.full(401, 8), labels, folds
    merit = AodeScorer(*data).merits_of_additions(tuple(range(400)))[400]
    assert merit == RefitScorer(*data).merit(range(401))
    assert merit != 0.5  # Scores that underflowed to zero would give 0.5.


class TableScorer:
    def __init__(self, n_features, merits):
        self.n_features, self.merits, self.expanded = n_features, merits, []

    def empty_merit(self):
        return 0.5

    def merits_of_additions(self, subset):
        self.expanded.append(set(subset))
        return [self.merits.get(tuple(sorted({*subset, j})), 0.4) for j in range(self.n_features)]


def test_best_first_backs_out_of_a_dead_end():
    assert best_first(TableScorer(3, {(0,): 0.7, (1,): 0.6, (1, 2): 0.9})) == (1, 2)


def test_ties_go_to_the_earlier_feature_and_tiny_gains_do_not_count():
    assert best_first(TableScorer(3, {(1,): 0.7, (2,): 0.7, (1, 2): 0.700001})) == (1,)


def test_the_search_stops_after_five_expansions_without_gain():
    landscape = TableScorer(9, {(5, 6): 1.0})
    assert best_first(landscape) == ()
    assert landscape.expanded == [set(), {0}, {1}, {2}, {3}]
