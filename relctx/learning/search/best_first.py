"""Weka's forward best-first search, in steps that Python and compiled code can both drive."""

from typing import NamedTuple

import numpy as np

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.compiled import kernel, subroutine
from relctx.learning.search.climbing import Scorer, Subset

PATIENCE = 5
"""The search ends after this many expansions in a row without a gain. It is also the queue size."""

_MIN_GAIN = 1e-5

BEST, CURRENT, _QUEUE = range(3)
_WAITING, _STALE = range(2)


class Search(NamedTuple):
    """The state of a search, held in arrays so that compiled code can change it."""

    subsets: Flags
    """The best subset so far, the subset being expanded, and then the queue, best first."""
    merits: Floats
    """The merit of each row of `subsets`."""
    counts: Integers
    """The number of subsets in the queue, and the number of expansions since the last gain."""


def best_first(scorer: Scorer) -> Subset:
    """Return the best subset that the search finds, starting from no features."""
    expanded: dict[Subset, Floats] = {(): np.array(scorer.merits_of_additions(()), np.float64)}
    search = start(len(expanded[()]), float(scorer.empty_merit()))
    subset: Subset = ()
    while advance(search, expanded[subset]):
        subset = tuple(np.flatnonzero(search.subsets[CURRENT]).tolist())
        if subset not in expanded:  # A subset can be reached twice.
            expanded[subset] = np.array(scorer.merits_of_additions(subset), np.float64)
    return tuple(np.flatnonzero(search.subsets[BEST]).tolist())


def start(n_features: int, empty_merit: float) -> Search:
    rows = _QUEUE + PATIENCE + 1  # The last row takes a subset that drops out of the queue.
    subsets, merits = np.zeros((rows, n_features), np.bool_), np.zeros(rows)
    merits[BEST] = empty_merit
    return Search(subsets, merits, np.zeros(2, np.int64))


@kernel
def advance(search: Search, additions: Floats) -> bool:
    """Queue the extensions of the current subset, and return whether to expand another one.

    `additions` holds the merit of the current subset with each feature added. The earlier feature
    wins a tie.
    """
    subsets, merits, counts = search
    current, best = int(CURRENT), int(BEST)  # Each constant would compile `_copy` again.
    counts[_STALE] += 1
    for feature in range(len(additions)):
        if subsets[CURRENT, feature]:
            continue
        position = _QUEUE + counts[_WAITING]
        while position > _QUEUE and merits[position - 1] < additions[feature]:
            _copy(search, position - 1, position)
            position -= 1
        if position == _QUEUE + PATIENCE:  # The queue is full of subsets that are at least as good.
            continue
        _copy(search, current, position)
        subsets[position, feature], merits[position] = True, additions[feature]
        counts[_WAITING] = min(counts[_WAITING] + 1, PATIENCE)
        if additions[feature] - merits[BEST] > _MIN_GAIN:
            _copy(search, position, best)
            counts[_STALE] = 0
    for position in range(_QUEUE, _QUEUE + counts[_WAITING]):
        _copy(search, position, position - 1)
    counts[_WAITING] -= 1
    return bool(counts[_WAITING] >= 0 and counts[_STALE] < PATIENCE)


@subroutine
def _copy(search: Search, source: int, target: int) -> None:
    search.merits[target] = search.merits[source]
    for feature in range(search.subsets.shape[1]):
        search.subsets[target, feature] = search.subsets[source, feature]
