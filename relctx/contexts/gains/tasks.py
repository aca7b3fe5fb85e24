"""The units of work of `relctx contexts`: one group each, or one context for the pooled model."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.loading import ContextGroups, context_seed, group_seed
from relctx.contexts.gains.averaging import averaging_gains, shuffled_interactions
from relctx.contexts.gains.rows import group_tables
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.group_gains import analyse
from relctx.contexts.protocol.modelling import POOLED_MODEL
from relctx.contexts.protocol.pooling import analyse_pooled, with_shared_clusters
from relctx_warehouse.runs import Columns


@dataclass(frozen=True)
class Task:
    """The modelling of some groups."""

    groups: list[Documents]
    controls: list[list[Documents]]
    """For each group, its versions with shuffled `interaction` features."""
    seed: list[int]
    settings: Settings

    def description(self) -> object:
        """All that decides the result. It names the task's checkpoint."""
        digests = [[each.digest() for each in own] for own in (self.groups, *self.controls)]
        return [digests, self.seed, asdict(self.settings)]


def make_tasks(
    context: ContextGroups, seed: int, settings: Settings, shuffle_labels: bool
) -> list[Task]:
    """The tasks that together model a context's groups, in their order."""
    votes, tasks = context.votes, []
    voted = [votes.of_group(group) for group in context.groups]
    for group, (documents, _) in zip(context.groups, voted, strict=True):
        own_seed = group_seed(seed, group)
        if shuffle_labels:
            labels = np.random.default_rng([*own_seed, 1]).permutation(documents.labels)
            tasks.append(Task([replace(documents, labels=labels)], [[]], own_seed, settings))
        else:
            controls = shuffled_interactions(votes, group, own_seed)
            tasks.append(Task([documents], [controls], own_seed, settings))
    if settings.model != POOLED_MODEL or not tasks:
        return tasks

    placed = [(task.groups[0], pages) for task, (_, pages) in zip(tasks, voted, strict=True)]
    groups = with_shared_clusters(votes.corpus, placed)
    shared_controls = [
        [replace(version, clusters=documents.clusters) for version in task.controls[0]]
        for task, documents in zip(tasks, groups, strict=True)
    ]
    return [Task(groups, shared_controls, context_seed(seed, context.context), settings)]


def run_task(task: Task) -> list[dict[str, Columns]]:
    """Each group's part of the stored tables."""
    settings = task.settings.fitted_to(task.groups)
    if settings.model == POOLED_MODEL:
        results = analyse_pooled(task.groups, task.seed, settings)
    else:
        results = [analyse(task.groups[0], task.seed, settings)]
    from_averaging = averaging_gains(task.controls, task.seed, settings)
    return [
        group_tables(documents, result, gain if result.splits else None)
        for documents, result, gain in zip(task.groups, results, from_averaging, strict=True)
    ]
