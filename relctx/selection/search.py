"""Forward best-first search over subsets of features, as in Weka's BestFirst."""

import math
from bisect import insort
from collections.abc import Sequence
from itertools import count
from typing import Protocol

Subset = tuple[int, ...]
"""Column numbers."""

_MIN_GAIN = 1e-5


class Scorer(Protocol):
    def empty_merit(self) -> float:
        """The merit of using no feature."""

    def merits_of_additions(self, subset: Subset) -> Sequence[float]:
        """For each feature, the merit of `subset` with it. Members' entries are not read."""


def best_first(scorer: Scorer, patience: int = 5) -> Subset:
    """The best subset found before `patience` expansions in a row bring no gain.

    The queue holds the `patience` best subsets that wait to be expanded. Ties go to the earlier.
    """
    best: Subset = ()
    best_merit = scorer.empty_merit()
    arrivals = count()
    queue = [(-best_merit, next(arrivals), best)]
    expanded: dict[frozenset[int], Sequence[float]] = {}  # A subset can be reached twice.
    stale = 0
    while queue and stale < patience:
        *_, subset = queue.pop(0)
        stale += 1
        bar = -math.inf  # What a subset must beat to enter the queue.
        if (members := frozenset(subset)) not in expanded:
            expanded[members] = scorer.merits_of_additions(subset)
        for feature, merit in enumerate(expanded[members]):
            if merit <= bar or feature in members:
                continue
            larger = (*subset, feature)
            if merit - best_merit > _MIN_GAIN:
                best, best_merit, stale = larger, merit, 0
            insort(queue, (-merit, next(arrivals), larger))
            if len(queue) >= patience:
                del queue[patience:]
                bar = -queue[-1][0]
    return tuple(sorted(best))
