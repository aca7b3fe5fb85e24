"""AODE over grouped cases, which the thesis's section 3.5 proposes."""

from dataclasses import replace

import numpy as np

from relctx.classifiers.base import Classes
from relctx.classifiers.bayes.aode import AODE
from relctx.classifiers.bayes.attributes import Attribute
from relctx.classifiers.bayes.grouping import CRITERIA, group_cases
from relctx.learning.arrays import MISSING, Codes, Floats
from relctx.learning.coding import Categories
from relctx.learning.frames import Sample
from relctx.learning.parameters import require_choice


class GroupedAODE(AODE):
    """AODE after grouping the values of each feature that predict the class alike.

    Values are grouped as in `SNBG`, which makes AODE's tables smaller. A feature that is left with
    one group is discarded, even if it would matter together with another feature.

    Parameters
    ----------
    grouping : {"l1o", "bde", "lrt"}, default="l1o"
        The criterion for merging two values: leave-one-out likelihood, Bayesian score or
        likelihood-ratio test.
    min_parent_count : int, default=1
        How often a group must occur in training to serve as a parent.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    groups_ : dict of str to ndarray
        For each feature, the group of each value or bin. It is -1 if training never saw the value.
    selected_ : list of str
        The names of the features that the model uses.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Numbers are quantities, unless they are all 0 or 1, or `categories` declares them nominal.
    They are binned as by `MDLDiscretizer`.

    References
    ----------
    Masegosa, "Models of Supervised Classification: Applications to Genomics and Information
    Retrieval", PhD thesis, University of Granada, 2009, section 3.5.

    Examples
    --------
    >>> from relctx.classifiers import GroupedAODE
    >>> X, y = [["a"], ["b"], ["c"]] * 10, ["yes", "yes", "no"] * 10
    >>> GroupedAODE().fit(X, y).groups_["x0"].tolist()
    [0, 0, 1]
    """

    def __init__(
        self,
        *,
        grouping: str = "l1o",
        min_parent_count: int = 1,
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(min_parent_count=min_parent_count, categories=categories, classes=classes)
        self.grouping = grouping

    def _learn(self, sample: Sample) -> None:
        require_choice("grouping", self.grouping, CRITERIA)
        features = (Attribute.of(sample, j) for j in range(len(sample.sizes)))
        groups = [group_cases(each.counts(sample)[:-1], self.grouping) for each in features]
        self._maps = {
            j: np.append(grouping, MISSING)
            for j, grouping in enumerate(groups)
            if grouping.max() > 0
        }
        self.groups_ = dict(zip(self._names, groups, strict=True))
        self.selected_ = self._named(list(self._maps))
        sizes = np.array([grouping.max() + 1 for grouping in self._maps.values()], np.int64)
        super()._learn(replace(sample, codes=self._regrouped(sample.codes), sizes=sizes))

    def _log_joint(self, codes: Codes) -> Floats:
        return super()._log_joint(self._regrouped(codes))

    def _regrouped(self, codes: Codes) -> Codes:
        """Replace each value by its group, and leave out the discarded features."""
        grouped = np.empty((len(codes), len(self._maps)), np.int32)
        for position, (j, groups) in enumerate(self._maps.items()):
            grouped[:, position] = groups[codes[:, j]]
        return grouped
