"""Averaged one-dependence estimators."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from relctx.arrays import MISSING, Codes, Floats, Integers
from relctx.classifiers.base import CountingClassifier, require_count
from relctx.classifiers.coding import Categories
from relctx.classifiers.counts import Counts, Table, count_sample
from relctx.classifiers.frames import Sample
from relctx.classifiers.naive_bayes import naive_log_joint
from relctx.compiled import kernel


class AODE(CountingClassifier):
    """Averaged one-dependence estimators (Webb, Boughton and Wang, 2005).

    Each feature in turn is the parent of all the others, and the resulting models are averaged.
    Missing and unseen values are skipped. A row with no eligible parent is left to naive Bayes.

    Parameters
    ----------
    min_parent_count
        How often a value must occur in training to serve as a parent.
    categories, classes
        As for `NaiveBayes`.
    """

    def __init__(
        self,
        *,
        min_parent_count: int = 1,
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.min_parent_count = min_parent_count

    def _learn(self, sample: Sample) -> None:
        require_count("min_parent_count", self.min_parent_count, 0)
        self._counts = count_sample(sample, with_pairs=True)
        values = int(sample.sizes.sum())
        self.n_parameters_ = sample.n_classes * (values**2 + values + 1)

    def _log_joint(self, codes: Codes) -> Floats:
        return aode_log_joint(self._counts, codes, self.min_parent_count)


def aode_log_joint(counts: Counts, codes: Codes, min_parent_count: int = 1) -> Floats:
    """The log of the sum, over eligible parents p, of

    (n(c, x_p) + 1) / (n(p known) + K v_p)
        *  prod_j (n(c, x_p, x_j) + 1) / (n(c, x_p, j known) + v_j).
    """
    scores = np.full((len(codes), len(counts.classes)), -np.inf)
    tables = counts.sizes, counts.first, counts.singles, counts.pairs
    _sum_over_parents(codes, *tables, int(counts.classes.sum()), min_parent_count, scores)
    orphans = np.isneginf(scores[:, 0])
    if orphans.any():
        scores[orphans] = naive_log_joint(counts, codes[orphans])
    return scores


@kernel
def _sum_over_parents(
    codes: Codes,
    sizes: Integers,
    first: Integers,
    singles: Table,
    pairs: Table,
    n_rows: int,
    min_parent_count: int,
    scores: Floats,
) -> None:
    n_classes = singles.shape[1]
    # For each of a row's known features: its value's slot, its slot for MISSING, and its size.
    slots, gaps, widths = np.empty((3, codes.shape[1]), np.uint32)
    for row in range(len(codes)):
        known = 0
        for j in range(codes.shape[1]):
            slots[known], gaps[known] = first[j] + codes[row, j], first[j] + MISSING
            widths[known] = sizes[j]
            known += codes[row, j] != MISSING
        for c in range(n_classes):
            # The sum so far is `total * 2 ** total_exponent`. Thousands of factors would
            # underflow a plain product, and a logarithm for each would be slow.
            total, total_exponent = 0.0, -np.inf
            for p in range(known):
                parent, seen, p_known = slots[p], 0, n_rows
                for other in range(n_classes):
                    seen += singles[parent, other]
                    p_known -= singles[gaps[p], other]
                if seen < min_parent_count:
                    continue
                in_class = singles[parent, c]
                product, exponent = (in_class + 1) / (p_known + n_classes * widths[p]), 0.0
                for j in range(known):
                    if j < p:
                        both, lacking = pairs[slots[j], parent, c], pairs[gaps[j], parent, c]
                    elif j > p:
                        both, lacking = pairs[parent, slots[j], c], pairs[parent, gaps[j], c]
                    else:
                        continue
                    product *= (both + 1) / (in_class - lacking + widths[j])
                    if product < 2.0**-512:
                        product, exponent = product * 2.0**512, exponent - 512
                if exponent > total_exponent:
                    total = total * 2.0 ** (total_exponent - exponent) if total else 0.0
                    total_exponent = exponent
                elif exponent < total_exponent:
                    product *= 2.0 ** (exponent - total_exponent)
                total += product
            if total > 0:
                scores[row, c] = np.log(total) + total_exponent * np.log(2.0)
