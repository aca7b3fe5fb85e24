"""Hill climbing, and the interfaces through which a search scores subsets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

Subset = tuple[int, ...]
"""Column numbers."""

State = TypeVar("State")

_ROUNDING = 1e-12


class Scorer(Protocol):
    """Scores subsets for a search that adds features."""

    def empty_merit(self) -> float:
        """Return the merit of the empty subset."""

    def merits_of_additions(self, subset: Subset) -> Sequence[float]:
        """Return the merit of `subset` with each feature added. Members' entries are ignored."""


class Pruner(Protocol):
    """Scores subsets for a search that removes features."""

    def merit(self, subset: Subset) -> float: ...

    def merits_of_removals(self, subset: Subset) -> Sequence[float]:
        """Return the merit of `subset` with each member removed."""


def climb(
    state: State,
    merit: float,
    moves: Callable[[State], Iterable[tuple[float, State]]],
    *,
    crosses_plateaus: bool = False,
) -> State:
    """Take the best move until no move raises the merit. The first move wins a tie.

    With `crosses_plateaus`, a move that keeps the merit equal is also taken, and the last move wins
    a tie.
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
    """Start from no features, and add the best one for as long as the merit rises."""

    def additions(subset: Subset) -> Iterator[tuple[float, Subset]]:
        merits = enumerate(scorer.merits_of_additions(subset))
        return ((merit, (*subset, j)) for j, merit in merits if j not in subset)

    nothing: Subset = ()
    return tuple(sorted(climb(nothing, scorer.empty_merit(), additions)))


def backward(pruner: Pruner, n_features: int) -> Subset:
    """Start from all features, and remove the worst one for as long as the merit rises."""

    def removals(subset: Subset) -> Iterator[tuple[float, Subset]]:
        merits = enumerate(pruner.merits_of_removals(subset))
        return ((merit, subset[:i] + subset[i + 1 :]) for i, merit in merits)

    everything = tuple(range(n_features))
    return climb(everything, pruner.merit(everything), removals)
