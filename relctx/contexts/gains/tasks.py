"""The units of work of `relctx contexts`: one group each, or one context for the pooled model."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.loading import ContextGroups, context_seed, group_seed
from relctx.contexts.data.votes import GroupDocuments
from relctx.contexts.gains.averaging import averaging_gains, shuffled_interactions
from relctx.contexts.gains.rows import group_tables
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.group_gains import analyse
from relctx.contexts.protocol.modelling import POOLED_MODEL
from relctx.contexts.protocol.pooling import analyse_pooled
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
        digests = [[each.digest() for each in groups] for groups in (self.groups, *self.controls)]
        return [digests, self.seed, asdict(self.settings)]


def documents_of(context: ContextGroups, settings: Settings) -> list[GroupDocuments]:
    """Each group's documents. The groups of the pooled model share their folds."""
    if settings.model == POOLED_MODEL and context.groups:
        return context.votes.of_groups(context.groups)
    return list(map(context.votes.of_group, context.groups))


def make_tasks(
    context: ContextGroups,
    groups: list[GroupDocuments],
    seed: int,
    settings: Settings,
    shuffle_labels: bool,
) -> list[Task]:
    """The tasks that together model the documents of a context's groups, in their order."""
    tasks = []
    for group, (documents, _, folding) in zip(context.groups, groups, strict=True):
        own_seed = group_seed(seed, group)
        if shuffle_labels:
            labels = np.random.default_rng([*own_seed, 1]).permutation(documents.labels)
            tasks.append(Task([replace(documents, labels=labels)], [[]], own_seed, settings))
        else:
            controls = shuffled_interactions(context.votes, group, folding, own_seed)
            tasks.append(Task([documents], [controls], own_seed, settings))
    if settings.model != POOLED_MODEL or not tasks:
        return tasks

    shared_controls = [
        [replace(version, clusters=task.groups[0].clusters) for version in task.controls[0]]
        for task in tasks
    ]
    together = [task.groups[0] for task in tasks]
    return [Task(together, shared_controls, context_seed(seed, context.context), settings)]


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
