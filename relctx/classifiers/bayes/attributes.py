"""Attributes: single features, or Cartesian products of features.

A case is one value of an attribute, and so a combination of its features' values. Only the cases
that occur in training are stored. A product's memory therefore grows with the number of rows, and
not with the number of possible combinations.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from relctx.learning.arrays import MISSING, Codes, Floats, Integers
from relctx.learning.compiled import allocating_kernel, kernel
from relctx.learning.frames import Sample
from relctx.learning.likelihoods import log_prior

_LARGEST_SIZE = 1e150
"""The number of an attribute's possible values is capped, so that it cannot overflow."""


@dataclass(frozen=True, eq=False)
class Attribute:
    """A feature or a product of features, as the case that it gives to each training row."""

    members: tuple[int, ...]
    """The columns of the features that make up the attribute."""
    cases: Codes
    """The case of each training row: a number from 0 to `n_cases` - 1, or `MISSING`."""
    n_cases: int
    size: float
    """The number of possible values, including those that never occur."""

    @classmethod
    def of(cls, sample: Sample, j: int) -> Self:
        """Make the attribute of the single feature in column `j`."""
        return cls((j,), sample.codes[:, j].copy(), int(sample.sizes[j]), float(sample.sizes[j]))

    @classmethod
    def constant(cls, sample: Sample) -> Self:
        """Make the attribute of no features, which gives every row the same case."""
        return cls((), np.zeros(len(sample.labels), np.int32), 1, 1.0)

    def times(self, other: "Attribute") -> "Attribute":
        """Return the Cartesian product of two attributes. Neither may have missing values."""
        cases = np.empty_like(self.cases)
        n_cases = _number_pairs(self.cases, self.n_cases, other.cases, other.n_cases, cases)
        size = min(self.size * other.size, _LARGEST_SIZE)
        return Attribute(self.members + other.members, cases, n_cases, size)

    def counts(self, sample: Sample) -> Integers:
        """Count the rows by case and class. An extra last row counts those with a missing value."""
        counts = np.zeros((self.n_cases + 1, sample.n_classes), np.int64)
        _count_cases(self.cases, sample.labels, counts)
        return counts


@dataclass(frozen=True)
class Lookup:
    """A function that finds the case of new rows. An unseen combination gets the case `n_cases`."""

    parts: "tuple[Lookup, Lookup] | int | None"
    """The lookups of a product's two parts, a single feature's column, or None for a constant."""
    keys: Integers
    """A number for each combination of the parts' cases that occurs, in ascending order."""
    cases: Integers
    """The case of each key."""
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
        positions = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[positions] == keys, self.cases[positions], self.n_cases)

    def used_features(self) -> set[int]:
        """Return the features whose value can change the case, among the combinations seen."""
        if self.parts is None or self.n_cases == 1:
            return set()
        if not isinstance(self.parts, tuple):
            return {self.parts}
        halves = np.divmod(self.keys, self.parts[1].n_cases + 1)
        # A part is needless if the other part determines the case alone.
        for part, half in zip(self.parts, halves, strict=True):
            if len(set(zip(half, self.cases, strict=True))) == len(set(half)):
                return part.used_features()
        return self.parts[0].used_features() | self.parts[1].used_features()


@dataclass(frozen=True, eq=False)
class Compound:
    """An attribute together with the lookup that finds its cases for new rows."""

    attribute: Attribute
    lookup: Lookup

    @classmethod
    def of(cls, sample: Sample, members: tuple[int, ...]) -> "Compound":
        """Make the product of the features in the columns `members`."""
        if len(members) > 1:  # Halving keeps the recursion shallow.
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
        lookup = Lookup((self.lookup, other.lookup), keys[order], order, product.n_cases)
        return Compound(product, lookup)

    def merged(self, groups: Integers) -> "Compound":
        """Replace each case by its group. Cases in group -1 never occur, and become one value."""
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
        self._factors = []
        for each in compounds:
            likelihoods = (each.attribute.counts(sample) + 1) / (classes + each.attribute.size)
            self._factors.append((each.lookup, np.log(likelihoods)))
        self.n_parameters = sample.n_classes * (1 + sum(each.attribute.size for each in compounds))

    def log_joint(self, codes: Codes) -> Floats:
        return sum_log_factors(self._prior, self._factors, codes)


def sum_log_factors(prior: Floats, factors: list[tuple[Lookup, Floats]], codes: Codes) -> Floats:
    """Add each factor to the log prior. A factor is a lookup and its logs by case and class."""
    scores = np.tile(prior, (len(codes), 1))
    for lookup, logs in factors:
        scores += logs[lookup(codes)]
    return scores


@allocating_kernel
def _number_pairs(left: Codes, n_left: int, right: Codes, n_right: int, cases: Codes) -> int:
    """Fill `cases` with a number for each row's pair of cases, and return how many pairs occur.

    The rows of each left case are linked in a list (`last`, `earlier`) and visited together, so no
    table of all possible pairs is needed.
    """
    last, earlier = np.full(n_left, -1, np.int32), np.empty(len(left), np.int32)
    for row in range(len(left)):
        earlier[row], last[left[row]] = last[left[row]], row
    latest, n_cases = np.full(n_right, -1, np.int32), 0
    for case in range(n_left):
        row, first_new = last[case], n_cases
        while row >= 0:
            if latest[right[row]] < first_new:
                latest[right[row]] = n_cases
                n_cases += 1
            cases[row] = latest[right[row]]
            row = earlier[row]
    return n_cases


@kernel
def _count_cases(cases: Codes, labels: Integers, counts: Integers) -> None:
    for row in range(len(cases)):
        counts[cases[row], labels[row]] += 1
