"""The analysis behind `relctx contexts`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import pandas as pd
import scipy  # It loads `stats` on first use.

from relctx.arguments import Texts, as_choices, plain_arguments, require_at_least
from relctx.contexts.data.documents import hash_of
from relctx.contexts.data.folding import AUTO
from relctx.contexts.data.items import Items
from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.gains.averaging import averaging_digest
from relctx.contexts.gains.rows import named_rows
from relctx.contexts.gains.tasks import Task, documents_of, make_tasks, run_task
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.gain_tests import CUTOFFS
from relctx.contexts.protocol.modelling import DEFAULT_MODEL, POOLED_MODEL, choose_model
from relctx.contexts.protocol.start_up import compile_kernels, min_tasks_per_process
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.runner import Runner
from relctx.parallel import Workers
from relctx_files.paths import PathLike
from relctx_studies.grouping.groups import Group


def _as_analysed(context: ContextGroups, settings: Mapping[str, Any]) -> ContextGroups:
    """`--thesis` with folds of the user's choice asks for the thesis's own documents."""
    if settings.get("thesis") and settings["fold_by"] != AUTO:
        return replace(context, votes=context.votes.as_in_thesis())
    return context


def _digest(context: ContextGroups, settings: Mapping[str, Any]) -> str:
    context = _as_analysed(context, settings)
    averaged = [averaging_digest(context.votes, group) for group in context.groups]
    return hash_of([context.digest, averaged])


GAINS = Analysis(
    command="contexts",
    views=("context_gains", "selected_features"),
    digest=_digest,
    method=3,
)


@plain_arguments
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
    fold_by: str = AUTO,
    shuffle_labels: bool = False,
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    where: Texts | None = None,
    derive: Texts | Mapping[str, str] = (),
    relevant: Texts | None = None,
    features: Texts = (),
    thesis: bool = False,
) -> pd.DataFrame:
    """Measure how well each feature category predicts relevance in each group of a context.

    In each group, features are selected and tested by repeated cross-validation. The run is stored
    in the warehouse. An interrupted run resumes when it is started again.

    Parameters
    ----------
    by : str or sequence of str, default ()
        The contexts. "a,b" crosses two, and "age:3" cuts a numeric one into three ranges. The
        undivided study is always analysed too.
    db : str or path, default None
        The warehouse. The default is ``$RELCTX_DB``, or else ``relctx.duckdb``.
    all_contexts : bool, default False
        Also take every context of 2 to 12 values, and each pair of them with at least two groups
        that are large enough to model.
    study : str, default None
        Analyse only this study, and not every study that has the contexts.
    model : str, default "aode"
        The classifier, by any name that `compare_models` takes, or "pooled" for one logistic model
        that the groups of a context share in part.
    folds : int, default 10
        The number of folds of the cross-validation.
    repeats : int, default 10
        How often the cross-validation is repeated.
    inner_repeats : int, default 1
        How often the inner cross-validation, which selects the features, is repeated.
    fold_by : str, default "auto"
        Which documents share a fold. With "auto", those of one host, topic or query do, and those
        of one participant if features of judgements can tell who judged. A unit with too few values
        is held fixed. With "content", only identical pages do. With "host" or the name of a column,
        the pages that share its value do too.
    shuffle_labels : bool, default False
        Shuffle each group's labels first, to see what noise alone gives.
    seed : int, default 1
        The seed of all random draws.
    jobs : int, default None
        The largest number of processes. The default uses every core. Results do not depend on it.
    scheduler : str, default None
        The address of a Dask scheduler, to compute on a cluster.
    where : str or sequence of str, default None
        Keep only the judgements that satisfy these SQL conditions on the view ``judgements``.
    derive : str, sequence of str or mapping, default ()
        New contexts, each as "NAME=SQL" on the same columns.
    relevant : str or sequence, default None
        The grades that count as relevant, as in ">=3", in place of those of the import.
    features : str or sequence of str, default ()
        Use only these features or categories.
    thesis : bool, default False
        With any ``fold_by`` but "auto", follow the thesis's protocol exactly: pool a page's votes
        over its topics, and compare documents whatever their numbers of votes.

    Returns
    -------
    pandas.DataFrame
        A row for each group and category, with the columns of the view ``context_gains``. ``gain``
        is the held-out balanced accuracy, in percentage points above 50. It holds for new values
        of the units in ``generalises_over``, and only for the study's own values of those in
        ``held_fixed``. ``thesis_gain`` is optimistic. Where a gain is missing, ``note`` says why.

    References
    ----------
    Masegosa, PhD thesis, University of Granada, 2009, section 8.3.

    Nadeau and Bengio, "Inference for the generalization error", Machine Learning 52, 2003.

    Examples
    --------
    In this synthetic study, a page is relevant if it was read for long.

    >>> import pandas as pd
    >>> import relctx
    >>> study = pd.DataFrame({"page": range(40), "dwell": [5, 60] * 20, "relevant": [0, 1] * 20})
    >>> study.to_csv("study.csv", index=False)
    >>> _ = relctx.import_judgements("study.csv", features="dwell")
    >>> gains = relctx.context_gains(repeats=1, jobs=1)
    >>> gains[["group", "category", "gain", "features"]]
      group     category  gain features
    0   all  interaction  50.0    dwell
    1   all     combined  50.0    dwell
    """
    require_at_least(2, folds=folds)
    require_at_least(1, repeats=repeats, inner_repeats=inner_repeats)
    workers = Workers(jobs, scheduler)
    settings = Settings(folds, repeats, inner_repeats, fold_by, choose_model(model))
    stored = settings.as_stored() | {"cutoffs": CUTOFFS, "shuffle_labels": bool(shuffle_labels)}
    stored["thesis"] = bool(thesis)
    choices = as_choices(where, derive, relevant, features)
    runner = Runner(GAINS, stored, by, all_contexts, study, db, seed, workers, choices)

    groups: list[Group] = []
    descriptions: list[dict[str, str | None]] = []
    items: list[pd.DataFrame] = []
    tasks: list[Task] = []
    for context in (_as_analysed(each, stored) for each in runner.contexts):
        if context.votes.measure_names:  # They can tell who judged, so that must not be in doubt.
            _ = context.design
        parts = documents_of(context, settings)
        tasks += make_tasks(context, parts, seed, settings, shuffle_labels)
        groups += context.groups
        descriptions += (part.folding.described(fold_by) for part in parts)
        items += (_named_items(context, part.items) for part in parts)
    if settings.model != POOLED_MODEL and any(group.is_large_enough for group in groups):
        compile_kernels()
    min_tasks = min_tasks_per_process(sum(map(len, items)) / len(items), settings)
    described = [(task.description(), task) for task in tasks]
    results = chain.from_iterable(runner.compute(run_task, described, "Modelling", min_tasks))

    frames = defaultdict(list)
    for group, result, names, units in zip(groups, results, items, descriptions, strict=True):
        for table, columns in result.items():
            label = group.label | units if table == "gains" else group.label
            frames[table].append(named_rows(columns, label, names))
    tables = {table: pd.concat(rows, ignore_index=True) for table, rows in frames.items()}
    gains = runner.frame("context_gains", tables["gains"].assign(shuffled_labels=shuffle_labels))
    for _, p_values in gains.dropna(subset="p_value").groupby("study")["p_value"]:
        gains.loc[p_values.index, "q_value"] = scipy.stats.false_discovery_control(p_values)
    runner.finish(tables | {"gains": gains})
    return gains


def _named_items(context: ContextGroups, items: Items) -> pd.DataFrame:
    """The page and the topic of each item."""
    topics = context.splitter.topic_names[items.topics]
    return context.votes.corpus.pages.iloc[items.pages].assign(topic=topics)
