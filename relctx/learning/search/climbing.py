"""Hill climbing, and what a search asks of the scorer of subsets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

Subset = tuple[int, ...]
"""Column numbers."""

State = TypeVar("State")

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
