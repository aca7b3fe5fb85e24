"""A scorer that works with any model, by fitting the model again for each subset."""

from collections.abc import Callable
from functools import cache

from relctx.learning.search.climbing import Subset


class RefitScorer:
    def __init__(self, merit: Callable[[Subset], float], n_features: int) -> None:
        """`merit` is called once for each subset, with the columns in ascending order."""
        self._merit = cache(merit)
        self._n_features = n_features

    def merit(self, subset: Subset) -> float:
        return self._merit(tuple(sorted(subset)))

    def empty_merit(self) -> float:
        return self.merit(())

    def merits_of_additions(self, subset: Subset) -> list[float]:
        return [0 if j in subset else self.merit((*subset, j)) for j in range(self._n_features)]

    def merits_of_removals(self, subset: Subset) -> list[float]:
        return [self.merit(subset[:i] + subset[i + 1 :]) for i in range(len(subset))]
