"""The majority vote, which gives each item one label from all of its judgements."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Vote(NamedTuple):
    """The result of a majority vote."""

    items: NDArray[np.int64]
    """The numbers of the judged items, in ascending order."""
    margins: NDArray[np.int64]
    """Relevant votes minus the other votes, for each item. Zero is a tie."""
    positions: NDArray[np.int64]
    """The position in `items` of each judgement's item."""
    firsts: NDArray[np.int64]
    """The position of each item's first judgement."""


def item_numbers(pages: NDArray[np.int64], topics: NDArray[np.int64]) -> NDArray[np.int64]:
    """Number each pair of a page and a topic, in the order of the pages. The numbers have gaps.

    The judgements of a page whose topic is unknown, which is -1, are one item.
    """
    return np.asarray(pages * (topics.max(initial=-1) + 2) + topics + 1, np.int64)


def majority_vote(items: ArrayLike, relevant: ArrayLike) -> Vote:
    """Count one vote for each judgement, given its item's number and whether it is relevant."""
    numbers = np.asarray(items, np.int64)
    distinct, firsts, positions = np.unique(numbers, return_index=True, return_inverse=True)
    margins = np.bincount(positions, np.where(np.asarray(relevant, np.bool_), 1, -1))
    return Vote(distinct, margins.astype(np.int64), positions, firsts)
