"""Semi-naive Bayes with grouping of cases (the thesis's section 3.2)."""

from functools import cache
from itertools import combinations

import numpy as np
from scipy.special import chdtrc, gammaln, xlogy

from relctx.classifiers.base import Classes, CountingClassifier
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
    """Semi-naive Bayes with grouping of cases.

    Each feature starts as an attribute, whose cases are its values. The most dependent pair of
    attributes is joined, and the cases of their product that predict the class alike are grouped.
    This repeats until no pair is dependent enough. An attribute left with one case is discarded.

    Parameters
    ----------
    joining : {"lrt", "bde", "l1o"}, default="lrt"
        The criterion for joining two attributes: likelihood-ratio test, Bayesian score or
        leave-one-out likelihood.
    grouping : {"l1o", "bde", "lrt"} or None, default="l1o"
        The criterion for merging two cases. With None, cases are not grouped.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    joined_ : list of list of str
        The names of the features in each final attribute.
    n_cases_ : list of float
        The number of cases that each final attribute has after grouping.
    selected_ : list of str
        The names of the features whose value can change the case of an attribute.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Numbers are quantities, unless they are all 0 or 1, or `categories` declares them nominal.
    They are binned as by `MDLDiscretizer`. Missing values are filled with the
    training mean or mode.

    References
    ----------
    Masegosa, "Models of Supervised Classification: Applications to Genomics and Information
    Retrieval", PhD thesis, University of Granada, 2009, section 3.2.

    Examples
    --------
    The two features are joined, and their four combinations fall into two groups.

    >>> from relctx.classifiers import SNBG
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10
    >>> y = ["same", "different", "different", "same"] * 10
    >>> model = SNBG().fit(X, y)
    >>> model.joined_, model.n_cases_
    ([['x0', 'x1']], [2.0])
    """

    _steps = ("impute", "mdl")

    def __init__(
        self,
        *,
        joining: str = "lrt",
        grouping: str | None = "l1o",
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.joining = joining
        self.grouping = grouping

    def _learn(self, sample: Sample) -> None:
        require_choice("joining", self.joining, CRITERIA)
        require_choice("grouping", self.grouping, (*CRITERIA, None))
        criterion = _JoiningCriterion(sample, self.joining)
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
            joined = compounds[best[0]].times(compounds.pop(best[1]))
            compounds[best[0]] = self._grouped(joined, sample)

        grouped = (self._grouped(each, sample) for each in compounds)
        kept = [each for each in grouped if each.attribute.size > 1]
        self._product = Product(sample, kept)
        self.joined_ = [self._named(sorted(each.attribute.members)) for each in kept]
        self.n_cases_ = [each.attribute.size for each in kept]
        self.selected_ = self._named(
            sorted(j for each in kept for j in each.lookup.used_features())
        )
        self.n_parameters_ = self._product.n_parameters

    def _grouped(self, compound: Compound, sample: Sample) -> Compound:
        if self.grouping is None:
            return compound
        return compound.merged(group_cases(compound.attribute.counts(sample)[:-1], self.grouping))

    def _log_joint(self, codes: Codes) -> Floats:
        return self._product.log_joint(codes)


class _JoiningCriterion:
    """Scores pairs of attributes. The best pair is joined if its metric is above the threshold."""

    def __init__(self, sample: Sample, criterion: str) -> None:
        self._sample = sample
        self._criterion = criterion
        self._held_out = LeaveOneOut(sample)
        n = np.arange(len(sample.labels) + 1.0)
        self._n_log_n = xlogy(n, n)
        self._cached = cache(self._log_likelihood)
        self._baseline = self._log_likelihood(Attribute.constant(sample))

    def threshold(self, attributes: int) -> float:
        if self._criterion != "lrt":
            return 1e-9  # Zero, with a margin for rounding error.
        return -_ALPHA / float(harmonic(attributes * (attributes - 1) // 2))

    def metric(self, one: Attribute, other: Attribute) -> float:
        """Return the gain in log likelihood from joining, or for "lrt" the negative p-value."""
        joined = one.times(other)
        if self._criterion == "l1o":
            held_out = self._held_out
            as_two = held_out.times(held_out.times(held_out.prior, one), other)
            as_one = held_out.times(held_out.prior, joined)
            return held_out.log_likelihood(as_one) - held_out.log_likelihood(as_two)
        together = self._log_likelihood(joined) + self._baseline
        gain = together - self._cached(one) - self._cached(other)
        if self._criterion == "bde":
            return gain
        freedom = (one.size - 1) * (other.size - 1) * self._sample.n_classes
        return -max(float(chdtrc(freedom, max(0.0, 2 * gain))), _SMALLEST_P)

    def _log_likelihood(self, attribute: Attribute) -> float:
        """Return the log likelihood of the attribute's cases given the class.

        It is the marginal likelihood for "bde", and otherwise the maximum likelihood. Both omit a
        term that is the same for every attribute.
        """
        counts = attribute.counts(self._sample)
        if self._criterion == "bde":
            prior = _SAMPLE_SIZE / (self._sample.n_classes * attribute.size)
            return float((gammaln(prior + counts[counts > 0]) - gammaln(prior)).sum())
        return float(self._n_log_n[counts].sum())
