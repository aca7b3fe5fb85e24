"""Which of the significant features are one finding, because they cannot be told apart."""

from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc

from relctx.contexts.effects.inference.feature_tests import ALPHA, Evidence
from relctx.learning.arrays import Floats

_LEAST_CORRELATION = 0.3
"""A feature whose scores go less with those of any leading feature cannot be its echo."""
_TINY = 1e-12


def find_leaders(evidence: Evidence) -> dict[int, int]:
    """Give each significant feature the leading feature of its finding, the clearest first.

    The clearest feature leads a finding. Another leads one too if it is significant once the
    leaders so far are allowed for. Each of the others joins the leader that it goes with most.
    """
    significant = np.flatnonzero(evidence.p_values <= ALPHA)
    if not len(significant):
        return {}
    by_kind = [scores.parts[..., significant] for scores in evidence.scores]
    # The finest units show best how the features' scores go together.
    deviations = _centred(by_kind[-1]).reshape(-1, len(significant))
    covariance = deviations.T @ deviations
    spreads = np.sqrt(covariance.diagonal()) + _TINY
    likeness = np.abs(covariance) / np.outer(spreads, spreads)
    totals = by_kind[-1].sum(axis=1)
    clarity = (totals**2).sum(axis=0) / spreads**2
    order = np.argsort(-clarity.round(9), kind="stable").tolist()

    leaders = order[:1]
    for feature in order[1:]:
        weights = np.linalg.lstsq(
            covariance[np.ix_(leaders, leaders)], covariance[leaders, feature]
        )[0]
        rests = [parts[..., feature] - parts[..., leaders] @ weights for parts in by_kind]
        is_copy = (_centred(rests[-1]) ** 2).sum() < 1e-6 * spreads[feature] ** 2
        is_distinct = not is_copy and _p_value(rests) <= ALPHA / (len(order) - 1)
        if is_distinct or likeness[feature, leaders].max() < _LEAST_CORRELATION:
            leaders.append(feature)
    nearest = np.array(leaders)[likeness[:, leaders].argmax(axis=1)]
    nearest[leaders] = leaders
    return {int(significant[feature]): int(significant[nearest[feature]]) for feature in order}


def _centred(parts: Floats) -> Floats:
    return np.asarray(parts - parts.mean(axis=1, keepdims=True))


def _p_value(by_kind: Sequence[Floats]) -> float:
    """Test whether the units' parts have a mean of 0 in each contrast. The largest p counts."""
    p_values = []
    for parts in by_kind:
        contrasts, units = parts.shape
        variance = (_centred(parts) ** 2).sum() * units / (units - 1) + _TINY
        statistic = (parts.sum(axis=1) ** 2).sum() / variance
        p_values.append(fdtrc(max(1, contrasts - 1), units - 1, statistic))
    return float(max(p_values))
