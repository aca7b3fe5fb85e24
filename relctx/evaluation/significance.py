"""The corrected resampled t-test, and corrections for many tests."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from relctx.learning.arrays import Floats


@dataclass(frozen=True)
class TTest:
    """A mean difference with its 95% interval and two-sided p-value."""

    mean: float
    t: float
    degrees_of_freedom: int
    p_value: float
    ci_low: float
    ci_high: float


def corrected_t(differences: ArrayLike, *, n_train: float, n_test: float) -> TTest:
    """Nadeau and Bengio's test that differences from overlapping training sets have mean zero.

    t = mean / sqrt((1 / n + n_test / n_train) * variance). Only the ratio of the sizes matters.
    """
    values = np.asarray(differences, np.float64).ravel()
    if len(values) < 2 or not np.isfinite(values).all():
        raise ValueError("The corrected t-test needs two or more differences, all finite.")
    if n_train <= 0 or n_test <= 0:
        raise ValueError("n_train and n_test must be positive.")
    mean, freedom = float(values.mean()), len(values) - 1
    error = math.sqrt((1 / len(values) + n_test / n_train) * values.var(ddof=1))
    t = mean / error if error else math.copysign(math.inf, mean) if mean else 0.0
    reach = float(stdtrit(freedom, 0.975)) * error
    return TTest(mean, t, freedom, 2 * float(stdtr(freedom, -abs(t))), mean - reach, mean + reach)


def detectable_difference(test: TTest, alpha: float, power: float) -> float:
    """The true difference that a two-sided test with this standard error finds with `power`."""
    quantiles = stdtrit(test.degrees_of_freedom, [0.975, 1 - alpha / 2, power])
    error = (test.ci_high - test.mean) / quantiles[0]
    return float(error * (quantiles[1] + quantiles[2]))


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down adjustment, which bounds the chance of any false finding."""
    values = np.asarray(p_values, np.float64)
    order = np.argsort(values)
    adjusted = np.empty_like(values)
    adjusted[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(adjusted, 1)
