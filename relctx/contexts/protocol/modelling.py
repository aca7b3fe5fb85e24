"""Running the protocol with another model than AODE."""

import logging

import numpy as np

from relctx.classifiers.base import log_probabilities, needs_bins, train
from relctx.learning.arrays import Floats, Integers
from relctx.learning.decisions import most_probable
from relctx.learning.frames import Frame, Sample
from relctx.learning.likelihoods import log_prior
from relctx.learning.preparation import as_codes
from relctx.learning.search.climbing import Scorer, Subset
from relctx.learning.search.naive_scorer import NaiveScorer
from relctx.learning.search.refit_scorer import RefitScorer
from relctx.model_names import check_model, make_model
from relctx_files.errors import InputError

DEFAULT_MODEL = "aode"
POOLED_MODEL = "pooled"
_FAST_MODELS = (DEFAULT_MODEL, "nb")


def choose_model(text: str) -> str:
    """Check a model's name and return it in lower case. Warn if the model will be slow."""
    name = text.strip().lower()
    if name in (DEFAULT_MODEL, POOLED_MODEL):
        return name
    check_model(name)
    if name not in _FAST_MODELS:
        logging.getLogger("relctx").warning(
            f"The model {name} has no fast path, so it is fitted again for each subset of "
            f"features. That takes hundreds of times longer than {' and '.join(_FAST_MODELS)} do; "
            "lower --repeats to try it."
        )
    return name


def takes_bins(model: str) -> bool:
    return needs_bins(make_model(model))


def make_scorer(model: str, frame: Frame, folds: Integers) -> Scorer:
    """Score feature subsets by cross-validated accuracy. `folds` has a row for each repeat."""
    if model == "nb":
        return NaiveScorer(Sample(as_codes(frame.values), frame.sizes, frame.labels, 2), folds)
    parts = [
        (frame.rows(own != fold), frame.rows(own == fold))
        for own in folds
        for fold in np.unique(own)
    ]

    def merit(subset: Subset) -> float:
        hits = (
            most_probable(predict(model, training, list(subset), test.values)) == test.labels
            for training, test in parts
        )
        return float(np.concatenate(list(hits)).mean())

    return RefitScorer(merit, len(frame.sizes))


def predict(model: str, training: Frame, columns: list[int], values: Floats) -> Floats:
    """Train on some columns, and return log probabilities for `values`. Without columns or
    training rows, return those of the class prior."""
    if not columns or not len(training.labels):
        return np.tile(log_prior(np.bincount(training.labels, minlength=2)), (len(values), 1))
    try:
        fitted = train(make_model(model), training.columns(columns))
        return log_probabilities(fitted, values[:, columns])
    except ValueError as error:  # The settings were checked earlier, so the data is the cause.
        raise InputError(f"The model {model} cannot take these features.\n{error}") from None
