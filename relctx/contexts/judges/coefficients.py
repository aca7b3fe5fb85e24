"""The measures of agreement. Each is a function of the confusion table, with its gradient."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.judges.labels import Scale
from relctx.learning.arrays import Floats

KAPPA, KAPPA_GRADES, ALPHA, RATE_DIFFERENCE = "kappa", "kappa_grades", "alpha", "rate_difference"


class Coefficient(NamedTuple):
    value: float
    gradient: Floats
    """How the value changes with each cell's share of the table, up to a constant."""


def binary_kappa(table: Floats, scale: Scale) -> Coefficient:
    """Cohen's kappa of relevant or not. A row of `table` is a grade of the reference."""
    for side, counts in (("reference", table.sum(axis=1)), ("judge", table.sum(axis=0))):
        if len(set(scale.is_relevant[counts > 0])) < 2:
            raise CannotTest("one_class", side=side)
    return _kappa(table, np.not_equal.outer(scale.is_relevant, scale.is_relevant).astype(float))


def graded_kappa(table: Floats, _: Scale) -> Coefficient:
    """Cohen's unweighted kappa of the grades."""
    return _kappa(table, 1 - np.eye(len(table)))


def _kappa(table: Floats, distances: Floats) -> Coefficient:
    """One minus the observed disagreement over that of two independent judges."""
    shares = table / table.sum()
    of_reference, of_judge = shares.sum(axis=1), shares.sum(axis=0)
    expected = of_reference @ distances @ of_judge
    ratio = (shares * distances).sum() / expected
    expected_gradient = np.add.outer(distances @ of_judge, of_reference @ distances)
    return Coefficient(float(1 - ratio), (ratio * expected_gradient - distances) / expected)


def ordinal_alpha(table: Floats, scale: Scale) -> Coefficient:
    """Krippendorff's alpha, in which two grades are as far apart as their midranks."""
    if scale.numbers is None and len(table) > 2:
        raise CannotTest("no_order")
    shares = table / table.sum()
    pooled = (shares.sum(axis=0) + shares.sum(axis=1)) / 2
    midranks = pooled.cumsum() - pooled / 2
    gaps = np.subtract.outer(midranks, midranks)
    expected = (1 - (pooled**3).sum()) / 6  # Twice the variance of the midranks.
    ratio = (shares * gaps**2).sum() / expected

    # A cell also moves the pooled shares of its two grades, and through them all higher midranks.
    by_midrank = 2 * ((shares + shares.T) * gaps).sum(axis=1)
    by_pooled = by_midrank[::-1].cumsum()[::-1] - by_midrank / 2 + ratio * pooled**2 / 2
    ratio_gradient = (gaps**2 + np.add.outer(by_pooled, by_pooled) / 2) / expected
    without_replacement = 1 - 1 / (2 * table.sum())
    return Coefficient(
        float(1 - without_replacement * ratio), -without_replacement * ratio_gradient
    )


def rate_difference(table: Floats, scale: Scale) -> Coefficient:
    """The judge's percentage of relevant items, minus the reference's."""
    points = 100.0 * scale.is_relevant
    differences = points[None, :] - points[:, None]
    return Coefficient(float((table * differences).sum() / table.sum()), differences)


COEFFICIENTS: dict[str, Callable[[Floats, Scale], Coefficient]] = {
    KAPPA: binary_kappa,
    KAPPA_GRADES: graded_kappa,
    ALPHA: ordinal_alpha,
    RATE_DIFFERENCE: rate_difference,
}
