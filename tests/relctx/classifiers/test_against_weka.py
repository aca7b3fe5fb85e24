"""Weka 3.6.14's own output, with every third row of a UCI file as the test set."""

import json

import numpy as np
import pandas as pd
import pytest

from relctx.classifiers import AODE, EqualFrequencyBinner, NaiveBayes
from support import read_uci, shared

DATASETS = ["iris", "diabetes", "glass", "vote", "credit-g", "soybean", "hepatitis"]
MODELS = {"NB": NaiveBayes(), "AODE": AODE(), "AODE30": AODE(min_parent_count=30)}


def prepared(dataset, chain):
    """The features (imputed if the chain says so), classes, training rows and Weka's cuts."""
    X = read_uci(dataset)
    y, is_train = X.pop(X.columns[-1]), X.index % 3 != 0
    cuts = json.loads(shared(f"reference/weka/{dataset}.json").read_text())["cuts"][chain]
    if chain.startswith("rmv"):
        train = X[is_train]
        X = X.fillna({j: train[j].mode()[0] if cuts[j] is None else train[j].mean() for j in X})
    return X, y, is_train, cuts


@pytest.mark.parametrize("dataset", DATASETS)
@pytest.mark.parametrize(
    ("chain", "name"),
    [("mdl", "NB"), ("rmv_mdl", "NB"), ("mdl", "AODE"), ("rmv_mdl", "AODE"), ("mdl", "AODE30")],
)
def test_probabilities(dataset, chain, name):
    X, y, is_train, cuts = prepared(dataset, chain)
    for j in X:
        if cuts[j] is not None:
            X[j] = pd.cut(X[j], [-np.inf, *cuts[j], np.inf], labels=range(len(cuts[j]) + 1))
    model = MODELS[name].set_params(classes=list(y.cat.categories)).fit(X[is_train], y[is_train])

    weka = pd.read_csv(shared(f"reference/weka/probs/{dataset}.csv"))
    weka = weka[(weka["filters"] == chain) & (weka["model"] == name)]
    assert list(weka["row"]) == list(X.index[~is_train])
    expected = weka.filter(regex=r"^p\d").to_numpy()
    np.testing.assert_allclose(model.predict_proba(X[~is_train]), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("dataset", ["iris", "diabetes", "glass", "credit-g", "hepatitis"])
@pytest.mark.parametrize("chain", ["ef10", "ef5", "rmv_ef10", "rmv_ef5"])
def test_cut_points(dataset, chain):
    X, _, is_train, cuts = prepared(dataset, chain)
    numeric = [j for j in X if cuts[j] is not None]
    binner = EqualFrequencyBinner(bins=int(chain.partition("ef")[2])).fit(X.loc[is_train, numeric])
    for j, ours in zip(numeric, binner.cut_points_, strict=True):
        np.testing.assert_allclose(ours, cuts[j], rtol=0, atol=1e-9)
