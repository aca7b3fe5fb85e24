"""The logistic model that holds if a question's answer is no."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from relctx.contexts.effects.inference.note import CannotTest
from relctx.learning.arrays import Floats
from relctx.learning.logistic import SharedSlopes, fit_logistic
from relctx.learning.partition import Partition

SLOPE_PENALTY = 0.1
"""A ridge penalty so weak that it only keeps the slope of a separating feature finite."""
_LEAST_WEIGHT = 1e-9
_TOLERANCE = 1e-4


@dataclass(frozen=True)
class NullModel:
    cells: Partition
    """The sets of judgements that have their own intercepts."""
    covariates: Floats
    """The columns that have a slope."""
    slopes: Floats
    residuals: Floats
    """Each judgement's outcome minus its fitted probability, summed over the thresholds."""
    weights: Floats
    """How fast each judgement's fitted probabilities change with its log odds."""

    def remove_fitted(self, columns: Floats) -> Floats:
        """What is left of `columns` after regressing them on the intercepts and the covariates."""
        columns = self.cells.centre(columns, self.weights)
        if self.covariates.size:
            centred, inverse = self._regression
            columns -= centred @ (inverse @ (centred.T @ (self.weights[:, None] * columns)))
        return columns

    @cached_property
    def _regression(self) -> tuple[Floats, Floats]:
        centred = self.cells.centre(self.covariates, self.weights)
        information = centred.T @ (self.weights[:, None] * centred)
        return centred, np.asarray(np.linalg.pinv(information, 1e-10, hermitian=True))


def fit_intercepts(outcomes: Floats, cells: Partition) -> NullModel:
    """The model without slopes, in which each cell has its observed rate."""
    rates = cells.sums(outcomes) / cells.counts[:, None]
    residuals = outcomes.sum(axis=1) - cells.spread(rates.sum(axis=1))
    weights = cells.spread((rates * (1 - rates)).sum(axis=1) + _LEAST_WEIGHT)
    return NullModel(cells, np.empty((len(outcomes), 0)), np.zeros(0), residuals, weights)


def fit_slopes(
    outcomes: Floats, cells: Partition, covariates: Floats, start: Floats | None = None
) -> NullModel:
    """The model with a slope for each of `covariates`. `start` may give the first few slopes."""
    slopes = np.zeros(covariates.shape[1])
    if start is not None:
        slopes[: len(start)] = start
    model = SharedSlopes(covariates, SLOPE_PENALTY)
    fit = fit_logistic(outcomes, cells, model, slopes, tolerance=_TOLERANCE)
    if not fit.has_converged:
        raise CannotTest("no_convergence")
    weights = fit.residuals.weights.sum(axis=1) + _LEAST_WEIGHT
    return NullModel(cells, covariates, fit.slopes, fit.residuals.errors.sum(axis=1), weights)
