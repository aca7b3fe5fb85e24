"""Weka's forward best-first search, in steps that Python and compiled code can both drive."""

from typing import NamedTuple

import numpy as np

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.search.climbing import Scorer, Subset

PATIENCE = 5
"""The search ends after so many expansions in a row without a gain. Its queue is as long."""

_MIN_GAIN = 1e-5

BEST, CURRENT, _QUEUE = range(3)
_WAITING, _STALE = range(2)


class Search(NamedTuple):
    subsets: Flags
    """A row for the best so far, one for that being expanded, and then the queue, best first."""
    merits: Floats
    counts: Integers


def best_first(scorer: Scorer) -> Subset:
    expanded: dict[Subset, Floats] = {(): np.array(scorer.merits_of_additions(()), np.float64)}
    search = start(len(expanded[()]), float(scorer.empty_merit()))
    subset: Subset = ()
    while advance(search, expanded[subset]):
        subset = tuple(np.flatnonzero(search.subsets[CURRENT]).tolist())
        if subset not in expanded:  # A subset can be reached twice.
            expanded[subset] = np.array(scorer.merits_of_additions(subset), np.float64)
    return tuple(np.flatnonzero(search.subsets[BEST]).tolist())


@kernel
def start(n_features: int, empty_merit: float) -> Search:
    rows = _QUEUE + PATIENCE + 1  # What drops out of the queue lands in the last.
    subsets = np.zeros((rows, n_features), np.bool_)
    return Search(subsets, np.full(rows, empty_merit), np.zeros(2, np.int64))


@kernel
def advance(search: Search, offered: Floats) -> bool:
    """Take the merits of the current subset with each other feature. Returns whether there is a
    next subset to expand. Ties go to the earlier."""
    subsets, merits, counts = search
    counts[_STALE] += 1
    for feature in range(len(offered)):
        if subsets[CURRENT, feature]:
            continue
        place = _QUEUE + counts[_WAITING]
        while place > _QUEUE and merits[place - 1] < offered[feature]:
            _copy(search, place - 1, place)
            place -= 1
        if place == _QUEUE + PATIENCE:  # Nor can it beat the best, if all of these did not.
            continue
        _copy(search, CURRENT, place)
        subsets[place, feature], merits[place] = True, offered[feature]
        counts[_WAITING] = min(counts[_WAITING] + 1, PATIENCE)
        if offered[feature] - merits[BEST] > _MIN_GAIN:
            _copy(search, place, BEST)
            counts[_STALE] = 0
    for place in range(_QUEUE, _QUEUE + counts[_WAITING]):
        _copy(search, place, place - 1)
    counts[_WAITING] -= 1
    return bool(counts[_WAITING] >= 0 and counts[_STALE] < PATIENCE)


@kernel
def _copy(search: Search, source: int, target: int) -> None:
    search.merits[target] = search.merits[source]
    for feature in range(search.subsets.shape[1]):
        search.subsets[target, feature] = search.subsets[source, feature]
