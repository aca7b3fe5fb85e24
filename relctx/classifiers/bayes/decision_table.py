"""The decision table, and Hall and Frank's hybrid of it with naive Bayes (2008)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from relctx.classifiers.base import Classes, CountingClassifier
from relctx.classifiers.bayes.attributes import Attribute, Compound
from relctx.classifiers.bayes.leave_one_out import LeaveOneOut
from relctx.learning.arrays import Codes, Floats
from relctx.learning.coding import Categories
from relctx.learning.counts import count
from relctx.learning.frames import Sample
from relctx.learning.likelihoods import log_prior, naive_log_joint
from relctx.learning.parameters import require_choice
from relctx.learning.search.climbing import Subset, climb


class _Split(NamedTuple):
    """The features of the decision table, and those of naive Bayes."""

    table: Subset
    naive: Subset = ()


class DecisionTable(CountingClassifier):
    """A table of class counts for each combination of the values of a few features.

    The features are chosen by greedy forward selection. A missing value is a value of its own. A
    row whose combination is not in the table gets the prior probabilities of the classes.

    Parameters
    ----------
    merit : {"auc", "accuracy"}, default="auc"
        The leave-one-out measure that the selection maximises.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    table_ : list of str
        The names of the features in the table.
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
    They are binned as by `MDLDiscretizer(count_candidates=True)`.

    References
    ----------
    Hall and Frank, slides on DTNB, the combination of naive Bayes with decision tables, 2008.

    Examples
    --------
    >>> from relctx.classifiers import DecisionTable
    >>> X = [["red", "big"], ["red", "small"], ["green", "big"], ["green", "small"]] * 10
    >>> y = ["ripe", "ripe", "unripe", "unripe"] * 10
    >>> model = DecisionTable().fit(X, y)
    >>> model.table_, model.predict([["red", "big"]]).tolist()
    (['x0'], ['ripe'])
    """

    _steps = ("mdl-e",)

    def __init__(
        self, *, merit: str = "auc", categories: Categories = None, classes: Classes = None
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.merit = merit

    def _search(self, held_out: LeaveOneOut, keys: list[Attribute]) -> _Split:
        """Choose the features. In `keys`, each feature has a case of its own for missing values."""
        merit = held_out.merit(held_out.table(Attribute.constant(held_out.sample)))
        nothing: Subset = ()
        table = climb(nothing, merit, partial(_moves_into_table, held_out, keys))
        return _Split(tuple(sorted(table)))

    def _learn(self, sample: Sample) -> None:
        keyed = replace(sample, codes=sample.codes + 1, sizes=sample.sizes + 1)
        keys = [Attribute.of(keyed, j) for j in range(len(sample.sizes))]
        split = self._search(LeaveOneOut(sample, self.merit), keys)

        table = Compound.of(keyed, split.table)
        counts = table.attribute.counts(sample)
        is_empty = ~counts.any(axis=1)
        # The table is divided by the prior, because naive Bayes already includes the prior.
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
    """A hybrid of a decision table over some features and naive Bayes over the others.

    The probabilities of the two parts are multiplied, and divided by the prior. All features start
    in the table. They move to naive Bayes one at a time, for as long as the merit does not fall.

    Parameters
    ----------
    select : bool, default=False
        Whether a feature may also be dropped. This gives Hall and Frank's DTNB-AS, which Weka
        calls DTNB.
    merit : {"auc", "accuracy"}, default="auc"
        The leave-one-out measure that the search maximises.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    table_ : list of str
        The names of the features in the table.
    naive_ : list of str
        The names of the features in naive Bayes.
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
    They are binned as by `MDLDiscretizer(count_candidates=True)`.

    References
    ----------
    Hall and Frank, slides on DTNB, the combination of naive Bayes with decision tables, 2008.

    Examples
    --------
    The two features predict the class only together, so both stay in the table.

    >>> from relctx.classifiers import DTNB
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10
    >>> y = ["same", "different", "different", "same"] * 10
    >>> model = DTNB().fit(X, y)
    >>> model.table_, model.naive_
    (['x0', 'x1'], [])
    """

    def __init__(
        self,
        *,
        select: bool = False,
        merit: str = "auc",
        categories: Categories = None,
        classes: Classes = None,
    ) -> None:
        super().__init__(merit=merit, categories=categories, classes=classes)
        self.select = select

    def _search(self, held_out: LeaveOneOut, keys: list[Attribute]) -> _Split:
        require_choice("select", self.select, (False, True))
        features = [Attribute.of(held_out.sample, j) for j in range(len(keys))]
        merit = held_out.merit(held_out.table(reduce(Attribute.times, keys)))
        moves = partial(_moves_out_of_table, held_out, keys, features, self.select)
        split = climb(_Split(tuple(range(len(keys)))), merit, moves, crosses_plateaus=True)
        self.naive_ = self._named(sorted(split.naive))
        return split


def _moves_into_table(
    held_out: LeaveOneOut, keys: list[Attribute], members: Subset
) -> Iterator[tuple[float, Subset]]:
    """Yield the merit and the members of the table with each further feature."""
    table = reduce(Attribute.times, (keys[j] for j in members), Attribute.constant(held_out.sample))
    for j, key in enumerate(keys):
        if j not in members:
            yield held_out.merit(held_out.table(table.times(key))), (*members, j)


def _moves_out_of_table(
    held_out: LeaveOneOut,
    keys: list[Attribute],
    features: list[Attribute],
    may_drop: bool,
    split: _Split,
) -> Iterator[tuple[float, _Split]]:
    """Yield the merit and the split for each way in which one feature can leave the table.

    The table without a feature is the product of the features before it and those after it.
    """
    empty, in_table = Attribute.constant(held_out.sample), [keys[j] for j in split.table]
    before = accumulate(in_table, Attribute.times, initial=empty)
    after = list(accumulate(reversed(in_table), Attribute.times, initial=empty))[-2::-1]
    naive = held_out.product(np.ones_like(held_out.prior), (features[j] for j in split.naive))
    for j, left, right in zip(split.table, before, after, strict=False):
        scores = held_out.table(left.times(right)) * naive
        table = tuple(other for other in split.table if other != j)
        yield held_out.merit(held_out.times(scores, features[j])), _Split(table, (*split.naive, j))
        if may_drop:
            yield held_out.merit(scores), _Split(table, split.naive)
