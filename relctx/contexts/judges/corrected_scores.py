"""The reference's score of each system, sharpened by a judge that labelled further topics.

This is the prediction-powered estimate with a tuned weight, with topics as its units. It starts
from the reference's own mean. If the judge finds the reference's topics easier or harder than all
of its own, the mean is moved by a part of that gap. The part is the slope of the reference's scores
on the judge's, which all systems share. So a useless judge changes nothing, and a judge's leniency
or its taste for one system cancels.
"""

import numpy as np

from relctx.contexts.effects.inference.estimate import Estimate
from relctx.learning.arrays import Flags, Floats

LEAST_SHARED_TOPICS = 4
"""With fewer, the slope that is left when one topic is taken out fits the rest exactly."""

_TINY = 1e-12


def corrected_scores(reference: Floats, judge: Floats) -> Estimate:
    """Both tables have a row for each system and a column for each topic, with NaN for no score.

    The variance is the jackknife's, within each set of topics that the same sides have labelled.
    """
    has_reference, has_judge = ~np.isnan(reference[0]), ~np.isnan(judge[0])
    if not (has_judge & ~has_reference).any():
        return mean_scores(reference)
    estimates = _estimates(np.nan_to_num(reference), np.nan_to_num(judge), has_reference, has_judge)
    values, without_each = estimates[:, 0], estimates[:, 1:]
    variances = np.zeros(len(values))
    sets = has_reference & has_judge, has_reference & ~has_judge, has_judge & ~has_reference
    for topics in sets:
        if topics.sum() > 1:
            variances += (topics.sum() - 1) * without_each[:, topics].var(axis=1)
        else:  # A lone topic shows its variance only by how far it moves the estimate.
            variances += ((without_each[:, topics] - values[:, None]) ** 2).sum(axis=1)
    degrees = np.full(len(values), has_reference.sum() - 1.0)
    return Estimate(values, _without_rounding(np.sqrt(variances)), degrees)


def mean_scores(scores: Floats) -> Estimate:
    """Each system's mean over the topics that have scores, of which there are two or more."""
    known = scores[:, ~np.isnan(scores[0])]
    count = known.shape[1]
    errors = known.std(axis=1, ddof=1) / np.sqrt(count)
    return Estimate(known.mean(axis=1), _without_rounding(errors), np.full(len(known), count - 1.0))


def _estimates(reference: Floats, judge: Floats, has_reference: Flags, has_judge: Flags) -> Floats:
    """Each system's estimate from all the topics, and then with each topic left out in turn."""
    is_shared = has_reference & has_judge

    def total(values: Floats | float, topics: Flags) -> Floats:
        terms = np.atleast_2d(values * topics)
        return np.asarray(terms.sum(axis=1, keepdims=True) - np.pad(terms, ((0, 0), (1, 0))))

    def mean(values: Floats, topics: Flags) -> Floats:
        return total(values, topics) / total(1.0, topics)

    def covariance(first: Floats, second: Floats) -> Floats:
        products = mean(first * second, is_shared) - mean(first, is_shared) * mean(
            second, is_shared
        )
        return np.asarray(products.sum(axis=0))

    slope = (covariance(reference, judge) / (covariance(judge, judge) + _TINY)).clip(0, 1)
    gap = mean(judge, has_judge) - mean(judge, is_shared)
    shared_part = total(1.0, is_shared) / total(1.0, has_reference)
    return np.asarray(mean(reference, has_reference) + slope * shared_part * gap)


def _without_rounding(errors: Floats) -> Floats:
    return np.where(errors > _TINY, errors, 0)
