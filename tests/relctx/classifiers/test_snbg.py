from itertools import combinations
from math import lgamma, log

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, chi2_contingency

from relctx.classifiers import AODE, SNBG, GroupedAODE
from relctx.classifiers.bayes.grouping import CRITERIA, group_cases


@pytest.mark.parametrize("joining", CRITERIA)
@pytest.mark.parametrize("grouping", CRITERIA)
def test_example_2_discards_the_redundant_variable(joining, grouping):
    """C -> X -> Y, with the 1,000 rows in the example's exact proportions."""
    shares = [(c, x, y) for c in (0, 1) for x in (0, 1) for y in (0, 1)]
    counts = [round(500 * (0.2, 0.8)[x == c] * (0.15, 0.85)[y == x]) for c, x, y in shares]
    table = pd.DataFrame(np.repeat(shares, counts, axis=0), columns=["C", "X", "Y"])
    model = SNBG(joining=joining, grouping=grouping).fit(table[["X", "Y"]], table["C"])
    assert (model.joined_, model.n_cases_, model.selected_) == ([["X", "Y"]], [2], ["X"])
    new = pd.DataFrame({"X": [1, 1], "Y": [0, 1]})
    assert model.predict_proba(new)[:, 1] == pytest.approx(401 / 502)


def test_leave_one_out_joining_by_hand():
    # Left out, a row of exclusive-or has P = (4 * 2/7) / (4 * 2/7 + 5 * 1/8) = 0.65 under the join,
    # and (4 * (2/5)^2) / (4 * (2/5)^2 + 5 * (3/6)^2) = 0.34 apart.
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 2)
    assert SNBG(joining="l1o", grouping=None).fit(X, X[:, 0] ^ X[:, 1]).joined_ == [["x0", "x1"]]
    # If the class is x0: 0.65 under the join, and (4 * 4/5 * 2/5) / (that + 5 * 1/6 * 3/6) = 0.75.
    assert SNBG(joining="l1o", grouping=None).fit(X, X[:, 0]).joined_ == [["x0"], ["x1"]]


def test_likelihood_ratio_grouping_by_hand():
    # 15:5 against 5:15 gives G = 10.5, and 14:6 against 6:14 gives 6.58. The 1% point is 6.63.
    assert list(group_cases(np.array([[15, 5], [5, 15]]), "lrt")) == [0, 1]
    assert list(group_cases(np.array([[14, 6], [6, 14]]), "lrt")) == [0, 0]


def difference(a, b, criterion):
    """The score of two cases apart, less their score together."""
    if criterion == "lrt":
        table = np.array([a, b])[:, a + b > 0]
        return chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic

    def score(counts, size):
        if criterion == "l1o":
            return sum(n * log(n / (sum(counts) + 2)) for n in counts if n)
        cells = sum(lgamma(size / 3 + n) - lgamma(size / 3) for n in counts)
        return cells + lgamma(size) - lgamma(size + sum(counts))

    return score(a, 1) + score(b, 1) - score(a + b, 2)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(5))
def test_grouping_equals_a_search_of_all_pairs(criterion, seed):
    rng = np.random.default_rng(seed)
    counts = np.array([rng.multinomial(20 + 7 * i, rng.dirichlet([2] * 3)) for i in range(10)])
    groups = [[i] for i in range(10)]
    while pairs := list(combinations(groups, 2)):
        scores = [difference(*(counts[g].sum(axis=0) for g in pair), criterion) for pair in pairs]
        level = 0.01 / sum(1 / n for n in range(1, len(pairs) + 1))
        if min(scores) > (chi2.isf(level, 2) if criterion == "lrt" else 0):
            break
        kept, gone = pairs[np.argmin(scores)]
        groups.remove(gone)
        kept += gone
    found = group_cases(counts, criterion)
    assert 1 < len(groups) < 10
    assert [list(np.flatnonzero(found == g)) for g in range(len(groups))] == list(
        map(sorted, groups)
    )


def test_grouped_aode_is_aode_on_the_groups():
    X = np.array([[a, b, n] for a in range(4) for b in range(2) for n in range(2)] * 5)
    y = (X[:, 0] < 2) | (X[:, 1] == 1)
    model = GroupedAODE(categories="all").fit(X, y)
    assert (list(model.groups_["x0"]), model.selected_) == ([0, 0, 1, 1], ["x0", "x1"])
    merged = np.column_stack([X[:, 0] // 2, X[:, 1]])
    plain = AODE().fit(merged, y)
    assert model.predict_proba(X) == pytest.approx(plain.predict_proba(merged))
    assert model.n_parameters_ == plain.n_parameters_ == 2 * (4**2 + 4 + 1)
