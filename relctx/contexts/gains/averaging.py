"""What the `interaction` category gains from averaging alone.

The mean of many dwell times lies near the overall mean, while a single dwell time can lie anywhere.
So a page's mean reveals how often the page was judged. That number may predict relevance even if
dwell time itself does not.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.votes import INTERACTION, Votes
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.group_gains import combined_gain
from relctx_studies.grouping.groups import Group

_SHUFFLES = 10


def shuffled_interactions(votes: Votes, group: Group, seed: Sequence[int]) -> list[Documents]:
    """Versions of the group that have only the `interaction` features, with their values shuffled
    among the judgements. The list is empty if no page was judged twice."""
    members = votes.members(group)
    if not votes.measure_names or len(np.unique(votes.pages[members])) == members.sum():
        return []
    rng, versions = np.random.default_rng([*seed, 2]), []
    for _ in range(_SHUFFLES):
        measures = votes.measures.copy()
        measures[members] = rng.permutation(measures[members])
        documents = votes.documents(replace(votes, measures=measures).vote(members))[0]
        versions.append(documents.only(INTERACTION))
    return versions


def averaging_gain(
    versions: list[Documents], seed: Sequence[int], settings: Settings
) -> float | None:
    """The mean held-out gain of the shuffled versions, or None if none can be modelled."""
    once = replace(settings, repeats=1)
    gains = [combined_gain(each, [*seed, 2, number], once) for number, each in enumerate(versions)]
    known = [gain for gain in gains if gain is not None]
    return float(np.mean(known)) if known else None
