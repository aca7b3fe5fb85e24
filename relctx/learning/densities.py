"""Normal densities for each class and feature: fitted once, or without each row in turn.

Log densities omit the constant that all classes share. The log density is 0 for a missing value,
and for a feature that does not vary.
"""

import math
from collections.abc import Sequence

import numpy as np

from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import allocating_kernel, kernel, subroutine

_Moments = tuple[float, float, float]
"""A count, a mean, and the sum of squared deviations from the mean."""

_EMPTY = (0.0, 0.0, 0.0)

_LARGEST = 1e50
_NEGLIGIBLE = 1e-150
"""A smaller sum of squares counts as 0. With `_LARGEST`, that keeps every log density finite."""


def require_scale(values: Floats, names: Sequence[str], *, is_training: bool) -> None:
    """Refuse a feature whose squares would overflow or, in training, vanish."""
    peaks = np.fmax.reduce(np.abs(values), initial=0)
    is_extreme = (peaks > _LARGEST) | (is_training & (peaks > 0) & (peaks < 1 / _LARGEST))
    if is_extreme.any():
        j = is_extreme.argmax()
        raise ValueError(
            f"The largest magnitude in {names[j]} is {peaks[j]:g}, and a normal density needs "
            f"one from {1 / _LARGEST:g} to {_LARGEST:g}. Rescale it, or take logarithms."
        )


def class_moments(values: Floats, labels: Integers, n_classes: int) -> Floats:
    """Return the count, mean and sum of squares by class and feature. NaN is skipped."""
    moments = np.zeros((3, n_classes, values.shape[1]))
    _accumulate(np.ascontiguousarray(values), labels, moments)
    return moments


def fit_normals(values: Floats, labels: Integers, n_classes: int) -> Floats:
    """Return the means and the variances, by class and feature."""
    normals = np.empty((2, n_classes, values.shape[1]))
    _estimate_all(class_moments(values, labels, n_classes), normals)
    return normals


def log_densities(values: Floats, means: Floats, variances: Floats) -> Floats:
    """Return the log densities by feature, row and class."""
    found = np.empty((values.shape[1], len(values), len(means)))
    _evaluate(np.ascontiguousarray(values), means.copy(), variances.copy(), found)
    return found


def summed_log_densities(values: Floats, means: Floats, variances: Floats) -> Floats:
    """Sum the features' log densities for each row and class. Every variance must be positive."""
    is_missing = np.isnan(values)
    sums = ~is_missing @ np.log(variances).T
    for c, (mean, variance) in enumerate(zip(means, variances, strict=True)):
        deviations = values - mean
        deviations[is_missing] = 0
        sums[:, c] += deviations**2 @ (1 / variance)
    return np.asarray(-sums / 2)


def left_out_log_densities(values: Floats, labels: Integers, n_classes: int) -> Floats:
    """Return log densities by feature, row and class, each fitted to all the other rows."""
    found = np.empty((values.shape[1], len(values), n_classes))
    _leave_each_out(np.ascontiguousarray(values.T), labels, found)
    return found


@subroutine
def _merged(a: _Moments, b: _Moments) -> _Moments:
    """Combine the moments of two samples by Chan's formula.

    Equal values give a sum of squares of exactly 0, and no sum of squares is ever subtracted.
    """
    if not a[0] or not b[0]:
        return a if a[0] else b
    gap, share = b[1] - a[1], b[0] / (a[0] + b[0])
    return a[0] + b[0], a[1] + gap * share, a[2] + b[2] + gap * gap * a[0] * share


@subroutine
def _normal(of_class: _Moments, whole: _Moments) -> tuple[float, float]:
    """Estimate a class's mean and variance from its own moments and those of the whole feature.

    If the class's values do not vary, the feature's variance counts as one more observation.
    """
    if of_class[2] > _NEGLIGIBLE:
        return of_class[1], of_class[2] / of_class[0]
    variance = whole[2] / whole[0] if whole[2] > _NEGLIGIBLE else 0.0
    return of_class[1] if of_class[0] else whole[1], variance / (of_class[0] + 1)


@subroutine
def _log_density(value: float, mean: float, variance: float) -> float:
    if np.isnan(value) or not variance:
        return 0.0
    return -((value - mean) ** 2 / variance + math.log(variance)) / 2


@kernel
def _accumulate(values: Floats, labels: Integers, moments: Floats) -> None:
    counts, means, squares = moments[0], moments[1], moments[2]
    for row in range(len(values)):
        c = labels[row]
        for j in range(values.shape[1]):
            if not np.isnan(values[row, j]):
                old = counts[c, j], means[c, j], squares[c, j]
                counts[c, j], means[c, j], squares[c, j] = _merged(old, (1.0, values[row, j], 0.0))


@kernel
def _estimate_all(moments: Floats, normals: Floats) -> None:
    for j in range(moments.shape[2]):
        whole = _EMPTY
        for c in range(moments.shape[1]):
            whole = _merged(whole, (moments[0, c, j], moments[1, c, j], moments[2, c, j]))
        for c in range(moments.shape[1]):
            of_class = moments[0, c, j], moments[1, c, j], moments[2, c, j]
            normals[0, c, j], normals[1, c, j] = _normal(of_class, whole)


@kernel
def _evaluate(values: Floats, means: Floats, variances: Floats, found: Floats) -> None:
    for j in range(values.shape[1]):
        for row in range(len(values)):
            for c in range(len(means)):
                found[j, row, c] = _log_density(values[row, j], means[c, j], variances[c, j])


@allocating_kernel
def _leave_each_out(columns: Floats, labels: Integers, found: Floats) -> None:
    """Fill `found` with the leave-one-out log densities.

    The moments of a class without one row come from merging the rows before it and after it.
    """
    n_rows, n_classes = len(labels), found.shape[2]
    before, classes, after = [_EMPTY] * n_rows, [_EMPTY] * n_classes, [_EMPTY] * n_classes
    for j in range(len(columns)):
        for c in range(n_classes):
            classes[c] = after[c] = _EMPTY
        for row in range(n_rows):
            before[row] = classes[labels[row]]
            if not np.isnan(columns[j, row]):
                classes[labels[row]] = _merged(before[row], (1.0, columns[j, row], 0.0))
        for row in range(n_rows - 1, -1, -1):
            value, label = columns[j, row], labels[row]
            whole = rest = _merged(before[row], after[label])
            for c in range(n_classes):
                if c != label:
                    whole = _merged(whole, classes[c])
            for c in range(n_classes):
                mean, variance = _normal(rest if c == label else classes[c], whole)
                found[j, row, c] = _log_density(value, mean, variance)
            if not np.isnan(value):
                after[label] = _merged(after[label], (1.0, value, 0.0))
