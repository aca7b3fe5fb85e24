"""The filter by analysis of variance and correlation (the thesis's Algorithm 9)."""

import numpy as np
from scipy.special import ndtri

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.frames import Frame
from relctx.learning.parameters import require_between, require_choice
from relctx.selection.genes.base import GeneSelector, anova_ranking

_BLOCK = 128
"""Genes whose correlations are worked out at once."""


class AnovaFilter(GeneSelector):
    """Within each class, goes down the ranking by F and drops what correlates with a kept gene.

    Parameters
    ----------
    threshold
        Two genes correlate if the lower 95% limit of their Pearson coefficient is above it.
    combine
        "intersection" keeps the genes that every class kept, as the thesis's formula does. "union"
        keeps those that any class kept, as its prose does.
    """

    def __init__(self, *, threshold: float = 0.15, combine: str = "intersection") -> None:
        self.threshold = threshold
        self.combine = combine

    def _choose(self, frame: Frame) -> tuple[list[int], int]:
        require_between("threshold", self.threshold, -1, 1)
        require_choice("combine", self.combine, ("intersection", "union"))
        ranked = anova_ranking(frame)
        kept = [
            _uncorrelated(frame.values[frame.labels == c].T[ranked], self.threshold)
            for c in np.unique(frame.labels)
        ]
        return ranked[(np.any if self.combine == "union" else np.all)(kept, axis=0)].tolist(), 0


def _uncorrelated(genes: Floats, threshold: float) -> Flags:
    """Of genes by samples, in the order of their rank."""
    correlations = _Correlations(genes, threshold)
    is_kept, waiting = np.zeros(len(genes), np.bool_), np.arange(len(genes))
    while len(waiting):
        block, waiting = waiting[:_BLOCK], waiting[_BLOCK:]
        within, is_left = np.triu(correlations.between(block, block), 1), np.ones(len(block), bool)
        for i, correlated in enumerate(within):
            is_left &= ~(correlated & is_left[i])
        is_kept[block[is_left]] = True
        waiting = waiting[~correlations.between(block[is_left], waiting).any(axis=0)]
    return is_kept


class _Correlations:
    """Each pair of genes uses the samples that have both. Under four give no interval."""

    def __init__(self, genes: Floats, threshold: float) -> None:
        is_known = genes == genes
        self._is_complete, self._known = is_known.all(), is_known.astype(np.float64)
        # Less one of its own values, a constant gene is exactly 0, and little else cancels.
        self._values = np.where(is_known, genes - np.fmin.reduce(genes, axis=1)[:, None], 0)
        if self._is_complete:
            self._values -= self._values.mean(axis=1, keepdims=True)
            self._values /= np.linalg.norm(self._values, axis=1, keepdims=True).clip(1e-300)
        # Fisher's interval, turned round: the least coefficient that passes with so many samples.
        reach = np.tanh(ndtri(0.975) / np.sqrt(np.arange(1, genes.shape[1] + 1)))
        self._least = np.append([np.inf] * 4, (threshold + reach) / (1 + threshold * reach))

    def between(self, some: Integers, others: Integers) -> Flags:
        x, y = self._values[some], self._values[others].T
        if self._is_complete:
            return np.asarray(x @ y > self._least[len(y)])
        has_x, has_y = self._known[some], self._known[others].T
        n, sum_x, sum_y = has_x @ has_y, x @ has_y, has_x @ y
        spreads = (n * (x**2 @ has_y) - sum_x**2) * (n * (has_x @ y**2) - sum_y**2)
        with np.errstate(divide="ignore", invalid="ignore"):
            found = (n * (x @ y) - sum_x * sum_y) / np.sqrt(spreads)
        return np.asarray((spreads > 0) & (found > self._least[n.astype(np.int64)]))
