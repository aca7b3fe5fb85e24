"""The analysis behind `relctx impact`: a permutation test of each context."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain, islice, product
from typing import Any

import numpy as np
import pandas as pd

from relctx.arguments import Texts, as_choices, plain_arguments, require_at_least
from relctx.contexts.data.assumptions import participants_note
from relctx.contexts.data.documents import hash_of
from relctx.contexts.data.folding import AUTO
from relctx.contexts.data.items import Folding
from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.impact.shuffling import (
    assignment_digest,
    few_splits,
    make_block_shuffler,
    make_shuffler,
)
from relctx.contexts.impact.statistic import Draw, Statistic
from relctx.contexts.protocol.folds import Settings, make_folds
from relctx.contexts.protocol.gain_tests import ALPHA
from relctx.contexts.protocol.start_up import compile_kernels, min_tasks_per_process
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.runner import Runner
from relctx.evaluation.significance import holm
from relctx.learning.arrays import Integers
from relctx.parallel import Workers
from relctx_files.paths import PathLike
from relctx_studies.grouping.design import TOPIC
from relctx_studies.grouping.groups import Group

_DRAWS_PER_TASK = 4
_SCREENING_SEED = [0]
"""The seed of the folds that tell whether a group can be modelled. It is fixed, so that every
seed tests the same groups."""
_FEW_SPLITS = 40
_FEW_MOVABLE = 0.5
_GROUPS_NAMED = 5


def _digest(context: ContextGroups) -> str:
    """A shuffle makes the groups vote again, so the pages on which they tie count too."""
    return hash_of([context.digest, context.votes.digest(), assignment_digest(context)])


IMPACT = Analysis(
    command="impact",
    views=("context_impact", "impact_shuffles"),
    digest=lambda context, settings: _digest(context),
    method=3,
    is_ordered=True,
    includes_whole_study=False,
)


@plain_arguments
def context_impact(
    by: str | Sequence[str] = (),
    *,
    db: PathLike | None = None,
    all_contexts: bool = False,
    study: str | None = None,
    permutations: int = 199,
    repeats: int | None = None,
    fold_by: str = AUTO,
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    where: Texts | None = None,
    derive: Texts | Mapping[str, str] = (),
    relevant: Texts | None = None,
    features: Texts = (),
) -> pd.DataFrame:
    """Test whether a context's groups model relevance better than random groups do.

    The context's values are shuffled among the units to which the study assigned them, such as
    participants or sessions, and the groups are modelled again. Where the study has enough topics,
    queries or hosts, the context must also beat shuffles that keep those whole. The run is stored
    in the warehouse. An interrupted run resumes when it is started again.

    This does not test whether the groups judge different shares of their pages relevant.
    `context_effects` tests those rates.

    Parameters
    ----------
    by : str or sequence of str, default ()
        The contexts to test. "a,b" asks what b adds once a is known.
    db : str or path, default None
        The warehouse. The default is ``$RELCTX_DB``, or else ``relctx.duckdb``.
    all_contexts : bool, default False
        Also take every context of 2 to 12 values, and each pair of them with at least two groups
        that are large enough to model.
    study : str, default None
        Analyse only this study, and not every study that has the contexts.
    permutations : int, default 199
        The number of shuffles of each context. For k contexts it is raised to 20k - 1, with fewer
        than which none could be significant.
    repeats : int, default None
        How often the study's own groups are cross-validated. The default is as often as there are
        shuffles. More repeats make the result depend less on the seed.
    fold_by : str, default "auto"
        Which documents share a fold, as for `context_gains`. With "auto", the study's hosts, topics
        and queries decide.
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

    Returns
    -------
    pandas.DataFrame
        A row for each study and context, with the columns of the view ``context_impact``. ``gain``
        is the median of the groups' held-out gain over the repeats, and ``gain_sd`` its standard
        deviation from one repeat to the next. ``shuffled_gain`` is the mean gain of the shuffles.
        ``p_adjusted`` has Holm's correction over the study's contexts in the run.
        ``generalises_over`` and ``held_fixed`` name the units, as for `context_gains`. ``note``
        says why a context was not tested, why its test is weak, or what it had to assume.

    Examples
    --------
    In this synthetic study, experts accept the pages that they read for long, and novices the rest.

    >>> import pandas as pd
    >>> import relctx
    >>> study = pd.DataFrame({"page": range(80), "dwell": [5, 60] * 40})
    >>> study["experience"] = ["expert"] * 40 + ["novice"] * 40
    >>> study["relevant"] = [0, 1] * 20 + [1, 0] * 20
    >>> study.to_csv("study.csv", index=False)
    >>> _ = relctx.import_judgements("study.csv", features="dwell")
    >>> impact = relctx.context_impact("experience", permutations=19, jobs=1)
    >>> impact[["context", "gain", "p_value", "significant"]]
          context  gain  p_value  significant
    0  experience  50.0     0.05         True
    """
    repeats = permutations if repeats is None else repeats
    require_at_least(1, permutations=permutations, repeats=repeats)
    settings = Settings(repeats=1, fold_by=fold_by)  # Each draw is one cross-validation.
    stored = settings.as_stored() | {"permutations": permutations, "repeats": repeats}
    workers, choices = Workers(jobs, scheduler), as_choices(where, derive, relevant, features)
    runner = Runner(IMPACT, stored, by, all_contexts, study, db, seed, workers, choices)

    compile_kernels()
    of_study = _batches([Draw(is_shuffle=False, number=number) for number in range(repeats)])
    prepared = [_prepare(context, seed, settings) for context in runner.contexts]
    tests = Counter(row["study"] for row, statistics in prepared if statistics)
    permutations = runner.raised("permutations", least_shuffles(max(tests.values(), default=0)))
    of_shuffles = _batches([Draw(is_shuffle=True, number=number) for number in range(permutations)])
    tasks: list[tuple[object, tuple[Statistic, list[Draw]]]] = []
    tested_by_study = defaultdict(list)
    for context, (row, statistics) in zip(runner.contexts, prepared, strict=True):
        if statistics:
            tested_by_study[row["study"]].append(row)
            description = [_digest(context), seed, asdict(settings)]
            work = [(statistics[0], batch) for batch in of_study]
            work += product(statistics, of_shuffles)
            tasks += (([*description, task[0].shuffler.unit, task[1]], task) for task in work)
    rows = [row for row, _ in prepared]
    size = max(row["documents"] for row in rows)
    min_tasks = min_tasks_per_process(size * _DRAWS_PER_TASK, settings)
    gains = chain.from_iterable(runner.compute(_statistics, tasks, "Shuffling", min_tasks))

    for row, statistics in prepared:
        if statistics:
            repeated = list(islice(gains, repeats))
            outcomes = [
                _outcome(repeated, list(islice(gains, permutations))) | {"unit": each.shuffler.unit}
                for each in statistics
            ]
            row.update(max(outcomes, key=lambda outcome: outcome["p_value"]))
    for tested in tested_by_study.values():
        adjusted = np.round(holm([row["p_value"] for row in tested]), 12)
        for row, p in zip(tested, adjusted, strict=True):
            row.update(p_adjusted=p, significant=p <= ALPHA and row["gain"] > 0)
    impact = runner.frame("context_impact", pd.DataFrame(rows))
    runner.finish({"impacts": impact.assign(shuffles=[row["shuffles"] for row in rows])})
    return impact


def _batches(draws: list[Draw]) -> list[list[Draw]]:
    starts = range(0, len(draws), _DRAWS_PER_TASK)
    return [draws[start : start + _DRAWS_PER_TASK] for start in starts]


def _prepare(
    context: ContextGroups, seed: int, settings: Settings
) -> tuple[dict[str, Any], list[Statistic]]:
    """A context's row as it is without a test, and a statistic for each kind of shuffle."""
    design, context = context.design, _without_tested_topics(context)
    votes = context.votes
    voted = [votes.vote(votes.members(group)) for group in context.groups]
    folding = votes.folding(context.context, voted) if voted else Folding()
    kept, too_small, size = [], [], 0
    for group, items in zip(context.groups, voted, strict=True):
        documents = votes.documents(items, folding)[0]
        if make_folds(documents, _SCREENING_SEED, settings):
            kept.append(group)
            size += len(documents.labels)
        else:
            too_small.append(group.label["group"])
    row: dict[str, Any] = context.label | {"groups": len(kept), "documents": size}
    row.update(significant=False, permutations=0, shuffles=[])
    if len(kept) < 2:
        row["note"] = "Fewer than two groups can be modelled; `relctx contexts` says why."
        return row, []

    shuffler = make_shuffler(context, kept)
    few = few_splits(shuffler, _FEW_SPLITS)
    if few == 1:
        *held, last = context.context
        cause = f"every shuffle of {shuffler.unit}s gives the same groups"
        if held and not shuffler.assignment.movable_share:
            cause = f"{last} does not vary within {', '.join(held)}"
        return row | {"note": f"Nothing to shuffle: {cause}."}, []
    notes = []
    if too_small:
        notes.append(_left_out_note(too_small))
    if few:
        notes.append(f"Only {few} different shuffles exist, so a real effect can be missed.")
    if (share := shuffler.assignment.movable_share) < _FEW_MOVABLE:
        notes.append(
            f"Only {share:.0%} of the {shuffler.unit}s can get another value in a shuffle, so a "
            "real effect can be missed. Is a value mistyped?"
        )
    if assumed := participants_note(context.splitter.study):
        notes.append(assumed)
    shufflers, units = [shuffler], folding
    if (blocks := make_block_shuffler(context, kept)) and not few_splits(blocks, _FEW_SPLITS):
        shufflers.append(blocks)
        units = folding.generalising_over(blocks.unit)
    if TOPIC in units.fixed and _has_topics_apart(context, design.units[TOPIC], kept):
        notes.append("No topic is in two groups, so the context cannot be told from these topics.")
    row.update(units.described(settings.fold_by), note=" ".join(notes) or None)
    return row, [Statistic(votes, folding, each, seed, settings) for each in shufflers]


