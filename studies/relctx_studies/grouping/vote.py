"""The majority vote, which gives each document one label from all of its judgements."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Vote(NamedTuple):
    """The result of a majority vote."""

    documents: NDArray[np.int64]
    """The numbers of the judged documents, in ascending order."""
    margins: NDArray[np.int64]
    """Relevant votes minus the other votes, for each document. Zero is a tie."""
    positions: NDArray[np.int64]
    """The position in `documents` of each judgement's document."""


def majority_vote(documents: ArrayLike, relevant: ArrayLike) -> Vote:
    """Count one vote for each judgement, given its document's number and whether it is relevant."""
    distinct, positions = np.unique(np.asarray(documents, np.int64), return_inverse=True)
    margins = np.bincount(positions, np.where(np.asarray(relevant, np.bool_), 1, -1))
    return Vote(distinct, margins.astype(np.int64), positions)
