"""The logistic model that holds if a question's answer is no.

A graded outcome is a binary outcome at each threshold of its scale. Each threshold has its own
intercepts, and all share the slopes, as in the proportional-odds model.
"""

from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects.inference.judgements import PAGE, Judgements
from relctx.learning.arrays import Floats
from relctx.learning.logistic import SharedSlopes, fit_logistic
from relctx.learning.partition import Partition

_SLOPE_PENALTY = 0.1
"""A ridge penalty so weak that it only keeps the slope of a separating feature finite."""
_LEAST_WEIGHT = 1e-9

_ENTRY_CHI_SQUARE = 7.0
_MOST_SHARED_SLOPES = 20
_PAGES_PER_SHARED_SLOPE = 20


class CannotTest(Exception):
    """The judgements cannot answer a question. The message gives the reason, as a sentence."""


@dataclass(frozen=True)
class NullModel:
    cells: Partition
    """The sets of judgements that have their own intercepts."""
    covariates: Floats
    """The columns that have a slope."""
    residuals: Floats
    """Each judgement's outcome minus its fitted probability, summed over the thresholds."""
    weights: Floats
    """How fast each judgement's fitted probabilities change with its log odds."""

    def remove_fitted(self, columns: Floats) -> Floats:
        """What is left of `columns` after regressing them on the intercepts and the covariates."""
        columns = self.cells.centre(columns, self.weights)
        if not self.covariates.size:
            return columns
        centred = self.cells.centre(self.covariates, self.weights)
        weighted = self.weights[:, None] * centred
        coefficients = np.linalg.pinv(weighted.T @ centred, hermitian=True) @ (weighted.T @ columns)
        return np.asarray(columns - centred @ coefficients)


def fit_intercepts(outcomes: Floats, cells: Partition) -> NullModel:
    """The model without slopes, in which each cell has its observed rate."""
    fitted = _cell_rates(outcomes, cells)[cells.labels]
    return _model(outcomes, fitted, cells, np.empty((len(outcomes), 0)))


def fit_shared_slopes(judgements: Judgements) -> NullModel:
    """The model in which each group has its own rate, and all groups have the same slopes.

    A feature that matters in every group must be in the model. Otherwise another feature, which
    goes with it in one group only, would seem to matter in that group only. But a slope for every
    feature would absorb the variation among pages, from which the test learns its noise. So the
    features enter one at a time, the strongest first, for as long as they clearly matter.
    """
    outcomes, cells, pages = judgements.outcomes, judgements.cells, judgements.units[PAGE]
    model = fit_intercepts(outcomes, cells)
    centred = cells.centre(judgements.scores, model.weights)
    slopes = np.zeros(0)
    for _ in range(min(_MOST_SHARED_SLOPES, 1 + pages.size // _PAGES_PER_SHARED_SLOPE)):
        column = _strongest_column(judgements, centred, model)
        if column is None:
            break
        covariates = np.column_stack([model.covariates, column])
        model, slopes = _fit(outcomes, cells, covariates, np.append(slopes, 0))
    return model


def _strongest_column(judgements: Judgements, scores: Floats, model: NullModel) -> Floats | None:
    """The feature, in all strata or in one, whose slope the model lacks most, if that is clear."""
    strata, pages = judgements.strata, judgements.units[PAGE]
    # A page's residuals go together, so many judgements of it count for less than as many pages.
    page_noise = pages.sums(model.residuals) ** 2
    inflation = page_noise.sum() / model.weights.sum()
    gradients = strata.sums(model.residuals[:, None] * scores)
    information = strata.sums(model.weights[:, None] * scores**2)
    gradients = np.vstack([gradients.sum(axis=0), gradients])
    information = np.vstack([information.sum(axis=0), information])
    chi_squares = gradients**2 / (inflation * information + _SLOPE_PENALTY)
    row, feature = np.unravel_index(chi_squares.argmax(), chi_squares.shape)
    if chi_squares[row, feature] < _ENTRY_CHI_SQUARE:
        return None
    if row == 0:
        return scores[:, feature]
    return np.where(strata.labels == row - 1, scores[:, feature], 0)


def _fit(
    outcomes: Floats, cells: Partition, covariates: Floats, slopes: Floats
) -> tuple[NullModel, Floats]:
    """Newton's method from the given slopes. Returns the model and its slopes."""
    fit = fit_logistic(outcomes, cells, SharedSlopes(covariates, _SLOPE_PENALTY), slopes)
    if not fit.has_converged:
        raise CannotTest("The logistic model did not converge.")
    return _model(outcomes, outcomes - fit.residuals.errors, cells, covariates), fit.slopes


def _cell_rates(outcomes: Floats, cells: Partition) -> Floats:
    return np.asarray(cells.sums(outcomes) / np.bincount(cells.labels)[:, None])


def _model(outcomes: Floats, fitted: Floats, cells: Partition, covariates: Floats) -> NullModel:
    weights = (fitted * (1 - fitted)).sum(axis=1) + _LEAST_WEIGHT
    return NullModel(cells, covariates, (outcomes - fitted).sum(axis=1), weights)
