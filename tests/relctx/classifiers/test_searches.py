"""Each incremental search equals a plain one that refits for every candidate and row."""

from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from relctx.classifiers import BSEJ, DTNB, FSSJ, DecisionTable, SelectiveNaiveBayes
from relctx.classifiers.bayes.attributes import Attribute
from relctx.classifiers.bayes.leave_one_out import LeaveOneOut
from relctx.learning.frames import Sample
from support import dependent_table

pytestmark = pytest.mark.parametrize("seed", range(4))


def probabilities(X, y, row, groups, table=()):
    """Naive Bayes over groups of three-valued columns, times a decision table."""
    classes = np.bincount(y, minlength=3)
    in_cell = np.bincount(y[(X[:, table] == row[list(table)]).all(axis=1)], minlength=3)
    scores = 1.0 + (in_cell if in_cell.any() else classes)
    for group in map(list, groups):
        alike = np.bincount(y[(X[:, group] == row[group]).all(axis=1)], minlength=3)
        scores *= (alike + 1) / (classes + 3 ** len(group))
    return scores / scores.sum()


def left_out(X, y, *model):
    rest = ~np.eye(len(y), dtype=bool)
    return np.array(
        [probabilities(X[train], y[train], X[i], *model) for i, train in enumerate(rest)]
    )


@cache
def rows_right(seed, groups, table):
    X, y = dependent_table(seed)
    return (left_out(X, y, groups, table).round(12).argmax(axis=1) == y).sum()


def greedy(seed, state, moves, *, plateaus=False):
    """A state is the groups of naive Bayes, and the table."""

    def accuracy(state):
        groups, table = state
        return rows_right(seed, frozenset(map(frozenset, groups)), tuple(sorted(table)))

    while options := list(moves(*state)):
        best = max(options[::-1] if plateaus else options, key=accuracy)
        if accuracy(best) + plateaus <= accuracy(state):
            break
        state = best
    return state


def unused(groups):
    return [j for j in range(5) if not any(j in group for group in groups)]


def additions(groups, _):
    return (([*groups, (j,)], ()) for j in unused(groups))


def removals(groups, _):
    return (([other for other in groups if other != group], ()) for group in groups)


def additions_or_joins(groups, _):
    yield from additions(groups, ())
    for group in groups:
        for j in unused(groups):
            yield [(*other, j) if other == group else other for other in groups], ()


def removals_or_joins(groups, _):
    yield from removals(groups, ())
    for a, b in combinations(groups, 2):
        yield [a + b if other == a else other for other in groups if other != b], ()


def table_additions(_, table):
    return (([], (*table, j)) for j in unused([table]))


def moves_out_of_table(groups, table, drop=False):
    for j in table:
        rest = tuple(other for other in table if other != j)
        yield [*groups, (j,)], rest
        yield from [(groups, rest)] * drop


SINGLES = [(j,) for j in range(5)]


@pytest.mark.parametrize(
    ("model", "start", "moves"),
    [
        (SelectiveNaiveBayes(), ([], ()), additions),
        (SelectiveNaiveBayes(direction="backward"), (SINGLES, ()), removals),
        (FSSJ(), ([], ()), additions_or_joins),
        (BSEJ(), (SINGLES, ()), removals_or_joins),
        (DecisionTable(merit="accuracy"), ([], ()), table_additions),
        (DTNB(merit="accuracy"), ([], range(5)), moves_out_of_table),
        (
            DTNB(merit="accuracy", select=True),
            ([], range(5)),
            lambda *s: moves_out_of_table(*s, drop=True),
        ),
    ],
)
def test_a_search_finds_the_same_model(model, start, moves, seed):
    X, y = dependent_table(seed)
    groups, table = greedy(seed, start, moves, plateaus=isinstance(model, DTNB))
    model.set_params(categories="all").fit(X, y)
    assert model.selected_ == [f"x{j}" for j in sorted(sum(groups, tuple(table)))]
    new = dependent_table(seed + 10)[0]
    expected = [probabilities(X, y, row, groups, table) for row in new]
    np.testing.assert_allclose(model.predict_proba(new), expected, rtol=1e-12)


def test_leave_one_out_auc_weighs_each_class_by_its_rows(seed):
    X, y = dependent_table(seed)
    sample = Sample(X.astype(np.int32), np.full(5, 3), y, 3)
    held_out = LeaveOneOut(sample, "auc")
    scores = held_out.times(held_out.prior, Attribute.of(sample, 0).times(Attribute.of(sample, 1)))
    plain = left_out(X, y, [(0, 1)]).round(12)
    expected = sum(n * roc_auc_score(y == c, plain[:, c]) for c, n in Counter(y).items()) / len(y)
    assert held_out.merit(scores) == pytest.approx(expected, abs=1e-12)
