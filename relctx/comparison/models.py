"""The models by their names on the command line."""

from functools import cache
from typing import Any

import numpy as np

from relctx import classifiers
from relctx.classifiers.base import Classifier, log_probabilities, train
from relctx.errors import InputError
from relctx.learning.frames import Frame
from relctx.naming import build

MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "nb": ("NaiveBayes", {}),
    "gaussian-nb": ("GaussianNaiveBayes", {}),
    "selective-nb": ("SelectiveNaiveBayes", {}),
    "wrapper-nb": ("WrapperNaiveBayes", {}),
    "fssj": ("FSSJ", {}),
    "bsej": ("BSEJ", {}),
    "tan": ("TAN", {}),
    "tan-bayes": ("TAN", {"edges": "bayes"}),
    "kdb": ("KDB", {}),
    "aode": ("AODE", {}),
    "waode": ("WAODE", {}),
    "hnb": ("HNB", {}),
    "snbg": ("SNBG", {}),
    "aode-grouped": ("GroupedAODE", {}),
    "dt": ("DecisionTable", {}),
    "dtnb": ("DTNB", {}),
    "dtnb-as": ("DTNB", {"select": True}),
    "nb-as": ("SelectiveNaiveBayes", {"merit": "auc", "direction": "backward"}),
    "id3": ("ID3", {}),
    "c45": ("C45", {}),
    "bayes-tree": ("BayesianTree", {}),
    "bagging": ("Bagging", {}),
    "adaboost": ("AdaBoost", {}),
    "random-forest": ("RandomForest", {}),
    "brs": ("BayesianRandomSplit", {}),
}
"""Each one's class in `relctx.classifiers`, and the settings that make it so."""


def make_model(text: str) -> Classifier:
    """From a name and its settings, as in `kdb:k=3`."""
    model: Classifier = build(text, "model", MODELS, classifiers)
    if isinstance(member := getattr(model, "estimator", None), str):
        model.set_params(estimator=make_model(member))
    return model


@cache
def check_model(text: str) -> None:
    """Fit it to a toy, which refuses bad settings early, and compiles or loads its kernels."""
    labels = np.arange(12) % 2
    values = np.column_stack([labels, labels + 0.5, np.arange(12) % 3])
    try:
        model = train(make_model(text), Frame(values, np.array([2, 0, 3]), labels, 2, list("abc")))
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"The model {text} has a bad setting.\n{error}") from None
    log_probabilities(model, values)
