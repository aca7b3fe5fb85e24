"""Kohavi and Wolpert's decomposition (1996) of the error rate into bias and variance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from relctx.learning.arrays import Integers


@dataclass(frozen=True)
class Decomposition:
    """An error rate split into bias and variance, as `bias_variance` returns it.

    Parameters
    ----------
    error : float
        The fraction of predictions that are wrong. It equals `bias` plus `variance`.
    bias : float
        The squared bias, which includes the noise in the labels.
    variance : float
        Half the chance that two predictions of the same row differ.

    Examples
    --------
    >>> from relctx.evaluation import bias_variance
    >>> bias_variance(["a", "b"], [["a", "a"], ["a", "a"]])  # Always the same mistake.
    Decomposition(error=0.5, bias=0.5, variance=0.0)
    """

    error: float
    bias: float
    variance: float


def bias_variance(y: ArrayLike, predictions: ArrayLike) -> Decomposition:
    """Split a classifier's error rate into bias and variance.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        The true class of each test row.
    predictions : array-like of shape (n_models, n_rows)
        The classes predicted by two or more models, each fitted to a different training set.

    Returns
    -------
    Decomposition
        The error rate, the bias and the variance, as fractions.

    References
    ----------
    Kohavi and Wolpert, "Bias plus variance decomposition for zero-one loss functions", ICML, 1996.

    Examples
    --------
    The two models disagree on the second row, so all the error is variance.

    >>> from relctx.evaluation import bias_variance
    >>> bias_variance(["a", "b"], [["a", "b"], ["a", "a"]])
    Decomposition(error=0.25, bias=0.0, variance=0.25)
    """
    truth, predicted = np.asarray(y), np.asarray(predictions)
    if predicted.ndim != 2 or len(predicted) < 2 or predicted.shape[1:] != truth.shape:
        raise ValueError("The decomposition needs two or more predictions of every row.")
    codes = pd.factorize(np.append(truth, predicted))[0].reshape(-1, len(truth))
    votes = np.zeros((len(truth), codes.max() + 1), np.int64)
    np.add.at(votes, (np.arange(len(truth)), codes[1:]), 1)
    return decompose(codes[0], votes)


def decompose(labels: Integers, votes: Integers) -> Decomposition:
    """Split the error rate, given how often each class was predicted for each row.

    The variance is half the chance that two of a row's predictions differ, which does not depend on
    the number of predictions. Rows with fewer than two predictions are left out.
    """
    times = votes.sum(axis=1)
    labels, votes, times = labels[times > 1], votes[times > 1], times[times > 1]
    if not len(labels):
        return Decomposition(np.nan, np.nan, np.nan)
    error = float(1 - (votes[np.arange(len(labels)), labels] / times).mean())
    variance = float(1 - ((votes * (votes - 1)).sum(axis=1) / (times * (times - 1))).mean()) / 2
    return Decomposition(error, error - variance, variance)
