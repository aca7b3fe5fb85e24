"""The corrected resampled t-test, and corrections for many tests."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from relctx.learning.arrays import Floats


@dataclass(frozen=True)
class TTest:
    """A mean difference with its test and interval, as `corrected_t` returns it.

    Parameters
    ----------
    mean : float
        The mean of the differences.
    t : float
        The corrected t statistic. It is infinite if all the differences are equal and not 0.
    degrees_of_freedom : int
        The number of differences, minus 1.
    p_value : float
        The two-sided p-value.
    ci_low, ci_high : float
        The limits of the 95% confidence interval of the mean.

    Examples
    --------
    >>> from relctx.evaluation import corrected_t
    >>> test = corrected_t([1, 2, 3], n_train=60, n_test=40)
    >>> test.mean, round(test.ci_low, 1), round(test.ci_high, 1)
    (2.0, -2.3, 6.3)
    """

    mean: float
    t: float
    degrees_of_freedom: int
    p_value: float
    ci_low: float
    ci_high: float


def corrected_t(differences: ArrayLike, *, n_train: float, n_test: float) -> TTest:
    """Test whether paired cross-validation scores differ, allowing for overlapping training sets.

    For n differences, ``t = mean / sqrt((1 / n + n_test / n_train) * variance)``.

    Parameters
    ----------
    differences : array-like of shape (n_splits,)
        One model's score minus the other's, for each of two or more splits.
    n_train, n_test : float
        The sizes of a training set and a test set. Only their ratio matters.

    Returns
    -------
    TTest
        The mean difference, its 95% interval, the statistic and the two-sided p-value.

    References
    ----------
    Nadeau and Bengio, "Inference for the generalization error", Machine Learning 52, 2003.

    Examples
    --------
    >>> from relctx.evaluation import corrected_t
    >>> test = corrected_t([1, 2, 3], n_train=60, n_test=40)
    >>> round(test.t, 2), round(test.p_value, 2)
    (2.0, 0.18)
    """
    values = np.asarray(differences, np.float64).ravel()
    if len(values) < 2 or not np.isfinite(values).all():
        raise ValueError("The corrected t-test needs two or more differences, all finite.")
    if n_train <= 0 or n_test <= 0:
        raise ValueError("n_train and n_test must be positive.")
    mean, freedom = float(values.mean()), len(values) - 1
    error = math.sqrt((1 / len(values) + n_test / n_train) * values.var(ddof=1))
    if error:
        t = mean / error
    elif mean:
        t = math.copysign(math.inf, mean)
    else:
        t = 0.0
    margin = float(stdtrit(freedom, 0.975)) * error
    return TTest(mean, t, freedom, 2 * float(stdtr(freedom, -abs(t))), mean - margin, mean + margin)


def standard_error(test: TTest) -> float:
    """Return the corrected standard error of the test's mean."""
    return (test.ci_high - test.mean) / float(stdtrit(test.degrees_of_freedom, 0.975))


def holm(p_values: ArrayLike) -> Floats:
    """Adjust p-values by Holm's step-down method, which bounds the chance of any false finding."""
    values = np.asarray(p_values, np.float64)
    order = np.argsort(values)
    adjusted = np.empty_like(values)
    adjusted[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(adjusted, 1)
