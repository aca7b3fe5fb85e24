"""Comparing several models over several data sets (Demšar, 2006)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtri
from scipy.stats import rankdata

from relctx.learning.arrays import Floats


@dataclass(frozen=True)
class Ranking:
    mean_ranks: Floats
    """Of each model. The best has rank 1."""
    statistic: float
    p_value: float
    """Of Friedman's test that all the models are alike."""
    critical_difference: float
    """Bonferroni and Dunn's: the gap in mean rank at which a model differs from one reference."""


def friedman(scores: ArrayLike, *, alpha: float = 0.05) -> Ranking:
    """From a row for each data set and a column for each model. Higher scores are better."""
    values = np.asarray(scores, np.float64)
    if values.ndim != 2 or min(values.shape) < 2 or np.isnan(values).any():
        raise ValueError("Friedman's test needs two or more data sets and models, and every score.")
    sets, models = values.shape
    ranks = rankdata(-values.round(9), axis=1)
    deviations = ranks - (models + 1) / 2
    spread = (deviations**2).sum()  # Ties lower it, which is their correction.
    statistic = (
        float((models - 1) * (deviations.sum(axis=0) ** 2).sum() / spread) if spread else 0.0
    )
    error = math.sqrt(models * (models + 1) / (6 * sets))
    critical = float(ndtri(1 - alpha / (2 * (models - 1)))) * error
    return Ranking(ranks.mean(axis=0), statistic, float(chdtrc(models - 1, statistic)), critical)
