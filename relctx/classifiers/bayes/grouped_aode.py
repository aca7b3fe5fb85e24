"""AODE over grouped cases, which the thesis's section 3.5 proposes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from relctx.classifiers.bayes.aode import AODE
from relctx.classifiers.bayes.attributes import Attribute
from relctx.classifiers.bayes.grouping import CRITERIA, group_cases
from relctx.learning.arrays import MISSING, Codes, Floats
from relctx.learning.coding import Categories
from relctx.learning.frames import Sample
from relctx.learning.parameters import require_choice


class GroupedAODE(AODE):
    """Groups each feature's values as `SNBG` does, which shrinks AODE's tables.

    `groups_` gives the group of each value or bin of each feature; -1 if training never saw it. A
    feature that is left with one group is discarded, even if it would matter together with another.

    Parameters
    ----------
    grouping
        "l1o", "bde" or "lrt".
    min_parent_count, categories, classes
        As for `AODE`.
    """

    def __init__(
        self,
        *,
        grouping: str = "l1o",
        min_parent_count: int = 1,
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(min_parent_count=min_parent_count, categories=categories, classes=classes)
        self.grouping = grouping

    def _learn(self, sample: Sample) -> None:
        require_choice("grouping", self.grouping, CRITERIA)
        features = (Attribute.of(sample, j) for j in range(len(sample.sizes)))
        groups = [group_cases(each.counts(sample)[:-1], self.grouping) for each in features]
        self._maps = {j: np.append(own, MISSING) for j, own in enumerate(groups) if own.max() > 0}
        self.groups_ = dict(zip(self._names, groups, strict=True))
        self.selected_ = self._named(list(self._maps))
        sizes = np.array([own.max() + 1 for own in self._maps.values()], np.int64)
        super()._learn(replace(sample, codes=self._regrouped(sample.codes), sizes=sizes))

    def _log_joint(self, codes: Codes) -> Floats:
        return super()._log_joint(self._regrouped(codes))

    def _regrouped(self, codes: Codes) -> Codes:
        grouped = np.empty((len(codes), len(self._maps)), np.int32)
        for position, (j, groups) in enumerate(self._maps.items()):
            grouped[:, position] = groups[codes[:, j]]
        return grouped
