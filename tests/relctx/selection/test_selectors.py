import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from relctx.selection import CFS, FilterSelector, WrapperSelector

TABLE = pd.DataFrame(
    [(a, b, n) for a in (0, 1) for b in (0, 1) for n in (0, 1)] * 4, columns=["a", "b", "noise"]
)


@pytest.mark.parametrize(
    ("measure", "scores"),
    [
        ("information_gain", [1, 0, 1]),
        ("gain_ratio", [1, 0, 1 / 2]),
        ("symmetrical_uncertainty", [1, 0, 2 / 3]),
    ],
)
def test_filter_scores_by_hand(measure, scores):
    table = TABLE[["a", "b"]].assign(both=2 * TABLE["a"] + TABLE["b"]).astype("category")
    fitted = FilterSelector(measure=measure).fit(table, TABLE["a"])
    assert fitted.scores_ == pytest.approx(scores)
    assert list(fitted.transform(table)) == ["a", "both"]
    assert list(fitted.set_params(k=1).fit_transform(table, TABLE["a"])) == ["a"]


def test_cfs_leaves_out_copies_and_noise():
    table = TABLE.assign(copy=TABLE["a"])[1:]  # Weka takes exact independence for redundancy.
    fitted = CFS(locally_predictive=False).fit(table, 2 * table["a"] + table["b"])
    assert list(fitted.get_feature_names_out()) == ["a", "b"]


@pytest.mark.parametrize(
    ("search", "kept"),
    [("forward", []), ("backward", ["a", "b", "noise"]), ("best-first", ["a", "b"])],
)
def test_only_best_first_finds_just_the_exclusive_or(search, kept):
    folds = [(np.arange(16), np.arange(16, 32))]
    selector = WrapperSelector(DecisionTreeClassifier(random_state=0), search=search, cv=folds)
    selector.fit(TABLE, TABLE["a"] ^ TABLE["b"])
    assert (list(selector.get_feature_names_out()), selector.merit_) == (kept, 1 if kept else 0.5)
