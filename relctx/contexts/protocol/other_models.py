"""Running the protocol with another model than AODE."""

import numpy as np

from relctx.classifiers.base import log_probabilities, train
from relctx.learning.arrays import Floats, Integers
from relctx.learning.decisions import most_probable
from relctx.learning.frames import Frame, Sample
from relctx.learning.likelihoods import log_prior
from relctx.learning.preparation import as_codes
from relctx.learning.search.climbing import Scorer, Subset
from relctx.learning.search.naive_scorer import NaiveScorer
from relctx.learning.search.refit_scorer import RefitScorer
from relctx.model_names import make_model
from relctx_files.errors import InputError


def make_scorer(model: str, frame: Frame, folds: Integers) -> Scorer:
    """Score feature subsets by cross-validated accuracy. `folds` has a row for each repeat."""
    if model == "nb":
        return NaiveScorer(Sample(as_codes(frame.values), frame.sizes, frame.labels, 2), folds)
    parts = [
        (frame.rows(repeat != fold), frame.rows(repeat == fold))
        for repeat in folds
        for fold in np.unique(repeat)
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
