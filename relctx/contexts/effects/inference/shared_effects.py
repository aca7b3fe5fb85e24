"""The null model of `preference`: each group has its own rate, and features act alike in all.

A feature that matters in every group must be in the model. Otherwise another feature, which goes
with it in one group only, would seem to matter in that group only. But a slope for every feature
would absorb the variation among pages, from which the test learns its noise. So the features enter
one at a time, the strongest first, for as long as they clearly matter. A feature's effect may bend,
because groups that see other ranges of a curve would otherwise seem to have other slopes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.null_model import (
    SLOPE_PENALTY,
    NullModel,
    fit_intercepts,
    fit_slopes,
)
from relctx.learning.arrays import Floats

_ENTRY_CHI_SQUARE = 7.0
_BEND_CHI_SQUARE = 10.0
_MOST_ENTRIES = 20
_PAGES_PER_ENTRY = 20
_KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)
"""The quantiles at which a bending effect's natural cubic spline has its knots."""

_LINE, _BEND, _FIRST_STRATUM = 0, 1, 2
"""A feature can enter with a slope, with a curve, or with a slope in one stratum."""


@dataclass(frozen=True)
class SharedEffects:
    model: NullModel
    features: list[int]
    """The feature that each of the model's covariates comes from."""

    @classmethod
    def fit(cls, judgements: Judgements) -> Self:
        shared = cls(fit_intercepts(judgements.outcomes, judgements.cells), [])
        candidates = _Candidates(judgements, shared.model)
        for _ in range(min(_MOST_ENTRIES, 1 + judgements.pages.size // _PAGES_PER_ENTRY)):
            if (entry := candidates.strongest(shared.model)) is None:
                break
            shared = shared.with_feature(judgements, *entry)
        return shared

    def with_feature(self, judgements: Judgements, feature: int, way: int = _LINE) -> Self:
        """The model with one more feature. Where it is missing, judgements have their own rate."""
        scores = judgements.scores.column(feature)
        is_missing, line = np.isnan(scores), np.nan_to_num(scores)
        columns = [line]
        if way == _BEND:
            columns = list(_curve(line, line[~is_missing]).T)
        elif way >= _FIRST_STRATUM:
            columns = [np.where(judgements.strata.labels == way - _FIRST_STRATUM, line, 0)]
        if is_missing.any() and feature not in self.features:
            columns.append(is_missing.astype(np.float64))
        covariates = np.column_stack([self.model.covariates, *columns])
        model = fit_slopes(judgements.outcomes, judgements.cells, covariates, self.model.slopes)
        return type(self)(model, self.features + [feature] * len(columns))


class _Candidates:
    """Score tests of each way in which each feature could enter the model."""

    def __init__(self, judgements: Judgements, model: NullModel) -> None:
        self._judgements = judgements
        cells, strata, weights = judgements.cells, judgements.strata, model.weights
        in_strata, products, of_squares = [], [], []
        for block in judgements.scores.blocks():
            lines = cells.centre(block.scores, weights)
            squares = cells.centre(block.scores**2, weights)
            in_strata.append(strata.sums(lines**2, weights))
            products.append(weights @ (lines * squares))
            of_squares.append(weights @ squares**2)
        of_lines = np.hstack(in_strata).sum(axis=0) + SLOPE_PENALTY
        self._overlap = np.hstack(products) / of_lines
        """The slope of each feature's square on the feature. The rest of the square is its bend."""
        of_bends = (np.hstack(of_squares) - self._overlap**2 * of_lines).clip(min=0)
        self._information = np.vstack([of_lines, of_bends, np.hstack(in_strata)])
        # The more strata there are, the more chances a feature has to enter by luck.
        in_stratum = _ENTRY_CHI_SQUARE + 2 * np.log(strata.size) if strata.size > 1 else np.inf
        thresholds = [_ENTRY_CHI_SQUARE, _BEND_CHI_SQUARE, *[in_stratum] * strata.size]
        self._thresholds = np.array(thresholds)[:, None]

    def strongest(self, model: NullModel) -> tuple[int, int] | None:
        """The feature that the model lacks most, and its way to enter, if the lack is clear."""
        judgements, residuals = self._judgements, model.residuals
        in_strata, of_squares = [], []
        for block in judgements.scores.blocks():
            in_strata.append(judgements.strata.sums(block.scores, residuals))
            of_squares.append(residuals @ block.scores**2)
        of_lines = np.hstack(in_strata).sum(axis=0)
        of_bends = np.hstack(of_squares) - self._overlap * of_lines
        gradients = np.vstack([of_lines, of_bends, np.hstack(in_strata)])
        # A page's residuals go together, so its judgements count for less than as many pages.
        inflation = (judgements.pages.sums(residuals) ** 2).sum() / model.weights.sum()
        excess = gradients**2 / (inflation * self._information + SLOPE_PENALTY) - self._thresholds
        way, feature = np.unravel_index(excess.argmax(), excess.shape)
        return (int(feature), int(way)) if excess[way, feature] >= 0 else None


def _curve(scores: Floats, known: Floats) -> Floats:
    """Uncorrelated columns that span a parabola and a natural cubic spline of the scores."""
    knots = np.unique(np.quantile(known, _KNOTS))
    cubes = (scores[:, None] - knots).clip(min=0) ** 3
    pieces = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    columns = np.column_stack([scores, scores**2, pieces[:, :-1] - pieces[:, -1:]])
    columns -= columns.mean(axis=0)
    variances, directions = np.linalg.eigh(columns.T @ columns / len(columns))
    is_real = variances > 1e-8 * variances.max()
    return np.asarray(columns @ (directions[:, is_real] / np.sqrt(variances[is_real])))
