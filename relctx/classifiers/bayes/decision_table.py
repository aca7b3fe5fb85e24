"""The decision table, and Hall and Frank's hybrid of it with naive Bayes (2008)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from relctx.classifiers.base import CountingClassifier
from relctx.classifiers.bayes.attributes import Attribute, Compound
from relctx.classifiers.bayes.leave_one_out import LeaveOneOut
from relctx.learning.arrays import Codes, Floats
from relctx.learning.coding import Categories
from relctx.learning.counts import count
from relctx.learning.frames import Sample
from relctx.learning.likelihoods import log_prior, naive_log_joint
from relctx.learning.parameters import require_choice
from relctx.learning.search.climbing import Subset, climb, forward


class _Split(NamedTuple):
    table: Subset
    naive: Subset = ()


class DecisionTable(CountingClassifier):
    """Looks a row up by the features in `table_`, which are chosen by greedy forward selection.

    A missing value is a value of its own. A row that the table lacks gets the prior.

    Parameters
    ----------
    merit
        "auc" or "accuracy", by leave-one-out.
    categories, classes
        As for `NaiveBayes`.
    """

    _steps = ("mdl-e",)

    def __init__(
        self,
        *,
        merit: str = "auc",
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.merit = merit

    def _search(self, held_out: LeaveOneOut, keys: list[Attribute]) -> _Split:
        return _Split(forward(_TableScorer(held_out, keys)))

    def _learn(self, sample: Sample) -> None:
        keyed = replace(sample, codes=sample.codes + 1, sizes=sample.sizes + 1)
        keys = [Attribute.of(keyed, j) for j in range(len(sample.sizes))]
        split = self._search(LeaveOneOut(sample, self.merit), keys)

        table = Compound.of(keyed, split.table)
        counts = table.attribute.counts(sample)
        is_empty = ~counts.any(axis=1)
        # Beside the prior, by which the hybrid's two parts are divided.
        self._cell_logs = np.log(counts + 1) - log_prior(sample.class_counts)
        self._cell_logs[is_empty] = 0
        self._lookup, self._naive = table.lookup, sorted(split.naive)
        codes, sizes = sample.codes[:, self._naive], sample.sizes[self._naive]
        self._counts = count(codes, sizes, sample.labels, sample.n_classes, with_pairs=False)
        self.table_ = self._named(split.table)
        self.selected_ = self._named(sorted(split.table + split.naive))
        self.n_parameters_ = sample.n_classes * int(1 + (~is_empty).sum() + sizes.sum())

    def _log_joint(self, codes: Codes) -> Floats:
        naive = naive_log_joint(self._counts, codes[:, self._naive])
        return np.asarray(naive + self._cell_logs[self._lookup(codes + 1)])


class DTNB(DecisionTable):
    """P(class | the features in `table_`) times naive Bayes over those in `naive_`, over the prior.

    All features start in the table, and leave it one by one while the merit does not fall.

    Parameters
    ----------
    select
        Whether a feature may also be dropped. That is the slides' DTNB-AS, and Weka's DTNB.
    merit, categories, classes
        As for `DecisionTable`.
    """

    def __init__(
        self,
        *,
        select: bool = False,
        merit: str = "auc",
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(merit=merit, categories=categories, classes=classes)
        self.select = select

    def _search(self, held_out: LeaveOneOut, keys: list[Attribute]) -> _Split:
        require_choice("select", self.select, (False, True))
        features = [Attribute.of(held_out.sample, j) for j in range(len(keys))]
        merit = held_out.merit(held_out.table(reduce(Attribute.times, keys)))
        moves = partial(_departures, held_out, keys, features, self.select)
        split = climb(_Split(tuple(range(len(keys)))), merit, moves, crosses_plateaus=True)
        self.naive_ = self._named(sorted(split.naive))
        return split


class _TableScorer:
    def __init__(self, held_out: LeaveOneOut, keys: list[Attribute]) -> None:
        self._held_out = held_out
        self._keys = keys
        self._nothing = Attribute.constant(held_out.sample)

    def empty_merit(self) -> float:
        return self._merit(self._nothing)

    def merits_of_additions(self, subset: Subset) -> list[float]:
        table = reduce(Attribute.times, (self._keys[j] for j in subset), self._nothing)
        return [
            0 if j in subset else self._merit(table.times(key)) for j, key in enumerate(self._keys)
        ]

    def _merit(self, table: Attribute) -> float:
        return self._held_out.merit(self._held_out.table(table))


def _departures(
    held_out: LeaveOneOut,
    keys: list[Attribute],
    features: list[Attribute],
    may_drop: bool,
    split: _Split,
) -> Iterator[tuple[float, _Split]]:
    """The table without one feature is the product of those before it and those after it."""
    nothing, own = Attribute.constant(held_out.sample), [keys[j] for j in split.table]
    before = accumulate(own, Attribute.times, initial=nothing)
    after = list(accumulate(reversed(own), Attribute.times, initial=nothing))[-2::-1]
    naive = held_out.product(np.ones_like(held_out.prior), (features[j] for j in split.naive))
    for j, left, right in zip(split.table, before, after, strict=False):
        scores = held_out.table(left.times(right)) * naive
        table = tuple(other for other in split.table if other != j)
        yield held_out.merit(held_out.times(scores, features[j])), _Split(table, (*split.naive, j))
        if may_drop:
            yield held_out.merit(scores), _Split(table, split.naive)
