"""Logistic regression in which each group's slopes are shared slopes plus a shrunken deviation."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from relctx.learning.arrays import Floats, Integers

_FIRST_PENALTY = 30.0
_PENALTY_RANGE = (0.1, 1e4)
_PENALTY_ROUNDS = 8
"""The penalties are estimated anew after so many of the first steps. Predictions hardly depend on
their exact values, so further rounds would only cost time."""
_INTERCEPT_PENALTY = 1e-6
_LARGEST_STEP = 2.0
_TOLERANCE = 1e-3
_MOST_STEPS = 100


@dataclass(frozen=True)
class PooledFit:
    intercepts: Floats
    shared: Floats
    deviations: Floats
    """A row for each group."""
    penalties: tuple[float, float]
    """The ridge penalties of the shared slopes and of the deviations."""

    def log_odds(self, scores: Floats, groups: Integers) -> Floats:
        """The log odds of class 1. A row of the group -1 gets what the groups have in common."""
        slopes = self.shared + np.vstack([self.deviations, np.zeros_like(self.shared)])
        intercepts = np.append(self.intercepts, self.intercepts.mean())
        return np.asarray(intercepts[groups] + np.einsum("ij,ij->i", scores, slopes[groups]))


def balancing_weights(labels: Integers, groups: Integers) -> Floats:
    """Weights under which each group's two classes count equally.

    They add up to the size of a balanced group that holds as much information.
    """
    counts = np.bincount(2 * groups + labels, minlength=2 * groups.max() + 2).reshape(-1, 2)
    return np.asarray(2 * counts[groups, 1 - labels] / counts.sum(axis=1)[groups])


def fit_pooled(
    scores: Floats,
    labels: Integers,
    groups: Integers,
    n_groups: int,
    weights: Floats,
    penalties: tuple[float | None, float | None] = (None, None),
) -> PooledFit:
    """Fit by Newton's method. A penalty of None is chosen by the marginal likelihood.

    That choice uses MacKay's update: a penalty becomes the effective number of its slopes, divided
    by their sum of squares. Each group's own parameters are eliminated from Newton's equations, so
    the time grows only linearly with the groups. One group alone has no deviation.
    """
    width = scores.shape[1]
    identity = np.eye(width)
    members = [np.flatnonzero(groups == group) for group in range(n_groups)]
    intercepts, shared, deviations = (
        np.zeros(n_groups),
        np.zeros(width),
        np.zeros((n_groups, width)),
    )
    shared_penalty, own_penalty = (_FIRST_PENALTY if own is None else own for own in penalties)

    for step in range(_MOST_STEPS):
        fit = PooledFit(intercepts, shared, deviations, (shared_penalty, own_penalty))
        fitted = expit(fit.log_odds(scores, groups))
        errors, curvatures = weights * (labels - fitted), weights * fitted * (1 - fitted)
        totals = np.bincount(groups, curvatures, n_groups) + _INTERCEPT_PENALTY
        means = np.array([curvatures[rows] @ scores[rows] for rows in members]) / totals[:, None]
        centred = scores - means[groups]
        gradients = np.array([errors[rows] @ centred[rows] for rows in members])
        rooted = np.sqrt(curvatures)[:, None] * centred
        information = np.array([rooted[rows].T @ rooted[rows] for rows in members])

        own_inverse = np.zeros_like(information)
        if n_groups > 1:
            own_inverse = np.linalg.inv(information + own_penalty * identity)
        absorbed = own_inverse @ information  # How much of a shared step each deviation undoes.
        remaining = own_penalty * absorbed.sum(axis=0) if n_groups > 1 else information[0]
        shared_inverse = np.linalg.inv(remaining + shared_penalty * identity)
        own_steps = np.einsum("gij,gj->gi", own_inverse, gradients - own_penalty * deviations)
        unexplained = gradients.sum(axis=0) - np.einsum("gij,gj->i", information, own_steps)
        shared_step = shared_inverse @ (unexplained - shared_penalty * shared)
        own_steps -= absorbed @ shared_step
        intercept_steps = np.bincount(groups, errors, n_groups) / totals
        intercept_steps -= (means * (shared_step + own_steps)).sum(axis=1)

        largest = max(
            np.abs(own).max(initial=0) for own in (shared_step, own_steps, intercept_steps)
        )
        damping = max(1, largest / _LARGEST_STEP)
        intercepts = intercepts + intercept_steps / damping
        shared, deviations = shared + shared_step / damping, deviations + own_steps / damping
        if step >= _PENALTY_ROUNDS and largest < _TOLERANCE:
            break
        if step < _PENALTY_ROUNDS and penalties[0] is None:
            shared_penalty = _next_penalty(shared, shared_penalty * np.trace(shared_inverse))
        if step < _PENALTY_ROUNDS and penalties[1] is None and n_groups > 1:
            variance = (
                np.einsum("gii", own_inverse).sum() + (absorbed @ shared_inverse * absorbed).sum()
            )
            own_penalty = _next_penalty(deviations, own_penalty * variance)
    return PooledFit(intercepts, shared, deviations, (shared_penalty, own_penalty))


def _next_penalty(slopes: Floats, undetermined: float) -> float:
    """MacKay's update, given how many of the slopes the penalty rather than the data decides."""
    squares = float((slopes**2).sum())
    if not squares:
        return _PENALTY_RANGE[1]
    return float(np.clip((slopes.size - undetermined) / squares, *_PENALTY_RANGE))
