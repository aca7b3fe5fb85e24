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
    """The mean ranks of several models and their test, as `friedman` returns them.

    Parameters
    ----------
    mean_ranks : ndarray of shape (n_models,)
        Each model's rank, averaged over the data sets. The best rank is 1.
    statistic : float
        Friedman's chi-squared statistic, corrected for ties.
    p_value : float
        The p-value of the hypothesis that all the models perform equally well.
    critical_difference : float
        The gap in mean rank at which a model differs from one reference model, by the
        Bonferroni-Dunn test.

    Examples
    --------
    >>> from relctx.evaluation import friedman
    >>> ranking = friedman([[0.9, 0.8], [0.7, 0.6], [0.8, 0.5], [0.6, 0.7]])
    >>> ranking.mean_ranks.tolist(), round(ranking.critical_difference, 2)
    ([1.25, 1.75], 0.98)
    """

    mean_ranks: Floats
    statistic: float
    p_value: float
    critical_difference: float


def friedman(scores: ArrayLike, *, alpha: float = 0.05) -> Ranking:
    """Rank several models on several data sets, and test whether their ranks differ.

    Parameters
    ----------
    scores : array-like of shape (n_datasets, n_models)
        The scores of two or more models on two or more data sets. Higher is better, and no score
        may be missing. Scores that are equal to nine decimal places tie.
    alpha : float, default=0.05
        The significance level of the critical difference.

    Returns
    -------
    Ranking
        The mean ranks, Friedman's test and the Bonferroni-Dunn critical difference.

    References
    ----------
    Demšar, "Statistical comparisons of classifiers over multiple data sets", Journal of Machine
    Learning Research 7, 2006.

    Examples
    --------
    >>> from relctx.evaluation import friedman
    >>> ranking = friedman([[0.9, 0.8, 0.7], [0.7, 0.6, 0.5], [0.8, 0.5, 0.4]])
    >>> ranking.mean_ranks.tolist(), ranking.statistic, round(ranking.p_value, 3)
    ([1.0, 2.0, 3.0], 6.0, 0.05)
    """
    values = np.asarray(scores, np.float64)
    if values.ndim != 2 or min(values.shape) < 2 or np.isnan(values).any():
        raise ValueError("Friedman's test needs two or more data sets and models, and every score.")
    sets, models = values.shape
    ranks = rankdata(-values.round(9), axis=1)
    deviations = ranks - (models + 1) / 2
    spread = (deviations**2).sum()  # Ties lower this sum, which corrects the statistic for them.
    between = (deviations.sum(axis=0) ** 2).sum()
    statistic = float((models - 1) * between / spread) if spread else 0.0
    error = math.sqrt(models * (models + 1) / (6 * sets))
    critical = float(ndtri(1 - alpha / (2 * (models - 1)))) * error
    return Ranking(ranks.mean(axis=0), statistic, float(chdtrc(models - 1, statistic)), critical)
