"""Forward best-first search over subsets of features, as in Weka's BestFirst."""

from collections.abc import Sequence
from operator import itemgetter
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
    queue: list[tuple[float, Subset]] = [(best_merit, best)]
    stale = 0
    while queue and stale < patience:
        _, subset = queue.pop(0)
        stale += 1
        for feature, merit in enumerate(scorer.merits_of_additions(subset)):
            if feature not in subset:
                queue.append((merit, larger := (*subset, feature)))
                if merit - best_merit > _MIN_GAIN:
                    best, best_merit, stale = larger, merit, 0
        queue.sort(key=itemgetter(0), reverse=True)
        del queue[patience:]
    return tuple(sorted(best))
