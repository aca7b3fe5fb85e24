"""The true gain that a group's test would find four times in five."""

import math

import numpy as np
from scipy.special import stdtrit

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.items import effective_count
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.modelling import POOLED_MODEL
from relctx.evaluation.significance import TTest, standard_error
from relctx.learning.arrays import Floats

POWER = 0.8
_SELECTION_COST = 5.2
_POOLED_COST = 1.6
"""The two costs of learning are fitted to simulations with planted gains.
scripts/simulations/detectable_gain.py checks them."""


def detectable_gain(
    documents: Documents, tests: list[TTest], alpha: float, settings: Settings
) -> float | None:
    """How well one feature must truly predict, for its category to be significant with `POWER`.

    The test sees only the gain of a learned model. That is far below the feature's true gain,
    because the model must first find the feature among the others of its category, and estimate
    its effect. So a margin for learning is added to the margin that the test needs.

    Parameters
    ----------
    documents : Documents
        The group.
    tests : list of TTest
        The test of each category's gain.
    alpha : float
        The two-sided level that a category must reach, after the correction for the others.
    settings : Settings
        The cross-validation and its model.

    Returns
    -------
    float or None
        Points of balanced accuracy above 50, for a category with the median number of features.
        None if no feature varies.
    """
    shares = np.array([_varying_share(values) for values in documents.values.T])
    counts = [
        shares[columns].sum() for columns in documents.categories.values() if shares[columns].any()
    ]
    if not counts:
        return None
    features = max(1.0, float(np.median(counts)))
    quantiles = stdtrit(tests[0].degrees_of_freedom, [1 - alpha / 2, POWER])
    test_margin = quantiles.sum() * _test_error(documents, tests, settings)
    margin = math.hypot(test_margin, _learning_margin(documents, features, settings))
    # An accuracy varies less as it nears 100%. The margins hold on the arcsine scale, where its
    # variance is constant.
    return 50 * math.sin(min(margin / 50, math.pi / 2))


def _test_error(documents: Documents, tests: list[TTest], settings: Settings) -> float:
    """The standard error that the corrected t-test gives to a small gain.

    It follows from the sizes of the classes. The measured errors count only if they are larger, as
    with the uneven folds of whole hosts. They are too small where a gain is large, or where a model
    nearly always predicts one class.
    """
    correction = math.sqrt(1 / settings.repeats + settings.folds * settings.overlap)
    expected = correction * _guessing_error(*_effective_sizes(documents))
    measured = [error for error in map(standard_error, tests) if error > 0]
    return max(expected, float(np.median(measured))) if measured else expected


def _learning_margin(documents: Documents, features: float, settings: Settings) -> float:
    """The margin for learning from a training fold, in a category of so many `features`."""
    share = 1 - 1 / settings.folds
    if settings.model == POOLED_MODEL:  # It estimates a slope for each of the other features too.
        training = share * _effective_sizes(documents)
        return math.sqrt(_POOLED_COST * (features - 1)) * _guessing_error(*training)
    balanced = share * documents.balanced_size  # The other models drop the surplus of a class.
    return math.sqrt(_SELECTION_COST * math.sqrt(features)) * _guessing_error(balanced, balanced)


def _effective_sizes(documents: Documents) -> Floats:
    """How many documents of equal weight each class is worth."""
    weights = documents.weights
    return np.array([effective_count(weights[documents.labels == label]) for label in (0, 1)])


def _guessing_error(others: float, relevant: float) -> float:
    """The standard deviation of a coin's balanced accuracy on so many documents, in points."""
    return 25 * math.sqrt(1 / others + 1 / relevant)


def _varying_share(values: Floats) -> float:
    """The share of the documents with a known value other than the feature's commonest one.

    A feature counts by this share, because one that is nearly constant can hardly mislead a model.
    """
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return float((counts.sum() - counts.max(initial=0)) / len(values))
