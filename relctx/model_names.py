"""Estimators as the command line names them, such as `kdb:k=3`."""

import difflib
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
from relctx_files.errors import InputError

Presets = Mapping[str, tuple[str, dict[str, Any]]]
"""For each name, a class and the settings that make it so."""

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
"""Each one's class in `relctx.classifiers`, and the settings that make it so."""

_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}
_BETWEEN_NAMES = re.compile(r",(?![^,:]*=)")


def split_names(texts: Iterable[str]) -> list[str]:
    """In `nb,snbg:joining=bde,grouping=none`, a setting belongs to the name before it."""
    names = (name.strip() for text in texts for name in _BETWEEN_NAMES.split(text))
    return list(dict.fromkeys(filter(None, names)))


def build(text: str, noun: str, presets: Presets, package: ModuleType) -> Any:
    name, *parts = (part.strip() for part in re.split("[:,]", text.lower()))
    if name not in presets:
        close = difflib.get_close_matches(name, presets, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(f'There is no {noun} "{name}".{hint}\nGive one of: {", ".join(presets)}.')
    kind, preset = presets[name]
    estimator = getattr(package, kind)(**preset)
    known = sorted(estimator.get_params().keys() - {"categories", "classes"}) if parts else []
    for part in filter(None, parts):
        setting, equals, value = (each.strip() for each in part.partition("="))
        if not equals or (setting := setting.replace("-", "_")) not in known:
            advice = (
                f"Write SETTING=VALUE, with one of: {', '.join(known)}."
                if known
                else "It has none."
            )
            raise InputError(f'The {noun} {name} has no setting "{part}".\n{advice}')
        estimator.set_params(**{setting: _value(value)})
    return estimator


def _value(text: str) -> object:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return _WORDS.get(text, text)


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
