"""Pazzani's semi-naive Bayes (1996), which joins features if that raises leave-one-out accuracy."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from relctx.classifiers.base import CountingClassifier
from relctx.classifiers.bayes.attributes import Attribute, Compound, Product
from relctx.classifiers.bayes.leave_one_out import LeaveOneOut
from relctx.learning.arrays import Codes, Floats
from relctx.learning.frames import Sample
from relctx.learning.search.climbing import climb

_State = list[Attribute]
"""The attributes of a candidate model."""


class _Joining(CountingClassifier):
    """Naive Bayes over attributes that a greedy search builds by joining features."""

    _steps = ("impute", "mdl")

    @abstractmethod
    def _search(self, held_out: LeaveOneOut, features: _State) -> _State: ...

    def _learn(self, sample: Sample) -> None:
        varying = [Attribute.of(sample, j) for j, size in enumerate(sample.sizes) if size > 1]
        attributes = self._search(LeaveOneOut(sample), varying)
        groups = [tuple(sorted(each.members)) for each in attributes]
        self._product = Product(sample, [Compound.of(sample, group) for group in groups])
        self.joined_ = list(map(self._named, groups))
        self.selected_ = self._named(sorted(j for group in groups for j in group))
        self.n_parameters_ = self._product.n_parameters

    def _log_joint(self, codes: Codes) -> Floats:
        return self._product.log_joint(codes)


class FSSJ(_Joining):
    """Naive Bayes with forward sequential selection and joining of features.

    The search starts with no features. Each step adds one, either as a new attribute or joined to
    an attribute in use, for as long as the leave-one-out accuracy rises.

    Parameters
    ----------
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    joined_ : list of list of str
        The names of the features in each attribute.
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
    They are binned as by `MDLDiscretizer`. Missing values are filled with the
    training mean or mode.

    References
    ----------
    Pazzani, "Searching for dependencies in Bayesian classifiers", Lecture Notes in Statistics 112,
    1996.

    Examples
    --------
    >>> from relctx.classifiers import FSSJ
    >>> X = [["red", "big"], ["red", "small"], ["green", "big"], ["green", "small"]] * 10
    >>> y = ["ripe", "ripe", "unripe", "unripe"] * 10
    >>> FSSJ().fit(X, y).joined_
    [['x0']]
    """

    def _search(self, held_out: LeaveOneOut, features: _State) -> _State:
        return climb([], held_out.merit(held_out.prior), partial(_additions, held_out, features))


class BSEJ(_Joining):
    """Naive Bayes with backward sequential elimination and joining of features.

    The search starts with each feature as an attribute. Each step deletes an attribute or joins
    two, for as long as the leave-one-out accuracy rises.

    Parameters
    ----------
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    joined_ : list of list of str
        The names of the features in each attribute.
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
    They are binned as by `MDLDiscretizer`. Missing values are filled with the
    training mean or mode.

    References
    ----------
    Pazzani, "Searching for dependencies in Bayesian classifiers", Lecture Notes in Statistics 112,
    1996.

    Examples
    --------
    The two features predict the class only together, so they are joined.

    >>> from relctx.classifiers import BSEJ
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10
    >>> y = ["same", "different", "different", "same"] * 10
    >>> BSEJ().fit(X, y).joined_
    [['x0', 'x1']]
    """

    def _search(self, held_out: LeaveOneOut, features: _State) -> _State:
        merit = held_out.merit(held_out.product(held_out.prior, features))
        return climb(features, merit, partial(_reductions, held_out))


def _additions(
    held_out: LeaveOneOut, features: _State, state: _State
) -> Iterator[tuple[float, _State]]:
    """Yield the merit and the state for each way to add an unused feature, alone or joined."""
    used = {j for attribute in state for j in attribute.members}
    unused = [feature for feature in features if feature.members[0] not in used]
    scores = held_out.product(held_out.prior, state)
    for feature in unused:
        yield held_out.merit(held_out.times(scores, feature)), [*state, feature]
    for position, attribute in enumerate(state):
        without = scores / held_out.times(np.ones_like(scores), attribute)
        for joined in map(attribute.times, unused):
            changed = [*state[:position], joined, *state[position + 1 :]]
            yield held_out.merit(held_out.times(without, joined)), changed


def _reductions(held_out: LeaveOneOut, state: _State) -> Iterator[tuple[float, _State]]:
    """Yield the merit and the state for each way to delete one attribute or to join two."""
    scores = held_out.product(held_out.prior, state)
    inverses = [1 / held_out.times(np.ones_like(scores), attribute) for attribute in state]
    for i, inverse in enumerate(inverses):
        yield held_out.merit(scores * inverse), state[:i] + state[i + 1 :]
    for i, j in combinations(range(len(state)), 2):
        joined = state[i].times(state[j])
        changed = [*state[:i], joined, *state[i + 1 : j], *state[j + 1 :]]
        yield held_out.merit(held_out.times(scores * inverses[i] * inverses[j], joined)), changed
