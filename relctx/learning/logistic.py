"""Logistic regression by Newton's method, with intercepts for each cell of rows.

The outcome has a column for each threshold of its scale, and a binary outcome has one. Each
threshold has its own intercepts, and all share the slopes, as in the proportional-odds model. The
intercepts are eliminated from Newton's equations, so their number costs little. How the slopes
enter the log odds is up to a `SlopeModel`.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import logit

from relctx.learning.arrays import Flags, Floats
from relctx.learning.partition import Partition

_LEAST_WEIGHT = 1e-9
_LARGEST_STEP = 2.0
_MOST_STEPS = 100


@dataclass(frozen=True)
class Residuals:
    """How a model misses the outcomes. Each array has a column for each threshold."""

    cells: Partition
    errors: Floats
    """Each row's outcome minus its fitted probability."""
    weights: Floats
    """How fast each row's fitted probability changes with its log odds."""
    cell_errors: Floats
    cell_weights: Floats


@dataclass(frozen=True)
class Step:
    """A step of Newton's method."""

    slopes: Floats
    shifts: Floats
    """How far the new slopes move the mean log odds of each cell, which its intercepts undo."""
    may_stop: bool = True


class SlopeModel(Protocol):
    def log_odds(self, slopes: Floats) -> Floats:
        """What the slopes add to each row's log odds."""

    def step(self, slopes: Floats, residuals: Residuals) -> Step:
        """Solve Newton's equations for the slopes."""


@dataclass(frozen=True)
class LogisticFit:
    intercepts: Floats
    slopes: Floats
    residuals: Residuals
    has_converged: Flags


def fit_logistic(
    outcomes: Floats,
    cells: Partition,
    model: SlopeModel,
    start: Floats,
    *,
    tolerance: float = 1e-5,
    row_weights: Floats | None = None,
    intercepts: Floats | None = None,
) -> LogisticFit:
    """Fit from the slopes `start`, until no step is as large as `tolerance`.

    Unless `intercepts` are given, they start from the cells' rates. Where a cell's outcome is
    constant, its intercept is then infinite, and the cell has no say in the slopes.

    To make several separate fits at once, give `outcomes` a third axis of length 1. Every other
    array then has a last axis for the fits, each of which takes the steps that it would take alone.
    """
    if intercepts is None:
        counted = np.ones_like(outcomes) if row_weights is None else row_weights[:, None]
        rates = cells.sums(outcomes * counted) / cells.sums(counted).clip(_LEAST_WEIGHT)
        intercepts = logit(rates.clip(0, 1))
    in_fit = 0 if outcomes.ndim == 3 else None  # The axis of one fit's slopes.
    slopes, limit, last_move = start, np.array(_LARGEST_STEP), np.zeros_like(start)
    for _ in range(_MOST_STEPS):
        log_odds = cells.spread(intercepts) + model.log_odds(slopes)[:, None]
        residuals = _residuals(outcomes, cells, log_odds, row_weights)
        step = model.step(slopes, residuals)
        intercept_steps = residuals.cell_errors / residuals.cell_weights - step.shifts
        largest = np.abs(step.slopes).max(in_fit, initial=0)
        is_small = np.maximum(largest, np.abs(intercept_steps).max((0, 1))) < tolerance
        is_done = is_small & step.may_stop
        if is_done.all():
            break
        # A rare, extreme value can make the steps swing to and fro. They are then cut shorter.
        last_size = np.abs(last_move).max(in_fit, initial=0)
        turns_back = (step.slopes * last_move).sum(in_fit) < 0
        swings = turns_back & (largest >= last_size) & (last_size > tolerance)
        limit = np.where(swings, last_size / 2, limit)
        damping = np.where(is_done, np.inf, np.maximum(1, largest / limit))
        last_move = step.slopes / damping
        slopes = slopes + last_move
        intercepts = intercepts + (intercept_steps / damping).clip(-_LARGEST_STEP, _LARGEST_STEP)
    return LogisticFit(
        intercepts + is_done * intercept_steps, slopes + is_done * step.slopes, residuals, is_done
    )


def _residuals(
    outcomes: Floats, cells: Partition, log_odds: Floats, row_weights: Floats | None
) -> Residuals:
    with np.errstate(over="ignore"):  # This is three times as fast as scipy's `expit`.
        fitted = 1 / (1 + np.exp(-log_odds))
    errors, weights = outcomes - fitted, fitted * (1 - fitted)
    if row_weights is not None:
        errors, weights = errors * row_weights[:, None], weights * row_weights[:, None]
    cell_weights = cells.sums(weights) + _LEAST_WEIGHT
    return Residuals(cells, errors, weights, cells.sums(errors), cell_weights)


@dataclass(frozen=True)
class SharedSlopes:
    """One slope for each column of `covariates`, the same in every cell."""

    covariates: Floats
    penalty: float
    """The ridge penalty of each slope."""

    def log_odds(self, slopes: Floats) -> Floats:
        return self.covariates @ slopes

    def step(self, slopes: Floats, residuals: Residuals) -> Step:
        covariates, cells = self.covariates, residuals.cells
        totals = np.stack([cells.sums(covariates, column) for column in residuals.weights.T], 1)
        means = totals / residuals.cell_weights[..., None]
        information = covariates.T @ (residuals.weights.sum(axis=1)[:, None] * covariates)
        information += self.penalty * np.eye(len(slopes)) - np.einsum("ckp,ckq->pq", totals, means)
        gradient = residuals.errors.sum(axis=1) @ covariates - self.penalty * slopes
        gradient -= np.einsum("ck,ckp->p", residuals.cell_errors, means)
        steps = np.linalg.solve(information, gradient)
        return Step(steps, means @ steps)


@dataclass(frozen=True)
class CellSlopes:
    """One covariate, whose slope in each cell is a sum of parts, such as one for its group.

    For several fits at once, `covariate` and `penalties` have a column for each.
    """

    covariate: Floats
    cells: Partition
    design: Floats
    """A row for each cell, and a column for each part."""
    penalties: Floats
    """The ridge penalty of each part."""

    def log_odds(self, slopes: Floats) -> Floats:
        return self.cells.spread(self.design @ slopes) * self.covariate

    def step(self, slopes: Floats, residuals: Residuals) -> Step:
        cells, covariate = self.cells, self.covariate
        weighted = residuals.weights * covariate[:, None]
        totals = cells.sums(weighted)
        means = totals / residuals.cell_weights
        information = (cells.sums(weighted, covariate) - totals * means).sum(axis=1)
        gradients = cells.sums(residuals.errors, covariate) - residuals.cell_errors * means
        gradient = self.design.T @ gradients.sum(axis=1) - self.penalties * slopes
        steps = np.linalg.solve(self.curvature(information), gradient.T[..., None])[..., 0].T
        return Step(steps, means * (self.design @ steps)[:, None])

    def curvature(self, information: Floats) -> Floats:
        """Each fit's information about the parts, given that about each cell's slope."""
        penalties = self.penalties.T[..., None] * np.eye(len(self.penalties))
        return np.asarray(self.design.T @ (information.T[..., None] * self.design) + penalties)
