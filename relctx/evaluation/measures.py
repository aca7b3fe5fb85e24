"""Measures of two-class predictions, given in a row for each model."""

import numpy as np

from relctx.arrays import Floats, Integers


def class_rate(labels: Integers, predicted: Integers, label: int) -> Floats:
    """The share of one class's rows that are predicted rightly."""
    return np.asarray((predicted[..., labels == label] == label).mean(axis=-1))


def accuracy(labels: Integers, predicted: Integers) -> Floats:
    return np.asarray((predicted == labels).mean(axis=-1))


def auc(labels: Integers, scores: Floats) -> Floats:
    """The chance that a row of class 1 outscores a row of class 0. A tie counts half."""
    areas = []
    for row in np.atleast_2d(scores):
        negatives, positives = np.sort(row[labels == 0]), row[labels == 1]
        beaten = negatives.searchsorted(positives, "left") + negatives.searchsorted(
            positives, "right"
        )
        areas.append(beaten.sum() / (2 * len(positives) * len(negatives)))
    return np.reshape(areas, scores.shape[:-1])
