"""The features' normal scores, held once for each page and read a few features at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from relctx.learning.arrays import Flags, Floats, Integers

_BLOCK_CELLS = 1_000_000
_LEAST_BLOCK_WIDTH = 4


@dataclass(frozen=True)
class Block:
    """The scores of some features, with a row for each judgement."""

    scores: Floats
    """A missing value scores 0."""
    known: Floats | None
    """1 where a feature has a value and 0 where it lacks one, or None if none is lacking."""


@dataclass(frozen=True)
class Scores:
    columns: Sequence[NDArray[np.float32]]
    """Each feature's score for each page or each judgement, with NaN for a missing value."""
    sources: Sequence[int]
    """For each feature, which of `positions` applies to it."""
    positions: Sequence[Integers]
    """Where each judgement's score stands in a column."""

    @classmethod
    def of_table(cls, table: Floats, rows: Integers | None = None) -> Self:
        """The scores in a table with a column for each feature. `rows` gives each judgement's."""
        positions = np.arange(len(table)) if rows is None else rows
        return cls(list(table.T.astype(np.float32, order="C")), [0] * table.shape[1], [positions])

    def __len__(self) -> int:
        return len(self.columns)

    def take(self, rows: Flags | Integers) -> Self:
        """The scores of only some judgements."""
        return type(self)(self.columns, self.sources, [each[rows] for each in self.positions])

    def column(self, feature: int) -> Floats:
        """One feature's score for each judgement, with NaN for a missing value."""
        positions = self.positions[self.sources[feature]]
        return self.columns[feature].take(positions).astype(np.float64)

    def table(self, features: range) -> Floats:
        """The same for several features, with a column for each."""
        rows = [self.columns[at].take(self.positions[self.sources[at]]) for at in features]
        return np.array(rows).T.astype(np.float64, order="C")

    def ranges(self, width: int) -> Iterator[range]:
        """All the features in order, so many at a time."""
        return (range(len(self))[start : start + width] for start in range(0, len(self), width))

    def blocks(self) -> Iterable[Block]:
        """All the features in order, in blocks whose size hardly grows with the study."""
        width = max(_LEAST_BLOCK_WIDTH, _BLOCK_CELLS // len(self.positions[0]))
        return [self._only_block] if width >= len(self) else map(self._block, self.ranges(width))

    @cached_property
    def _only_block(self) -> Block:
        return self._block(range(len(self)))

    def _block(self, features: range) -> Block:
        scores = self.table(features)
        is_missing = np.isnan(scores)
        if not is_missing.any():
            return Block(scores, None)
        scores[is_missing] = 0
        return Block(scores, 1.0 - is_missing)
