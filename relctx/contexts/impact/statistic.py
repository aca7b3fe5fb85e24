"""The statistic of `relctx impact`, for the study's own groups and for shuffled ones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.items import Folding
from relctx.contexts.data.votes import Votes
from relctx.contexts.impact.shuffling import Shuffler, split_key
from relctx.contexts.protocol.folds import Settings, make_folds
from relctx.contexts.protocol.group_gains import combined_gain

_MOST_ATTEMPTS = 200


class Draw(NamedTuple):
    """One cross-validation of every group: of a shuffle, or a repeat of the study's own groups."""

    is_shuffle: bool
    number: int


@dataclass(frozen=True)
class Statistic:
    """The held-out combined gain of one context's groups, weighted by their documents.

    The random numbers depend only on `seed` and the draw, and on no name.
    """

    votes: Votes
    folding: Folding
    shuffler: Shuffler
    seed: int
    settings: Settings

    def of(self, draw: Draw) -> float | None:
        """The statistic of a draw, or None for a shuffle that gives the study's own groups.

        Draw again if a group cannot be modelled, because the study's own groups had to pass that
        check too.
        """
        shuffler, rng = self.shuffler, np.random.default_rng([self.seed, *draw])
        split = observed = shuffler.split(shuffler.assignment.values)
        for _ in range(_MOST_ATTEMPTS):
            if draw.is_shuffle:
                split = shuffler.split(shuffler.assignment.shuffled(rng))
                if split_key(split) == split_key(observed):
                    return None
            groups = [
                (self.votes.documents(items, self.folding)[0], [int(rng.integers(2**63))])
                for items in shuffler.items(split)
            ]
            if all(make_folds(documents, seed, self.settings) for documents, seed in groups):
                break
        return self._weighted_gain(groups)

    def _weighted_gain(self, groups: list[tuple[Documents, list[int]]]) -> float:
        gains = [combined_gain(documents, seed, self.settings) or 0.0 for documents, seed in groups]
        sizes = [len(documents.labels) for documents, _ in groups]
        return round(float(np.dot(gains, sizes) / max(1, sum(sizes))), 9)
