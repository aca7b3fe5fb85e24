"""Features, and products of features, as the cases into which they sort the training rows.

Only cases that occur are held, so a product takes memory for its rows, however many values it has.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from relctx.learning.arrays import MISSING, Codes, Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.frames import Sample
from relctx.learning.likelihoods import log_prior

_LARGEST_SIZE = 1e150


@dataclass(frozen=True, eq=False)
class Attribute:
    members: tuple[int, ...]
    """The features that it is made of."""
    cases: Codes
    """Of each training row, from 0 and below `n_cases`, or `MISSING`."""
    n_cases: int
    size: float
    """How many values it has, those that never occur included."""

    @classmethod
    def of(cls, sample: Sample, j: int) -> Self:
        return cls((j,), sample.codes[:, j].copy(), int(sample.sizes[j]), float(sample.sizes[j]))

    @classmethod
    def constant(cls, sample: Sample) -> Self:
        return cls((), np.zeros(len(sample.labels), np.int32), 1, 1.0)

    def times(self, other: "Attribute") -> "Attribute":
        """Their Cartesian product. Neither may have missing values."""
        cases = np.empty_like(self.cases)
        n_cases = _pair(self.cases, self.n_cases, other.cases, other.n_cases, cases)
        return Attribute(
            self.members + other.members, cases, n_cases, min(self.size * other.size, _LARGEST_SIZE)
        )

    def counts(self, sample: Sample) -> Integers:
        """n(case, c), with a last row for `MISSING`."""
        counts = np.zeros((self.n_cases + 1, sample.n_classes), np.int64)
        _tally(self.cases, sample.labels, counts)
        return counts


@dataclass(frozen=True)
class Lookup:
    """Finds the case of a new row. A combination that training never saw gets `n_cases`."""

    parts: "tuple[Lookup, Lookup] | int | None"
    """Two lookups, or a feature, or None for a constant."""
    keys: Integers
    """Sorted: each combination of the parts' cases that occurs."""
    cases: Integers
    """Of each key."""
    n_cases: int

    @classmethod
    def of_feature(cls, j: int | None, n_cases: int) -> Self:
        return cls(j, np.arange(n_cases), np.arange(n_cases), n_cases)

    def __call__(self, codes: Codes) -> Integers:
        if isinstance(self.parts, tuple):
            left, right = self.parts
            keys = left(codes) * (right.n_cases + 1) + right(codes)
        else:
            keys = np.zeros(len(codes), np.int64) if self.parts is None else codes[:, self.parts]
        places = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.cases[places], self.n_cases)

    def influences(self) -> set[int]:
        """The features whose value can change the case, among the combinations seen."""
        if self.parts is None or self.n_cases == 1:
            return set()
        if not isinstance(self.parts, tuple):
            return {self.parts}
        halves = np.divmod(self.keys, self.parts[1].n_cases + 1)
        # A part is needless if the other one settles the case alone.
        for part, own in zip(self.parts, halves, strict=True):
            if len(set(zip(own, self.cases, strict=True))) == len(set(own)):
                return part.influences()
        return self.parts[0].influences() | self.parts[1].influences()


@dataclass(frozen=True, eq=False)
class Compound:
    """An attribute that can also be worked out for new rows."""

    attribute: Attribute
    lookup: Lookup

    @classmethod
    def of(cls, sample: Sample, members: tuple[int, ...]) -> "Compound":
        if len(members) > 1:  # In halves, so that many members make no deep recursion.
            half = len(members) // 2
            return cls.of(sample, members[:half]).times(cls.of(sample, members[half:]))
        attribute = Attribute.of(sample, members[0]) if members else Attribute.constant(sample)
        return cls(attribute, Lookup.of_feature(members[0] if members else None, attribute.n_cases))

    def times(self, other: "Compound") -> "Compound":
        left, right = self.attribute, other.attribute
        product = left.times(right)
        keys = np.empty(product.n_cases, np.int64)
        keys[product.cases] = left.cases.astype(np.int64) * (right.n_cases + 1) + right.cases
        order = keys.argsort()
        return Compound(
            product, Lookup((self.lookup, other.lookup), keys[order], order, product.n_cases)
        )

    def merged(self, groups: Integers) -> "Compound":
        """With each case in its group. Those of group -1, which never occur, become one value."""
        attribute, lookup, n_groups = self.attribute, self.lookup, int(groups.max()) + 1
        has_unseen = attribute.size > (groups >= 0).sum()
        cases = np.append(groups, MISSING)[attribute.cases].astype(np.int32)
        renumbered = np.append(np.where(groups < 0, n_groups, groups), n_groups)[lookup.cases]
        return Compound(
            Attribute(attribute.members, cases, n_groups, float(n_groups + has_unseen)),
            replace(lookup, cases=renumbered, n_cases=n_groups),
        )


class Product:
    """Naive Bayes over compounds of complete data, with Laplace smoothing."""

    def __init__(self, sample: Sample, compounds: list[Compound]) -> None:
        classes = sample.class_counts
        self._prior = log_prior(classes)
        self._factors = [
            (
                each.lookup,
                np.log((each.attribute.counts(sample) + 1) / (classes + each.attribute.size)),
            )
            for each in compounds
        ]
        self.n_parameters = sample.n_classes * (1 + sum(each.attribute.size for each in compounds))

    def log_joint(self, codes: Codes) -> Floats:
        scores = np.tile(self._prior, (len(codes), 1))
        for lookup, logs in self._factors:
            scores += logs[lookup(codes)]
        return scores


@kernel
def _pair(left: Codes, n_left: int, right: Codes, n_right: int, cases: Codes) -> int:
    """Number the pairs that occur. It takes the rows of one left case at a time, and so needs no
    table of all pairs."""
    last, earlier = np.full(n_left, -1, np.int32), np.empty(len(left), np.int32)
    for row in range(len(left)):
        earlier[row], last[left[row]] = last[left[row]], row
    latest, n_cases = np.full(n_right, -1, np.int32), 0
    for case in range(n_left):
        row, first_own = last[case], n_cases
        while row >= 0:
            if latest[right[row]] < first_own:
                latest[right[row]] = n_cases
                n_cases += 1
            cases[row] = latest[right[row]]
            row = earlier[row]
    return n_cases


@kernel
def _tally(cases: Codes, labels: Integers, counts: Integers) -> None:
    for row in range(len(cases)):
        counts[cases[row], labels[row]] += 1
