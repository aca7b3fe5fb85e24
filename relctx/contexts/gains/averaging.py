"""What the `interaction` category gains from averaging alone.

The mean of many dwell times lies near the overall mean, while a single dwell time can lie anywhere.
So a page's mean reveals how often the page was judged. That number may predict relevance even if
dwell time itself does not. Documents that are compared only with those that have as many
votes need no such control.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from relctx.contexts.data.documents import Documents, hash_of
from relctx.contexts.data.items import Folding
from relctx.contexts.data.votes import INTERACTION, Votes
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.gain_tests import ALPHA
from relctx.contexts.protocol.group_gains import combined_gain
from relctx.contexts.protocol.modelling import POOLED_MODEL
from relctx.contexts.protocol.pooling import analyse_pooled
from relctx.contexts.protocol.results import COMBINED
from relctx.evaluation.significance import holm
from relctx.learning.arrays import Flags
from relctx_studies.grouping.groups import Group

AVERAGING_NOTE = "Not significant: the gain does not beat averaging alone"
_SHUFFLES = 10


def shuffled_interactions(
    votes: Votes, group: Group, folding: Folding, seed: Sequence[int]
) -> list[Documents]:
    """Versions of the group that have only the `interaction` features, with their values shuffled
    among the judgements. The list is empty if no control is needed."""
    members = votes.members(group)
    if not _is_averaged(votes, members):
        return []
    rng, versions = np.random.default_rng([*seed, 2]), []
    for _ in range(_SHUFFLES):
        measures = votes.measures.copy()
        measures[members] = rng.permutation(measures[members])
        documents = votes.documents(replace(votes, measures=measures).vote(members), folding)[0]
        versions.append(documents.only(INTERACTION))
    return versions


def averaging_gains(
    controls: list[list[Documents]], seed: Sequence[int], settings: Settings
) -> list[float | None]:
    """Each group's mean held-out gain over its shuffled versions, or None without any."""
    once = replace(settings, repeats=1)
    averaged = [group for group, versions in enumerate(controls) if versions]
    gains: list[list[float]] = [[] for _ in controls]
    for number, versions in enumerate(zip(*(controls[group] for group in averaged), strict=True)):
        for group, gain in zip(averaged, _gains(versions, [*seed, 2, number], once), strict=True):
            if gain is not None:
                gains[group].append(gain)
    return [float(np.mean(of_group)) if of_group else None for of_group in gains]


def _gains(groups: Sequence[Documents], seed: list[int], settings: Settings) -> list[float | None]:
    if settings.model != POOLED_MODEL:
        return [combined_gain(documents, seed, settings) for documents in groups]
    combined = (result.gains[-1].held_out for result in analyse_pooled(groups, seed, settings))
    return [held_out.gain if held_out else None for held_out in combined]


def held_to_control(gains: pd.DataFrame, splits: int) -> pd.DataFrame:
    """Test one group's gains against its `averaging_gain`, where averaging could explain them.

    That is so for `interaction`, and for `combined` unless another category is significant. Such a
    gain keeps the larger of its p-values against zero and against the control. It is not
    significant under the thesis's procedure either, unless it beats the control.
    """
    control = gains["averaging_gain"].astype(float).max()
    if not control > 0:
        return gains
    is_exposed = gains["category"].isin([INTERACTION, COMBINED])
    if gains.loc[~is_exposed, "significant"].any():
        is_exposed = gains["category"] == INTERACTION

    gain, ci_high, p_value = gains[["gain", "ci_high", "p_value"]].astype(float).to_numpy().T
    # The control is a mean over shuffles, each about as uncertain as the gain itself.
    error = (ci_high - gain) / stdtrit(splits - 1, 0.975) * np.sqrt(1 + 1 / _SHUFFLES)
    t = np.maximum(gain - control, 0) / np.maximum(error, np.finfo(float).eps)
    against_control = np.where(is_exposed & (gain > 0), 2 * stdtr(splits - 1, -t), 0)
    p_value = np.maximum(p_value, against_control)
    # With a single category, `combined` is the same test again.
    p_adjusted = holm(p_value) if len(gains) > 2 else p_value
    significant = gains["significant"] & (p_adjusted <= ALPHA)
    thesis_significant = gains["thesis_significant"] & (significant | ~is_exposed)
    lost = is_exposed & ~significant & (gains["significant"] | gains["thesis_significant"])
    note = f"{AVERAGING_NOTE}, which gives {control:+.1f}."
    return gains.assign(
        p_value=p_value,
        p_adjusted=p_adjusted,
        significant=significant,
        thesis_significant=thesis_significant,
        note=gains["note"].mask(lost, note),
    )


def averaging_digest(votes: Votes, group: Group) -> str:
    """A hash of the single judgements that `shuffled_interactions` reads, beyond their means."""
    members = votes.members(group)
    if not _is_averaged(votes, members):
        return ""
    items = np.unique(votes.items[members], return_inverse=True)[1]
    return hash_of(None, items, votes.relevant[members], votes.measures[members])


def _is_averaged(votes: Votes, members: Flags) -> bool:
    if votes.has_strata_of_votes or not votes.measure_names:
        return False
    return len(np.unique(votes.items[members])) < int(members.sum())
