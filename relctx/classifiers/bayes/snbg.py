"""Semi-naive Bayes with grouping of cases (the thesis's section 3.2)."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import chdtrc, gammaln, xlogy

from relctx.classifiers.base import CountingClassifier
from relctx.classifiers.bayes.attributes import Attribute, Compound, Product
from relctx.classifiers.bayes.grouping import CRITERIA, group_cases, harmonic
from relctx.classifiers.bayes.leave_one_out import LeaveOneOut
from relctx.learning.arrays import Codes, Floats
from relctx.learning.coding import Categories
from relctx.learning.frames import Sample
from relctx.learning.parameters import require_choice

_SAMPLE_SIZE = 1
_ALPHA = 0.05
_SMALLEST_P = 1e-16
"""Smaller p-values tie, as they did in the thesis, and the first such pair is joined."""


class SNBG(CountingClassifier):
    """Joins the most dependent pair of attributes, groups the product's cases, and repeats.

    `joined_` lists the features of each final attribute, and `n_cases_` how many cases each has
    after grouping. An attribute that is left with one case is discarded. `selected_` leaves out the
    features on which no attribute's case depends.

    Parameters
    ----------
    joining
        "lrt" (likelihood-ratio test), "bde" (Bayesian score) or "l1o" (leave-one-out likelihood).
    grouping
        One of the same, or None for joining alone.
    categories, classes
        As for `NaiveBayes`.
    """

    _steps = ("impute", "mdl")

    def __init__(
        self,
        *,
        joining: str = "lrt",
        grouping: str | None = "l1o",
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.joining = joining
        self.grouping = grouping

    def _learn(self, sample: Sample) -> None:
        require_choice("joining", self.joining, CRITERIA)
        require_choice("grouping", self.grouping, (*CRITERIA, None))
        criterion = _Joining(sample, self.joining)
        metric = cache(criterion.metric)
        compounds = [Compound.of(sample, (j,)) for j in range(len(sample.sizes))]
        while True:
            varying = [i for i, each in enumerate(compounds) if each.attribute.size > 1]
            pairs = {
                (i, j): metric(compounds[i].attribute, compounds[j].attribute)
                for i, j in combinations(varying, 2)
            }
            best = max(pairs, key=pairs.__getitem__, default=None)
            if best is None or pairs[best] <= criterion.threshold(len(compounds)):
                break
            compounds[best[0]] = self._grouped(
                compounds[best[0]].times(compounds.pop(best[1])), sample
            )

        grouped = (self._grouped(each, sample) for each in compounds)
        kept = [each for each in grouped if each.attribute.size > 1]
        self._product = Product(sample, kept)
        self.joined_ = [self._named(sorted(each.attribute.members)) for each in kept]
        self.n_cases_ = [each.attribute.size for each in kept]
        self.selected_ = self._named(sorted(j for each in kept for j in each.lookup.influences()))
        self.n_parameters_ = self._product.n_parameters

    def _grouped(self, compound: Compound, sample: Sample) -> Compound:
        if self.grouping is None:
            return compound
        return compound.merged(group_cases(compound.attribute.counts(sample)[:-1], self.grouping))

    def _log_joint(self, codes: Codes) -> Floats:
        return self._product.log_joint(codes)


class _Joining:
    """A pair is joined if its metric is the highest, and above the threshold."""

    def __init__(self, sample: Sample, criterion: str) -> None:
        self._sample = sample
        self._criterion = criterion
        self._held_out = LeaveOneOut(sample)
        n = np.arange(len(sample.labels) + 1.0)
        self._n_log_n = xlogy(n, n)
        self._own = cache(self._log_likelihood)
        self._nothing = self._log_likelihood(Attribute.constant(sample))

    def threshold(self, attributes: int) -> float:
        if self._criterion != "lrt":
            return 1e-9  # Zero, but for rounding.
        return -_ALPHA / float(harmonic(attributes * (attributes - 1) // 2))

    def metric(self, one: Attribute, other: Attribute) -> float:
        joined = one.times(other)
        if self._criterion == "l1o":
            held_out = self._held_out
            apart = held_out.times(held_out.times(held_out.prior, one), other)
            together = held_out.times(held_out.prior, joined)
            return held_out.log_likelihood(together) - held_out.log_likelihood(apart)
        gain = self._log_likelihood(joined) + self._nothing - self._own(one) - self._own(other)
        if self._criterion == "bde":
            return gain
        freedom = (one.size - 1) * (other.size - 1) * self._sample.n_classes
        return -max(float(chdtrc(freedom, max(0.0, 2 * gain))), _SMALLEST_P)

    def _log_likelihood(self, attribute: Attribute) -> float:
        """Of its cases given the class, marginal or maximal, up to that of a constant."""
        counts = attribute.counts(self._sample)
        if self._criterion == "bde":
            prior = _SAMPLE_SIZE / (self._sample.n_classes * attribute.size)
            return float((gammaln(prior + counts[counts > 0]) - gammaln(prior)).sum())
        return float(self._n_log_n[counts].sum())
