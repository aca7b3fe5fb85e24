"""Data as the models see it: a table of numbers, with the type of each column."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from relctx.learning.arrays import Codes, Flags, Floats, Integers

NUMERIC = 0
"""The size of a column that is not nominal."""


@dataclass(frozen=True)
class Frame:
    """Coded features, numeric or nominal, with the class of each row."""

    values: Floats
    """Rows by features. A nominal feature's values are numbered from 0. NaN is missing."""
    sizes: Integers
    """How many values each feature has, or `NUMERIC`."""
    labels: Integers
    n_classes: int
    names: list[str]

    def rows(self, rows: Integers | Flags) -> Self:
        return replace(self, values=self.values[rows], labels=self.labels[rows])

    def columns(self, columns: list[int]) -> Self:
        names = [self.names[j] for j in columns]
        return replace(self, values=self.values[:, columns], sizes=self.sizes[columns], names=names)


@dataclass(frozen=True)
class Sample:
    """A frame whose features are all nominal."""

    codes: Codes
    sizes: Integers
    labels: Integers
    n_classes: int

    @property
    def class_counts(self) -> Integers:
        return np.bincount(self.labels, minlength=self.n_classes)
