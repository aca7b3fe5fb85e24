"""Pazzani's semi-naive Bayes (1996), which joins features where leave-one-out accuracy gains."""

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


class _Joining(CountingClassifier):
    _steps = ("impute", "mdl")

    @abstractmethod
    def _search(self, held_out: LeaveOneOut, features: _State) -> _State: ...

    def _learn(self, sample: Sample) -> None:
        varying = [Attribute.of(sample, j) for j, size in enumerate(sample.sizes) if size > 1]
        groups = [
            tuple(sorted(each.members)) for each in self._search(LeaveOneOut(sample), varying)
        ]
        self._product = Product(sample, [Compound.of(sample, group) for group in groups])
        self.joined_ = list(map(self._named, groups))
        self.selected_ = self._named(sorted(j for group in groups for j in group))
        self.n_parameters_ = self._product.n_parameters

    def _log_joint(self, codes: Codes) -> Floats:
        return self._product.log_joint(codes)


class FSSJ(_Joining):
    """Forward sequential selection and joining: add a feature, alone or to one in use.

    `joined_` lists the features of each attribute. For `categories` and `classes`, see
    `NaiveBayes`.
    """

    def _search(self, held_out: LeaveOneOut, features: _State) -> _State:
        return climb([], held_out.merit(held_out.prior), partial(_additions, held_out, features))


class BSEJ(_Joining):
    """Backward sequential elimination and joining: delete an attribute, or join two.

    `joined_` lists the features of each attribute. For `categories` and `classes`, see
    `NaiveBayes`.
    """

    def _search(self, held_out: LeaveOneOut, features: _State) -> _State:
        merit = held_out.merit(held_out.product(held_out.prior, features))
        return climb(features, merit, partial(_reductions, held_out))


def _additions(
    held_out: LeaveOneOut, features: _State, state: _State
) -> Iterator[tuple[float, _State]]:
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
    scores = held_out.product(held_out.prior, state)
    inverses = [1 / held_out.times(np.ones_like(scores), attribute) for attribute in state]
    for i, inverse in enumerate(inverses):
        yield held_out.merit(scores * inverse), state[:i] + state[i + 1 :]
    for i, j in combinations(range(len(state)), 2):
        joined = state[i].times(state[j])
        changed = [*state[:i], joined, *state[i + 1 : j], *state[j + 1 :]]
        yield held_out.merit(held_out.times(scores * inverses[i] * inverses[j], joined)), changed
