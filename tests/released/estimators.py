"""Writes every public estimator, fitted to synthetic data, as pickle and joblib store it.

The stored files were written by release 33d30d3, and every later release must load them. Run this
file with the Python of the release whose estimators are to be kept. It replaces no file.
"""

import gzip
import json
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from relctx import classifiers, evaluation, selection
from relctx.classifiers import AODE, NaiveBayes

HERE = Path(__file__).absolute().parent
TRAINING_ROWS = 60
SETTINGS = {
    "AdaBoost": {"trees": 3},
    "Bagging": {"estimator": AODE(), "trees": 3},
    "BayesianRandomSplit": {"trees": 3},
    "RandomForest": {"trees": 3},
    "FilterSelector": {"k": 2},
    "WrapperSelector": {"estimator": NaiveBayes(), "cv": evaluation.WekaKFold(3, 1)},
}
NUMERIC_ONLY = {"EqualFrequencyBinner", "AnovaFilter", "LFSS", "AbductionSelector"}


def synthetic_table(name):
    """The features and classes for the named estimator. RandomState's numbers never change."""
    rng = np.random.RandomState(0)
    y = np.arange(TRAINING_ROWS + 12) % 2
    X = pd.DataFrame(rng.normal(size=(len(y), 3)) + np.outer(y, [2, 1, 0]), columns=list("abc"))
    if name not in NUMERIC_ONLY:
        X["code"] = rng.randint(2, size=len(y))
        X["text"] = np.where((X["code"] == y) ^ (rng.rand(len(y)) < 0.1), "same", "other")
        X = X.mask(rng.rand(*X.shape) < 0.05)
    return X, np.array(["no", "yes"])[y]


def public_estimators():
    """Every public class that can be fitted or that splits rows, by name."""
    found = {
        name: getattr(package, name)
        for package in (classifiers, selection, evaluation)
        for name in package.__all__
    }
    return {
        name: kind for name, kind in found.items() if hasattr(kind, "fit") or hasattr(kind, "split")
    }


def fitted(name, kind):
    estimator = kind(**SETTINGS.get(name, {}))
    if hasattr(estimator, "fit"):
        X, y = synthetic_table(name)
        estimator.fit(X[:TRAINING_ROWS], y[:TRAINING_ROWS])
    return estimator


def output(name, estimator):
    """The estimator's text, then its splits or its results for new rows, as one flat list."""
    X, y = synthetic_table(name)
    new_rows = X[TRAINING_ROWS:]
    if hasattr(estimator, "split"):
        parts = [test for _, test in estimator.split(X, y)]
    elif hasattr(estimator, "transform"):
        parts = [estimator.transform(new_rows), estimator.get_feature_names_out()]
    else:
        parts = [estimator.predict_proba(new_rows), estimator.predict(new_rows)]
    values = [value for part in parts for value in np.asarray(part).ravel().tolist()]
    return [str(estimator), *(None if pd.isna(value) else value for value in values)]


if __name__ == "__main__":
    estimators = {name: fitted(name, kind) for name, kind in public_estimators().items()}
    with open(HERE / "estimators.pickle.gz", "xb") as file:
        file.write(gzip.compress(pickle.dumps(estimators), mtime=0))
    with open(HERE / "estimators.joblib", "xb") as file:
        joblib.dump(estimators, file, compress=9)
    lines = (f'"{name}": {json.dumps(output(name, each))}' for name, each in estimators.items())
    with open(HERE / "estimators.json", "x") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
