"""Estimators as the command line names them, such as `kdb:k=3`."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from relctx import classifiers
from relctx.classifiers.base import Classifier, log_probabilities, train
from relctx.learning.frames import Frame
from relctx_files.errors import InputError, did_you_mean

Presets = Mapping[str, tuple[str, dict[str, Any]]]
"""For each name on the command line, the name of a class and the arguments to give it."""

MODELS: Presets = {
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
"""The presets of the classes in `relctx.classifiers`."""

_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}
_BETWEEN_NAMES = re.compile(r",(?![^,:]*=)")


def split_names(texts: Iterable[str]) -> list[str]:
    """Split lists of models. `nb,snbg:joining=bde,grouping=none` holds two, one with settings."""
    names = (name.strip() for text in texts for name in _BETWEEN_NAMES.split(text))
    return list(dict.fromkeys(filter(None, names)))


def build(text: str, noun: str, presets: Presets, package: ModuleType) -> Any:
    """Make the estimator of `package` that `text` names. Messages call it a `noun`."""
    name, *parts = (part.strip() for part in re.split("[:,]", text.lower()))
    if name not in presets:
        hint = did_you_mean(name, presets)
        raise InputError(f'There is no {noun} "{name}".{hint}\nGive one of: {", ".join(presets)}.')
    kind, preset = presets[name]
    estimator = getattr(package, kind)(**preset)
    for part in filter(None, parts):
        known = sorted(estimator.get_params().keys() - {"categories", "classes"})
        setting, equals, value = (each.strip() for each in part.partition("="))
        setting = setting.replace("-", "_")
        if not equals or setting not in known:
            problem = f'The {noun} {name} has no setting "{part}".'
            if not known:
                raise InputError(f"{problem}\nIt has none.")
            raise InputError(f"{problem}\nWrite SETTING=VALUE, with one of: {', '.join(known)}.")
        estimator.set_params(**{setting: _value(value)})
    return estimator


def _value(text: str) -> object:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return _WORDS.get(text, text)


def make_model(text: str) -> Classifier:
    """Make a classifier from its name and settings, as in `kdb:k=3`."""
    model: Classifier = build(text, "model", MODELS, classifiers)
    if isinstance(member := getattr(model, "estimator", None), str):
        model.set_params(estimator=make_model(member))
    return model


@cache
def check_model(text: str) -> None:
    """Fit the model to a tiny table, to refuse bad settings early and to load its compiled code."""
    labels = np.arange(12) % 2
    values = np.column_stack([labels, labels + 0.5, np.arange(12) % 3])
    try:
        model = train(make_model(text), Frame(values, np.array([2, 0, 3]), labels, 2, list("abc")))
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"The model {text} has a bad setting.\n{error}") from None
    log_probabilities(model, values)
