"""Kohavi and Wolpert's decomposition (1996) of the error rate into bias and variance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from relctx.learning.arrays import Integers


@dataclass(frozen=True)
class Decomposition:
    """Fractions. The bias is the squared one, and includes the noise in the labels."""

    error: float
    bias: float
    variance: float


def bias_variance(y: ArrayLike, predictions: ArrayLike) -> Decomposition:
    """From each row's class, and a row of predicted classes for each of several training sets."""
    truth, predicted = np.asarray(y), np.asarray(predictions)
    if predicted.ndim != 2 or len(predicted) < 2 or predicted.shape[1:] != truth.shape:
        raise ValueError("The decomposition needs two or more predictions of every row.")
    codes = pd.factorize(np.append(truth, predicted))[0].reshape(-1, len(truth))
    votes = np.zeros((len(truth), codes.max() + 1), np.int64)
    np.add.at(votes, (np.arange(len(truth)), codes[1:]), 1)
    return decompose(codes[0], votes)


def decompose(labels: Integers, votes: Integers) -> Decomposition:
    """From how often each row was given each class. The variance is half the chance that two of a
    row's predictions differ, which does not depend on how many there are. A row needs two."""
    times = votes.sum(axis=1)
    labels, votes, times = labels[times > 1], votes[times > 1], times[times > 1]
    if not len(labels):
        return Decomposition(np.nan, np.nan, np.nan)
    error = float(1 - (votes[np.arange(len(labels)), labels] / times).mean())
    variance = float(1 - ((votes * (votes - 1)).sum(axis=1) / (times * (times - 1))).mean()) / 2
    return Decomposition(error, error - variance, variance)