def _without_tested_topics(context: ContextGroups) -> ContextGroups:
    """If each group is one topic, a shuffle gives a judgement another topic. Its item is then its
    page in its new group."""
    votes = context.votes
    if all(len(np.unique(votes.topics[votes.members(group)])) <= 1 for group in context.groups):
        return replace(context, votes=replace(votes, topics=np.full_like(votes.topics, -1)))
    return context


def _has_topics_apart(context: ContextGroups, numbers: Integers, groups: list[Group]) -> bool:
    splitter = context.splitter
    topics = pd.Series(numbers, splitter.columns.index)
    *_, tested = context.context
    rows = groups[0].rows.append([group.rows for group in groups[1:]])
    return bool(splitter.values(tested)[rows].groupby(topics[rows]).nunique().max() == 1)


def _left_out_note(groups: list[str]) -> str:
    if len(groups) == 1:
        return f"1 group is too small to model and was left out: {groups[0]}."
    names = "; ".join(groups[:_GROUPS_NAMED])
    if len(groups) > _GROUPS_NAMED:
        names += "; and others"
    return f"{len(groups)} groups are too small to model and were left out: {names}."


def _statistics(task: tuple[Statistic, list[Draw]]) -> list[float | None]:
    statistic, draws = task
    return list(map(statistic.of, draws))


def _outcome(repeats: list[float], shuffles: list[float | None]) -> dict[str, Any]:
    """Compare the median of the study's own repeats with the shuffles.

    Each repeat alone would give an exact test, and the median is significant only if at least half
    of the repeats are. The mean has no such bound on its false alarms: if most cross-validations
    give the same gain, a single lucky repeat lifts the mean above nearly all the shuffles.

    A shuffle of None gave the study's own groups, and so does exactly as well.
    """
    gain = round(float(np.median(repeats)), 9)
    shuffled = np.array([gain if each is None else each for each in shuffles])
    return {
        "gain": gain,
        "gain_sd": np.std(repeats, ddof=1) if len(repeats) > 1 else None,
        "shuffled_gain": shuffled.mean(),
        "p_value": (1 + (shuffled >= gain).sum()) / (1 + len(shuffled)),
        "shuffles": shuffled.tolist(),
        "permutations": len(shuffled),
    }


def least_shuffles(tests: int) -> int:
    """The fewest shuffles with which a context can be significant, among so many `tests`."""
    return round(tests / ALPHA) - 1
