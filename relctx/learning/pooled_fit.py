"""Logistic regression in which each group's slopes are shared slopes plus a shrunken deviation."""

from dataclasses import dataclass

import numpy as np

from relctx.learning.arrays import Floats, Integers
from relctx.learning.logistic import Residuals, Step, fit_logistic
from relctx.learning.partition import Partition

_FIRST_PENALTY = 30.0
_PENALTY_RANGE = (0.1, 1e4)
_PENALTY_ROUNDS = 8
"""The penalties are estimated anew after so many of the first steps. Predictions hardly depend on
their exact values, so further rounds would only cost time."""
_TOLERANCE = 1e-3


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

    A group without rows gets an intercept and deviations of 0. One group alone has no deviation.
    """
    cells, present = Partition(groups), np.unique(groups)
    model = _PooledSlopes(scores, cells, n_groups > 1, penalties)
    start = np.zeros((1 + cells.size, scores.shape[1]))
    outcomes = labels[:, None].astype(np.float64)
    fit = fit_logistic(
        outcomes,
        cells,
        model,
        start,
        tolerance=_TOLERANCE,
        row_weights=weights,
        intercepts=np.zeros((cells.size, 1)),
    )
    intercepts, deviations = np.zeros(n_groups), np.zeros((n_groups, scores.shape[1]))
    intercepts[present], deviations[present] = fit.intercepts[:, 0], fit.slopes[1:]
    return PooledFit(
        intercepts, fit.slopes[0], deviations, (model.shared_penalty, model.deviation_penalty)
    )


class _PooledSlopes:
    """The slopes as a table: first the shared ones, and then each group's deviations.

    The deviations are eliminated from Newton's equations, so the time grows only linearly with the
    groups. A penalty that is not given follows MacKay's update: it becomes the effective number of
    its slopes, divided by their sum of squares.
    """

    def __init__(
        self,
        scores: Floats,
        groups: Partition,
        has_deviations: bool,
        penalties: tuple[float | None, float | None],
    ) -> None:
        self._scores, self._groups, self._has_deviations = scores, groups, has_deviations
        self._members = [np.flatnonzero(groups.labels == group) for group in range(groups.size)]
        self._given, self._steps_taken = penalties, 0
        self.shared_penalty, self.deviation_penalty = (
            _FIRST_PENALTY if penalty is None else penalty for penalty in penalties
        )

    def log_odds(self, slopes: Floats) -> Floats:
        in_groups = self._groups.spread(slopes[0] + slopes[1:])
        return np.asarray(np.einsum("ij,ij->i", self._scores, in_groups))

    def step(self, slopes: Floats, residuals: Residuals) -> Step:
        groups, identity = self._groups, np.eye(slopes.shape[1])
        errors, curvatures = residuals.errors[:, 0], residuals.weights[:, 0]
        means = groups.sums(self._scores, curvatures) / residuals.cell_weights
        centred = self._scores - groups.spread(means)
        gradients = groups.sums(centred, errors)
        rooted = np.sqrt(curvatures)[:, None] * centred
        information = np.array([rooted[rows].T @ rooted[rows] for rows in self._members])

        inverses = np.zeros_like(information)
        if self._has_deviations:
            inverses = np.linalg.inv(information + self.deviation_penalty * identity)
        absorbed = inverses @ information  # How much of a shared step each deviation undoes.
        remaining = information[0]
        if self._has_deviations:
            remaining = self.deviation_penalty * absorbed.sum(axis=0)
        shared_inverse = np.linalg.inv(remaining + self.shared_penalty * identity)
        penalised = gradients - self.deviation_penalty * slopes[1:]
        group_steps = np.einsum("gij,gj->gi", inverses, penalised)
        unexplained = gradients.sum(axis=0) - np.einsum("gij,gj->i", information, group_steps)
        shared_step = shared_inverse @ (unexplained - self.shared_penalty * slopes[0])
        group_steps -= absorbed @ shared_step
        steps = np.vstack([shared_step, group_steps])

        self._steps_taken += 1
        is_tuning = self._steps_taken <= _PENALTY_ROUNDS
        if is_tuning:
            carried = (absorbed @ shared_inverse * absorbed).sum()
            variances = np.trace(shared_inverse), np.einsum("gii", inverses).sum() + carried
            self._update_penalties(slopes + steps, *variances)
        shifts = (means * (shared_step + group_steps)).sum(axis=1, keepdims=True)
        return Step(steps, shifts, may_stop=not is_tuning)

    def _update_penalties(self, slopes: Floats, of_shared: float, of_deviations: float) -> None:
        """Apply MacKay's update, given the total variance of each kind of slope."""
        if self._given[0] is None:
            self.shared_penalty = _next_penalty(slopes[0], self.shared_penalty * of_shared)
        if self._given[1] is None and self._has_deviations:
            undetermined = self.deviation_penalty * of_deviations
            self.deviation_penalty = _next_penalty(slopes[1:], undetermined)


def _next_penalty(slopes: Floats, undetermined: float) -> float:
    """MacKay's update, given how many of the slopes the penalty rather than the data decides."""
    squares = float((slopes**2).sum())
    if not squares:
        return _PENALTY_RANGE[1]
    return float(np.clip((slopes.size - undetermined) / squares, *_PENALTY_RANGE))
