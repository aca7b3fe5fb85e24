"""Weka 3.6.14's own output, with every third row of a UCI file as the test set."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import support
from relctx.classifiers import (
    AODE,
    C45,
    HNB,
    TAN,
    WAODE,
    EqualFrequencyBinner,
    Imputer,
    MDLDiscretizer,
    NaiveBayes,
    WrapperNaiveBayes,
)
from relctx.evaluation import WekaHoldout, WekaKFold
from relctx.selection import CFS, FilterSelector
from support import shared, weka_output

DATASETS = ["iris", "diabetes", "glass", "vote", "credit-g", "soybean", "hepatitis"]
NUMERIC = ["iris", "diabetes", "glass", "credit-g", "hepatitis"]
MODELS = {
    "mdl/NB": NaiveBayes(),
    "mdl/AODE": AODE(),
    "mdl/AODE30": AODE(min_parent_count=30),
    "rmv_mdl/NB": NaiveBayes(),
    "rmv_mdl/AODE": AODE(),
    "rmv_mdl/WAODE": WAODE(),
    "rmv_mdl/HNB": HNB(),
    "raw/J48": C45(laplace=False),
    "raw/J48A": C45(),
    "rmv_mdl/TAN": TAN(edges="bayes"),
    "mdl_rmv/TAN": TAN(edges="bayes"),
}


read_uci = cache(support.read_uci)


@cache
def weka_probabilities(dataset):
    return pd.read_csv(shared(f"reference/weka/probs/{dataset}.csv"))


@cache
def prepared(dataset, chain):
    """The training features, their classes, and the test features, after Weka's filters."""
    X, y = read_uci(dataset)
    is_train = X.index % 3 != 0
    steps = {"rmv": Imputer(), "mdl": MDLDiscretizer()}
    for step in filter(None, map(steps.get, chain.split("_"))):
        X = step.fit(X[is_train], y[is_train]).transform(X)
    return X[is_train], y[is_train], X[~is_train]


@pytest.mark.parametrize("dataset", DATASETS)
@pytest.mark.parametrize("key", MODELS)
def test_probabilities(dataset, key, monkeypatch):
    chain, name = key.split("/")
    X, y, tested = prepared(dataset, chain)
    if dataset == "glass" and name.startswith("J48"):
        # Weka never cuts between values within 1e-5 of each other, whatever their unit.
        ranked = X["RI"].sort_values()
        X = X.assign(RI=ranked.groupby((ranked > ranked.shift() + 1e-5).cumsum()).transform("max"))
    if (dataset, name) == ("soybean", "TAN"):  # Rounding error decides among its tied edges.
        parents = [(j,) * (j >= 0) for j in weka_output(dataset)["models"][key]["parent"][:35]]
        monkeypatch.setattr(TAN, "_choose_parents", lambda *_: parents)
    model = MODELS[key].set_params(classes=range(len(y.cat.categories))).fit(X, y.cat.codes)

    weka = weka_probabilities(dataset)
    weka = weka[(weka["filters"] == chain) & (weka["model"] == name)]
    assert list(weka["row"]) == list(tested.index)
    expected = weka.filter(regex=r"^p\d").to_numpy()
    np.testing.assert_allclose(model.predict_proba(tested), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("dataset", NUMERIC)
@pytest.mark.parametrize("first", ["", "rmv_"])
@pytest.mark.parametrize(
    ("last", "binner"),
    [
        ("ef10", EqualFrequencyBinner(bins=10)),
        ("ef5", EqualFrequencyBinner(bins=5)),
        ("mdl", MDLDiscretizer()),
        ("mdlE", MDLDiscretizer(count_candidates=True)),
    ],
)
def test_cut_points(dataset, first, last, binner):
    X, y, _ = prepared(dataset, first)
    expected = [cuts for cuts in weka_output(dataset)["cuts"][first + last] if cuts is not None]
    found = binner.fit(X.select_dtypes(float), y).cut_points_
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)


@pytest.mark.parametrize("dataset", DATASETS)
@pytest.mark.parametrize("chain", ["raw", "rmv_mdl"])
def test_selection(dataset, chain):
    X, y, _ = prepared(dataset, chain)
    X = MDLDiscretizer(count_candidates=True).fit_transform(X, y)  # Even its few whole numbers.
    weka = weka_output(dataset)["selection"][chain]
    measures = ("information_gain", "gain_ratio", "symmetrical_uncertainty")
    for measure, name in zip(measures, ("InfoGain", "GainRatio", "SymmetricalUncert"), strict=True):
        scores = FilterSelector(measure=measure).fit(X, y).scores_
        np.testing.assert_allclose(scores, weka[name], rtol=0, atol=1e-9)
    cfs = CFS().fit(X, y)
    assert list(cfs.get_support(indices=True)) == weka["CFS"]["final_subset"]
    assert cfs.merit_ == pytest.approx(weka["CFS"]["search_merit"], abs=1e-9)
    if chain == "rmv_mdl":
        wrapper = WrapperNaiveBayes(classes=range(len(y.cat.categories))).fit(X, y.cat.codes)
        assert wrapper.selected_ == list(X.columns[weka["WrapperNB"]["final_subset"]])


@pytest.mark.parametrize("dataset", ["iris", "diabetes", "glass", "vote"])
def test_splits(dataset):
    weka = pd.read_csv(shared("reference/weka/splits.csv")).query("dataset == @dataset")
    y = read_uci(dataset)[1].cat
    folds = np.empty((10, len(y.codes)), "U1")
    for number, (_, test) in enumerate(WekaKFold().split(None, y.codes)):
        folds[number // 10, test] = "abcdefghij"[number % 10]
    labels = y.codes == np.bincount(y.codes).argmax() if len(y.categories) > 2 else y.codes
    holdouts = np.full((50, len(labels)), "T")
    for number, (_, test) in enumerate(WekaHoldout().split(None, labels)):
        holdouts[number, test] = "x"
    assert list(map("".join, [*folds, *holdouts])) == list(weka["assignment"])
