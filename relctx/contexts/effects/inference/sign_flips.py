"""Score tests whose null distribution comes from flipping the signs of whole units.

A score is the product of a column, such as a feature, with the null model's residuals. Under the
null hypothesis, each participant's part of a score is as likely to be negative as positive, and so
is each page's. Each kind of unit gives a p-value, and the largest of them counts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects.inference.dependence import Dependence
from relctx.contexts.effects.inference.null_model import NullModel
from relctx.contexts.effects.inference.units import Units
from relctx.learning.arrays import Floats
from relctx.learning.partition import Partition

_MOST_FLIPPED = 2000
"""More units than this are flipped in so many bundles, which bounds the time and the memory."""
_FLIPS_AT_ONCE = 1000
_LARGEST_SHARE = 0.99
_TIE = 1e-5


@dataclass(frozen=True)
class _Scores:
    """Some columns' scores, standardised for one kind of unit."""

    parts: Floats
    """Each unit's part of each score. A sum of these with random signs is a draw from the null."""
    observed: Floats
    """The square of each score, reduced for the variance that these units cannot see."""


def family_wise_p_values(
    contrasts: Iterable[Floats],
    model: NullModel,
    dependence: Dependence,
    units: Units,
    resamples: int,
    rng: np.random.Generator,
) -> Floats:
    """A p-value for each hypothesis, adjusted for all of them by Westfall and Young's maximum.

    Each of `contrasts` has a row for each judgement and a column for each hypothesis. The statistic
    of a hypothesis is the sum of its squared, standardised scores over the contrasts.
    """
    crossings = [[unit.crossed(other) for other in units.partitions] for unit in units.partitions]
    by_contrast = [
        _standardise(columns, model, dependence, units, crossings) for columns in contrasts
    ]
    by_unit = zip(*by_contrast, strict=True)
    return np.asarray(np.max([_p_values(scores, resamples, rng) for scores in by_unit], axis=0))


def _standardise(
    columns: Floats,
    model: NullModel,
    dependence: Dependence,
    units: Units,
    crossings: Sequence[Sequence[Partition]],
) -> list[_Scores]:
    terms = model.residuals[:, None] * columns
    scores = terms.sum(axis=0)
    shares = model.weights[:, None] * columns**2
    shares /= _positive(shares.sum(axis=0))
    expected = dependence.variance_of_scores(columns, units.fixed)

    def spread(unit: Partition) -> Floats:
        """The variance of the scores among these units. A real effect does not inflate it."""
        own = unit.sums(shares)
        # These arrays can have a row for each judgement, so they are changed in place.
        deviations = unit.sums(terms)
        deviations -= own * scores
        deviations **= 2
        deviations /= 1 - own.clip(max=_LARGEST_SHARE, out=own)
        return np.asarray(deviations.sum(axis=0))

    spreads = [spread(unit) for unit in units.partitions]
    results = []
    for own, unit in enumerate(units.partitions):
        parts = _bundled(unit).sums(terms)
        flipped = (parts**2).sum(axis=0)
        # Fitting the null model takes about one unit's worth of variance from the residuals.
        concentration = (unit.sums(shares) ** 2).sum(axis=0).clip(max=0.5)
        variance = flipped / (1 - concentration)
        for other, crossing in enumerate(crossings[own]):
            if other != own:
                variance += (spreads[other] - spread(crossing)).clip(min=0)
        # Where relevant judgements are rare, a few pages can all be negative and look very steady.
        variance = np.maximum(variance, expected)
        scale = _positive((flipped + expected) / 2)
        observed = scores**2 / scale * flipped / _positive(variance)
        results.append(_Scores(parts / np.sqrt(scale), observed))
    return results


def _p_values(scores: Sequence[_Scores], resamples: int, rng: np.random.Generator) -> Floats:
    observed = np.sum([own.observed for own in scores], axis=0)
    parts = [own.parts.astype(np.float32) for own in scores]
    maxima = []
    for start in range(0, resamples, _FLIPS_AT_ONCE):
        shape = min(_FLIPS_AT_ONCE, resamples - start), len(parts[0])
        signs = 2 * rng.integers(2, size=shape, dtype=np.bool_).astype(np.float32) - 1
        statistics = np.zeros((len(signs), len(observed)), np.float32)
        for own in parts:
            statistics += (signs @ own) ** 2
        maxima.append(statistics.max(axis=1))
    smaller = np.sort(np.concatenate(maxima)).searchsorted(observed * (1 - _TIE))
    return np.asarray((1 + resamples - smaller) / (1 + resamples))


def _bundled(unit: Partition) -> Partition:
    if unit.size <= _MOST_FLIPPED:
        return unit
    return Partition(unit.labels % _MOST_FLIPPED)


def _positive(values: Floats) -> Floats:
    """A divisor that turns 0 / 0 into 0."""
    return np.where(values > 0, values, np.inf)
