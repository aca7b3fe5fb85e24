"""Score tests whose null distribution comes from flipping the signs of whole units.

A score is the product of a column, such as a feature, with the null model's residuals. Under the
null hypothesis, each participant's part of a score is as likely to be negative as positive, and so
is each page's. Each kind of unit gives a p-value, and the largest of them counts.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from relctx.contexts.effects.inference.dependence import Dependence
from relctx.contexts.effects.inference.null_model import NullModel
from relctx.contexts.effects.inference.units import Units
from relctx.learning.arrays import Floats

_MOST_FLIPPED = 2000
"""More units than this are flipped in so many bundles, which bounds the time and the memory."""
_FLIPS_AT_ONCE = 1000
_LARGEST_SHARE = 0.99
_TIE = 1e-5
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) * 2 - 1
"""The eight signs that each byte stands for."""


@dataclass(frozen=True)
class Flips:
    """The random signs behind a p-value."""

    resamples: int
    rng: np.random.Generator

    def draw(self, count: int, units: int) -> NDArray[np.float32]:
        """So many rows of random signs, with a column for each unit."""
        random_bytes = np.frombuffer(self.rng.bytes(-(-count * units // 8)), np.uint8)
        return _SIGNS.take(random_bytes, axis=0).ravel()[: count * units].reshape(count, units)


@dataclass(frozen=True)
class UnitScores:
    """The scores of some hypotheses in some contrasts, as one kind of unit sees them."""

    parts: Floats
    """Each unit's part of each score, by contrast, unit and hypothesis."""
    scales: Floats
    """What a squared score is divided by, for each contrast and hypothesis."""
    observed: Floats
    """Each hypothesis's statistic, reduced for the variance that these units cannot see."""


def unit_scores(
    blocks: Iterable[Iterable[Floats]], model: NullModel, dependence: Dependence, units: Units
) -> list[UnitScores]:
    """The scores for each kind of unit.

    A block gives a table for each contrast, with a row for each judgement and a column for each of
    the block's hypotheses. A hypothesis's statistic is the sum of its squared, standardised scores.
    """
    by_block = [
        [_variances(columns, model, dependence, units) for columns in contrasts]
        for contrasts in blocks
    ]

    def joined(read: Callable[[_Variances], Floats]) -> Floats:
        return np.concatenate([list(map(read, block)) for block in by_block], axis=-1)

    expected, spreads = joined(lambda each: each.expected), joined(lambda each: each.spreads)
    concentrations = joined(lambda each: each.concentrations)
    results = []
    for kind in range(len(units.partitions)):
        parts = np.concatenate(
            [[each.parts[kind] for each in block] for block in by_block], axis=-1
        )
        flipped = (parts**2).sum(axis=1)
        scales = _positive((flipped + expected) / 2)
        # Fitting the null model takes about one unit's worth of variance from the residuals. It
        # takes less from a comparison within units, whose parts nearly cancel what was fitted.
        absorbed = concentrations[:, kind].clip(max=0.5) / units.groups_spanned[kind]
        variance = flipped / (1 - absorbed)
        for other in range(len(units.partitions)):
            unseen = spreads[:, other, other] - spreads[:, kind, other]
            variance += _without_negatives(unseen, scales)
        # Where relevant judgements are rare, a few pages can all be negative and look very steady.
        variance = np.maximum(variance, expected)
        statistics = parts.sum(axis=1) ** 2 / scales * flipped / _positive(variance)
        results.append(UnitScores(parts, scales, statistics.sum(axis=0)))
    return results


def family_wise_p_values(by_kind: Iterable[UnitScores], flips: Flips) -> Floats:
    """A p-value for each hypothesis, adjusted for all of them by Westfall and Young's maximum."""
    return np.asarray(np.max([_p_values(scores, flips) for scores in by_kind], axis=0))


def least_p_value(units: Units) -> float:
    """The smallest p-value that flips can give: all signs agree, in one direction or the other."""
    return float(2.0 ** (1 - min(units.partitions[0].size, 64)))


@dataclass(frozen=True)
class _Variances:
    """What the units show of the variance of some columns' scores. The last axis is the column."""

    parts: list[Floats]
    """For each kind of unit, each unit's part of each score."""
    spreads: Floats
    """The variance among each kind of unit, and in each crossing of two kinds."""
    concentrations: Floats
    """For each kind of unit, the share of the information that a typical unit holds."""
    expected: Floats
    """The variance that `Dependence` implies."""


def _variances(
    columns: Floats, model: NullModel, dependence: Dependence, units: Units
) -> _Variances:
    scores, squares = model.residuals @ columns, columns**2
    information = _positive(model.weights @ squares)
    kinds = len(units.partitions)
    spreads = np.empty((kinds, kinds, len(scores)))
    all_parts, concentrations = [], []
    for (kind, other), unit in units.clusterings.items():
        parts = unit.sums(columns, model.residuals)
        shares = unit.sums(squares, model.weights) / information
        # Each unit's share of the score is taken out, so a real effect does not inflate the spread.
        deviations = parts - shares * scores
        inflated = deviations / (1 - shares.clip(max=_LARGEST_SHARE))
        spreads[kind, other] = spreads[other, kind] = np.einsum("ij,ij->j", deviations, inflated)
        if kind == other:
            all_parts.append(_bundled(parts))
            concentrations.append(np.einsum("ij,ij->j", shares, shares))
    expected = dependence.variance_of_scores(columns, units.not_noise)
    return _Variances(all_parts, spreads, np.array(concentrations), expected)


def _without_negatives(variances: Floats, scales: Floats) -> Floats:
    """Estimates of a variance in each contrast, none of which is below 0.

    Raising each negative one to 0 would overstate their sum, so the others are lowered to match.
    """
    positive = variances.clip(min=0)
    net, gross = (variances / scales).sum(axis=0), (positive / scales).sum(axis=0)
    return np.asarray(positive * net.clip(min=0) / _positive(gross))


def _p_values(scores: UnitScores, flips: Flips) -> Floats:
    parts = (scores.parts / np.sqrt(scores.scales)[:, None]).astype(np.float32)
    maxima = []
    for start in range(0, flips.resamples, _FLIPS_AT_ONCE):
        signs = flips.draw(min(_FLIPS_AT_ONCE, flips.resamples - start), parts.shape[1])
        statistics = np.zeros((parts.shape[2], len(signs)), np.float32)
        for in_contrast in parts:
            statistics += (in_contrast.T @ signs.T) ** 2
        maxima.append(statistics.max(axis=0))
    smaller = np.sort(np.concatenate(maxima)).searchsorted(scores.observed * (1 - _TIE))
    return np.asarray((1 + flips.resamples - smaller) / (1 + flips.resamples))


def _bundled(parts: Floats) -> Floats:
    if len(parts) <= _MOST_FLIPPED:
        return parts
    padded = np.pad(parts, ((0, -len(parts) % _MOST_FLIPPED), (0, 0)))
    return np.asarray(padded.reshape(-1, _MOST_FLIPPED, parts.shape[1]).sum(axis=0))


def _positive(values: Floats) -> Floats:
    """A divisor that turns 0 / 0 into 0."""
    return np.where(values > 0, values, np.inf)
