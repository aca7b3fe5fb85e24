"""`context_gains`: from the warehouse, through the protocol, and back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from relctx.arguments import require_at_least, require_seed
from relctx.contexts.data.documents import Documents
from relctx.contexts.data.loading import group_seed, load_divisions
from relctx.contexts.gains.averaging import averaging_gain, shuffled_interactions
from relctx.contexts.gains.rows import gains_frame, group_tables
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.gain_tests import CUTOFFS
from relctx.contexts.protocol.group_gains import analyse, compile_kernels, min_tasks_per_process
from relctx.contexts.protocol.modelling import DEFAULT_MODEL, choose_model
from relctx.contexts.runs.recording import describe, record
from relctx.parallel import Workers
from relctx.parallel.checkpoints import Checkpoints
from relctx_files.paths import PathLike
from relctx_warehouse.connection import locate, reading
from relctx_warehouse.runs import Columns


@dataclass(frozen=True)
class _Task:
    documents: Documents
    shuffled_interactions: list[Documents]
    seed: list[int]
    settings: Settings

    def description(self) -> object:
        digests = [each.digest() for each in (self.documents, *self.shuffled_interactions)]
        return [digests, self.seed, asdict(self.settings)]


def context_gains(
    by: str | Sequence[str] = (),
    *,
    db: PathLike | None = None,
    all_contexts: bool = False,
    study: str | None = None,
    model: str = DEFAULT_MODEL,
    folds: int = 10,
    repeats: int = 10,
    inner_repeats: int = 1,
    fold_by: str = "content",
    shuffle_labels: bool = False,
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """How well each feature category predicts relevance in each group of the contexts `by`.

    "a,b" crosses two contexts. `fold_by="host"` keeps each site in one fold. `shuffle_labels`
    shows what noise alone gives. Returns a row for each group and category, and stores the run.
    """
    require_at_least(2, folds=folds)
    require_at_least(1, repeats=repeats, inner_repeats=inner_repeats)
    workers = Workers(jobs, scheduler)
    require_seed(seed)
    name = model if model == DEFAULT_MODEL else choose_model(model)
    settings = Settings(folds, repeats, inner_repeats, fold_by, name)

    path = locate(db)
    with reading(path) as connection:
        divisions = load_divisions(connection, by, all_contexts, study, fold_by)

    tasks, labels, pages = [], [], []
    for division in divisions:
        for group in division.groups:
            documents, positions = division.votes.of_group(group)
            own_seed = group_seed(seed, group)
            if shuffle_labels:
                shuffled = np.random.default_rng([*own_seed, 1]).permutation(documents.labels)
                documents = replace(documents, labels=shuffled)
            controls = (
                [] if shuffle_labels else shuffled_interactions(division.votes, group, own_seed)
            )
            task = _Task(documents, controls, own_seed, settings)
            tasks.append((task.description(), task))
            labels.append(group.label)
            pages.append(division.votes.corpus.pages.iloc[positions])
    if any(group.is_large_enough for division in divisions for group in division.groups):
        compile_kernels()
    checkpoints = Checkpoints(path)
    worth = min_tasks_per_process(sum(map(len, pages)) / len(pages), settings)
    results = checkpoints.run(
        _analyse, tasks, workers=workers, label="Modelling", min_tasks_per_process=worth
    )

    tables = _stack(results, labels, pages)
    gains = gains_frame(tables["gains"]).assign(shuffled_labels=bool(shuffle_labels))
    tested = gains["p_value"].notna()
    if tested.any():
        gains.loc[tested, "q_value"] = false_discovery_control(gains["p_value"][tested])
    tables["gains"] = gains.to_dict("list")
    described = describe(by, all_contexts, study, settings)
    described |= {"cutoffs": CUTOFFS, "shuffle_labels": bool(shuffle_labels)}
    record(path, "contexts", seed, described, divisions, tables)
    checkpoints.clear()
    return gains


def _analyse(task: _Task) -> dict[str, Columns]:
    result = analyse(task.documents, task.seed, task.settings)
    floor = averaging_gain(task.shuffled_interactions, task.seed, task.settings)
    return group_tables(task.documents, result, floor if result.splits else None)


def _stack(
    results: list[dict[str, Columns]], labels: list[dict[str, str]], pages: list[pd.DataFrame]
) -> dict[str, Columns]:
    """Each table for all the groups, with their names and those of their pages."""
    tables: dict[str, Columns] = defaultdict(lambda: defaultdict(list))
    for result, label, own_pages in zip(results, labels, pages, strict=True):
        for name, columns in result.items():
            columns = dict(columns)
            if "document" in columns:
                named = own_pages.iloc[columns.pop("document")]
                columns["page"] = list(named["name"])
                columns["page_id"] = [None if pd.isna(i) else int(i) for i in named["page_id"]]
            length = len(columns["category"])
            for column, values in (
                {key: [v] * length for key, v in label.items()} | columns
            ).items():
                tables[name][column] += values
    return {name: dict(columns) for name, columns in tables.items()}
