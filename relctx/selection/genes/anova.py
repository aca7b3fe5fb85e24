"""The filter by analysis of variance and correlation (the thesis's Algorithm 9)."""

import numpy as np
from scipy.special import ndtri

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.frames import Frame
from relctx.learning.parameters import require_between, require_choice
from relctx.selection.genes.base import GeneSelector, anova_ranking

_BLOCK = 128
"""The number of genes whose correlations are computed at once."""


class AnovaFilter(GeneSelector):
    """Rank genes by analysis of variance, and drop those that correlate with a better one.

    Within each class, the filter goes down the ranking by the F statistic, and drops each gene
    that correlates with a gene already kept. A constant gene is never selected.

    Every column is treated as numeric, even one of small whole numbers. NaN is a missing value.

    Parameters
    ----------
    threshold : float, default=0.15
        Two genes correlate if the lower 95% confidence limit of their Pearson coefficient is
        above this value.
    combine : {"intersection", "union"}, default="intersection"
        How the classes' results are combined. "intersection" keeps the genes that every class
        kept, as the thesis's formula does. "union" keeps the genes that any class kept, as the
        thesis's text does.

    Attributes
    ----------
    genes_ : list of int
        The columns of the selected genes, from the highest F down.
    n_evaluations_ : int
        Always 0, because the filter scores no subsets.
    support_ : ndarray of bool of shape (n_features_in_,)
        Whether each gene is selected.
    n_features_in_ : int
        The number of genes seen in `fit`.

    References
    ----------
    Masegosa, "Models of Supervised Classification", PhD thesis, 2009, Algorithm 9.

    Examples
    --------
    In this synthetic matrix, both genes have the same noise, and only gene 1 differs between the
    classes.

    >>> import numpy as np
    >>> from relctx.selection import AnovaFilter
    >>> noise, y = np.random.default_rng(1).normal(size=20), np.arange(20) % 2
    >>> AnovaFilter().fit(np.column_stack([noise, noise + 10 * y]), y).genes_
    [1]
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
        is_kept = np.any(kept, axis=0) if self.combine == "union" else np.all(kept, axis=0)
        return ranked[is_kept].tolist(), 0


def _uncorrelated(genes: Floats, threshold: float) -> Flags:
    """Flag the genes that correlate with no earlier gene that was kept.

    `genes` has a row for each gene, in the order of rank, and a column for each sample.
    """
    correlations = _Correlations(genes, threshold)
    is_kept, waiting = np.zeros(len(genes), np.bool_), np.arange(len(genes))
    while len(waiting):
        block, waiting = waiting[:_BLOCK], waiting[_BLOCK:]
        within, is_left = np.triu(correlations.between(block, block), 1), np.ones(len(block), bool)
        for i, correlated in enumerate(within):
            if is_left[i]:
                is_left &= ~correlated
        is_kept[block[is_left]] = True
        waiting = waiting[~correlations.between(block[is_left], waiting).any(axis=0)]
    return is_kept


class _Correlations:
    """Tests whether genes correlate, using the samples in which both are known.

    Fewer than four such samples give no confidence interval, so the genes count as uncorrelated.
    """

    def __init__(self, genes: Floats, threshold: float) -> None:
        is_known = ~np.isnan(genes)
        self._is_complete, self._known = is_known.all(), is_known.astype(np.float64)
        # Subtracting the minimum makes a constant gene exactly 0, and limits rounding errors.
        self._values = np.where(is_known, genes - np.fmin.reduce(genes, axis=1)[:, None], 0)
        if self._is_complete:
            self._values -= self._values.mean(axis=1, keepdims=True)
            self._values /= np.linalg.norm(self._values, axis=1, keepdims=True).clip(1e-300)
        # For each number of samples, the coefficient whose lower Fisher limit is the threshold.
        margin = np.tanh(ndtri(0.975) / np.sqrt(np.arange(1, genes.shape[1] + 1)))
        self._least = np.append([np.inf] * 4, (threshold + margin) / (1 + threshold * margin))

    def between(self, some: Integers, others: Integers) -> Flags:
        """Return whether each gene of `some` correlates with each gene of `others`."""
        x, y = self._values[some], self._values[others].T
        if self._is_complete:
            return np.asarray(x @ y > self._least[len(y)])
        has_x, has_y = self._known[some], self._known[others].T
        n, sum_x, sum_y = has_x @ has_y, x @ has_y, has_x @ y
        spreads = (n * (x**2 @ has_y) - sum_x**2) * (n * (has_x @ y**2) - sum_y**2)
        with np.errstate(divide="ignore", invalid="ignore"):
            found = (n * (x @ y) - sum_x * sum_y) / np.sqrt(spreads)
        return np.asarray((spreads > 0) & (found > self._least[n.astype(np.int64)]))
