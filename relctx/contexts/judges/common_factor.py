"""Whether one common factor accounts for a judge's slopes, given those of the reference.

Suppose that the judge and the reference both see true relevance, each through noise of its own and
with a threshold of its own. Each feature's correlation with the judge's labels is then the same
multiple of its correlation with the reference's. If the two sets of labels correlate by r, that
factor lies between r and 1/r: at worst, all the noise is on one side. A judge has a bias only if
every factor in that range is rejected.

The test uses correlations, since logistic slopes of single features are in proportion only roughly.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from relctx.contexts.effects.inference.estimate import Estimate
from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.inference.scores import Scores
from relctx.contexts.judges.precision import ByClustering, Precision, products
from relctx.learning.arrays import Flags, Floats

_LEAST_CORRELATION = 1e-3
_FACTORS_TRIED = 33
_REFINEMENTS = 3


@dataclass(frozen=True)
class CommonFactor:
    factor: float
    """The possible factor that fits best, by least absolute deviations."""
    p_values: Floats
    """Whether each feature departs from that factor. None is smaller than the p-value of the
    hypothesis that some possible factor accounts for all the features."""
    matters: Flags
    """Whether each feature is shown to go with the reference's labels."""


def common_factor(
    scores: Scores, reference: Flags, judge: Flags, precision: Precision
) -> CommonFactor:
    """Fit and test the factor. The scores and the two judges' labels have a row for each item."""
    correlations = _Correlations.of(scores, reference, judge, precision)
    lowest = max(float(np.corrcoef(reference, judge)[0, 1]), _LEAST_CORRELATION)

    # The factor that is hardest to reject is found on a grid, which is narrowed round by round.
    low, high = lowest, 1 / lowest
    for _ in range(_REFINEMENTS):
        factors = np.geomspace(low, high, _FACTORS_TRIED)
        p_values = correlations.p_values(factors).min(axis=1)
        hardest = int(correlations.largest_t(factors).argmin())
        low, high = factors[max(hardest - 1, 0)], factors[min(hardest + 1, len(factors) - 1)]

    of_reference = precision.with_variances(correlations.reference, correlations.of_reference)
    matters = of_reference.p_values * len(scores) <= ALPHA
    factor = float(np.clip(correlations.median_ratio(matters), lowest, 1 / lowest))
    of_features = np.maximum(correlations.p_values(np.array([factor]))[0], p_values.max())
    return CommonFactor(factor, of_features, matters)


@dataclass(frozen=True)
class _Correlations:
    """Each feature's correlation with each side's labels, and the covariances of those."""

    reference: Floats
    judge: Floats
    of_reference: ByClustering
    of_judge: ByClustering
    of_both: ByClustering
    precision: Precision

    @classmethod
    def of(cls, scores: Scores, reference: Flags, judge: Flags, precision: Precision) -> Self:
        values, covariances = [], []
        for block in scores.blocks():
            known = np.ones_like(block.scores) if block.known is None else block.known
            counts = known.sum(axis=0).clip(min=1)
            centred = (block.scores - block.scores.sum(axis=0) / counts) * known
            means, totals = [], []
            for labels in (reference, judge):
                deviations = (labels[:, None] - labels @ known / counts) / labels.std()
                terms = centred * deviations / counts
                means.append(terms.sum(axis=0))
                totals.append(precision.totals(terms - known * (means[-1] / counts)))
            values.append(means)
            covariances.append(
                [products(totals[i], totals[j]) for i, j in ((0, 0), (1, 1), (0, 1))]
            )
        of_reference, of_judge, of_both = (
            {key: np.concatenate([block[key] for block in blocks]) for key in blocks[0]}
            for blocks in zip(*covariances, strict=True)
        )
        with_reference, with_judge = np.concatenate(values, axis=1)
        return cls(with_reference, with_judge, of_reference, of_judge, of_both, precision)

    def p_values(self, factors: Floats) -> Floats:
        """Whether each feature departs from each factor, with Bonferroni's correction."""
        p_values = np.nan_to_num(self._departures(factors).p_values, nan=1)
        return (p_values.reshape(len(factors), -1) * len(self.judge)).clip(max=1)

    def largest_t(self, factors: Floats) -> Floats:
        """For each factor, the clearest departure from it. P-values would round to 0 or to 1."""
        departures = self._departures(factors)
        errors = np.where(departures.errors > 0, departures.errors, np.inf)
        return np.asarray(np.abs(departures.values / errors).reshape(len(factors), -1).max(axis=1))

    def median_ratio(self, matters: Flags) -> float:
        """The median of the features' ratios, weighted by their sizes for the reference.

        If some features matter to the reference, the others have no say: their ratios are noise.
        """
        weights = np.abs(self.reference) * (matters if matters.any() else 1)
        if not weights.any():
            return 1.0
        ratios = self.judge[weights > 0] / self.reference[weights > 0]
        return float(np.quantile(ratios, 0.5, weights=weights[weights > 0], method="inverted_cdf"))

    def _departures(self, factors: Floats) -> Estimate:
        """The judge's correlations minus the reference's times each factor, in one flat array."""
        factor = factors[:, None]
        variances = {
            key: (of_judge - 2 * factor * self.of_both[key] + factor**2 * self.of_reference[key])
            .clip(min=0)
            .ravel()
            for key, of_judge in self.of_judge.items()
        }
        departures = self.judge - factor * self.reference
        return self.precision.with_variances(departures.ravel(), variances)
