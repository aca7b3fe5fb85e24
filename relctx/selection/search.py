"""The searches that every wrapper uses: hill climbing, and Weka's forward best-first search."""

import math
from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Protocol, TypeVar

Subset = tuple[int, ...]
"""Column numbers."""

State = TypeVar("State")

_MIN_GAIN = 1e-5
_ROUNDING = 1e-12


class Scorer(Protocol):
    def empty_merit(self) -> float:
        """The merit of using no feature."""

    def merits_of_additions(self, subset: Subset) -> Sequence[float]:
        """For each feature, the merit of `subset` with it. Members' entries are not read."""


class Pruner(Protocol):
    def merit(self, subset: Subset) -> float: ...

    def merits_of_removals(self, subset: Subset) -> Sequence[float]:
        """For each member, the merit of `subset` without it."""


def climb(
    state: State,
    merit: float,
    moves: Callable[[State], Iterable[tuple[float, State]]],
    *,
    crosses_plateaus: bool = False,
) -> State:
    """Take the best move for as long as it gains. Among equals the first is taken.

    A search that `crosses_plateaus` also takes a move that loses nothing, and the last among
    equals.
    """
    margin = -_ROUNDING if crosses_plateaus else _ROUNDING
    while True:
        has_moved = False
        for offered, neighbour in moves(state):
            if offered > merit + margin:
                merit, state, has_moved = offered, neighbour, True
        if not has_moved:
            return state


def forward(scorer: Scorer) -> Subset:
    def additions(subset: Subset) -> Iterator[tuple[float, Subset]]:
        merits = enumerate(scorer.merits_of_additions(subset))
        return ((merit, (*subset, j)) for j, merit in merits if j not in subset)

    nothing: Subset = ()
    return tuple(sorted(climb(nothing, scorer.empty_merit(), additions)))


def backward(pruner: Pruner, n_features: int) -> Subset:
    def removals(subset: Subset) -> Iterator[tuple[float, Subset]]:
        merits = enumerate(pruner.merits_of_removals(subset))
        return ((merit, subset[:i] + subset[i + 1 :]) for i, merit in merits)

    everything = tuple(range(n_features))
    return climb(everything, pruner.merit(everything), removals)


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
