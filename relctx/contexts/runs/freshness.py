"""Finding the stored results that today's methods would give again, and the main ones of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.data.chosen_features import usable_features
from relctx.contexts.data.folding import CONTENT
from relctx.contexts.data.loading import ContextGroups, load_votes
from relctx.contexts.data.votes import Votes
from relctx.contexts.runs.analysis import Analysis, method_of
from relctx.contexts.runs.commands import repeating_command
from relctx.contexts.runs.outdated import OTHER_DATA, OTHER_METHOD, Outdated
from relctx.contexts.runs.variants import Variant, outcome_of, variant_of
from relctx_files.errors import InputError
from relctx_studies.choosing.choices import Choices
from relctx_studies.choosing.studies import Exclusions, apply_choices, context_names
from relctx_studies.grouping.groups import UNDIVIDED, Splitter
from relctx_studies.grouping.requested_groups import choose_studies
from relctx_warehouse.judgements import load_study, study_names
from relctx_warehouse.runs import load_inputs, load_results, load_runs, result_contexts
from relctx_warehouse.state import require_linked

_KEY = ["run_id", "study", "context"]


@dataclass(frozen=True)
class Result:
    """One run's result for one context of one study."""

    command: str
    run_id: int
    study: str
    context: str
    settings: dict[str, Any]
    groups: ContextGroups
    """The data, as the run's choices leave it. An interaction has that of its crossed context."""
    exclusions: Exclusions | None
    """What the run's `--where` left out of the study."""

    @property
    def variant(self) -> Variant:
        return variant_of(self.settings, self.context)

    @property
    def outcome(self) -> str:
        return outcome_of(self.settings)

    @property
    def kept_judgements(self) -> str | None:
        """As in "4,809 of 8,478 judgements", or None if no condition left any out."""
        if not (self.exclusions and self.exclusions.judgements):
            return None
        imported = self.exclusions.imported
        return f"{imported - self.exclusions.judgements:,} of {imported:,} judgements"


@dataclass(frozen=True)
class Check:
    """A result that differs from the main one in its choices, such as `--relevant '>=3'`."""

    result: Result
    main: Result


@dataclass(frozen=True)
class CurrentResults:
    """The stored results whose data and method are today's.

    A question is an analysis of one outcome in one context of one study. Its main result has the
    choices of its first run, and results with other choices are checks. A later run replaces an
    earlier one that made the same choices.
    """

    main: list[Result]
    """In the order in which their questions were first asked."""
    checks: list[Check]
    rows: dict[str, pd.DataFrame]
    """The rows of the main results, by the name of their view."""
    noise_rows: dict[str, pd.DataFrame]
    """The same for the latest runs with shuffled labels, which are kept apart."""
    whole_runs: dict[str, pd.DataFrame]
    """All rows of the runs that are used, also those of other studies and outdated contexts."""
    runs: pd.DataFrame
    """The runs that are used, as rows of the view `runs`."""
    replaced_runs: pd.DataFrame
    """Likewise the runs of which later ones have replaced every result."""
    outdated: list[Outdated]


class _Question(NamedTuple):
    is_noise: bool
    command: str
    study: str
    outcome: str
    is_interaction: bool
    columns: tuple[str, ...]


@dataclass(frozen=True)
class _Try:
    """One stored result, which may be outdated."""

    run: Any
    """The row of the view `runs`, with the `study`, `context` and `digest` of what was read."""
    context: str
    question: _Question
    variant: Variant
    has_current_method: bool
    result: Result | None
    """None if it is outdated."""


def current_results(
    connection: DuckDBPyConnection,
    analyses: Sequence[Analysis],
    study: str | None,
    run_ids: Collection[int],
) -> CurrentResults:
    """Look among the runs `run_ids`, or among all runs if that is empty."""
    require_linked(connection)
    runs = load_runs(connection)
    if unknown := set(run_ids).difference(runs["run_id"]):
        raise InputError(
            f"There is no run {min(unknown)}.\n"
            'List them with: relctx sql "select run_id, command, settings from runs"'
        )
    by_command = {analysis.command: analysis for analysis in analyses}
    inputs = load_inputs(connection).merge(runs[runs["command"].isin(by_command)], on="run_id")
    if study is not None:
        inputs = inputs[inputs["study"].isin(choose_studies(connection, study))]
    if run_ids:
        inputs = inputs[inputs["run_id"].isin(run_ids)]

    tries = list(_tries(connection, by_command, inputs))
    main, noise = [], []
    checks: list[Check] = []
    for question, (first, *others) in _ranked_results(tries).items():
        if question.is_noise:
            noise.append(max([first, *others], key=lambda result: result.run_id))
        else:
            main.append(first)
            checks += (Check(result, first) for result in others)
    used = {result.run_id for result in [*main, *noise, *(check.result for check in checks)]}
    outdated = list(_outdated(tries, used))
    replaced = set(inputs["run_id"]) - used - {run.run_id for run in outdated}
    whole_runs = {
        view: load_results(connection, view, sorted(used))
        for analysis in analyses
        for view in analysis.views
    }
    return CurrentResults(
        main=main,
        checks=checks,
        rows=rows_of(main, whole_runs),
        noise_rows=rows_of(noise, whole_runs),
        whole_runs=whole_runs,
        runs=runs[runs["run_id"].isin(used)],
        replaced_runs=runs[runs["run_id"].isin(replaced)],
        outdated=outdated,
    )


def unranked_results(
    connection: DuckDBPyConnection, analyses: Sequence[Analysis], run_ids: Collection[int]
) -> Iterator[Result]:
    """Every result of some runs, in the order of those. All must be current."""
    runs = load_runs(connection)
    inputs = load_inputs(connection).merge(runs[runs["run_id"].isin(run_ids)], on="run_id")
    for tried in _tries(connection, {each.command: each for each in analyses}, inputs):
        if tried.result is None:
            raise InputError(f"Run {tried.run.run_id} is outdated.\nRun the study again.")
        yield tried.result


def rows_of(
    results: Iterable[Result], views: Mapping[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """The rows of each view that belong to some results, in the order of those."""
    keys = pd.DataFrame([(each.run_id, each.study, each.context) for each in results], columns=_KEY)
    return {
        view: keys.merge(rows, on=_KEY) if len(keys) and len(rows) else rows[:0]
        for view, rows in views.items()
    }


def _tries(
    connection: DuckDBPyConnection, analyses: Mapping[str, Analysis], inputs: pd.DataFrame
) -> Iterator[_Try]:
    """The stored results of some rows of `load_inputs`, in their order."""
    stored: dict[tuple[int, str, tuple[str, ...]], list[str]] = defaultdict(list)
    for analysis in analyses.values():
        for run_id, study, context in result_contexts(connection, analysis.views[0]):
            stored[run_id, study, _columns(analysis, context)].append(context)

    data = _CurrentData(connection)
    for run in inputs.itertuples():
        analysis, settings = analyses[run.command], run.settings
        columns = _columns(analysis, run.context)
        has_current_method = method_of(settings) == analysis.method
        unchanged = data.if_unchanged(analysis, run) if has_current_method else None
        for context in stored[run.run_id, run.study, columns]:
            is_noise, outcome = bool(settings.get("shuffle_labels")), outcome_of(settings)
            question = _Question(is_noise, run.command, run.study, outcome, "*" in context, columns)
            result = None
            if unchanged:
                result = Result(run.command, run.run_id, run.study, context, settings, *unchanged)
            variant = variant_of(settings, context)
            yield _Try(run, context, question, variant, has_current_method, result)


def _columns(analysis: Analysis, context: str) -> tuple[str, ...]:
    """The names that a context crosses, sorted unless their order matters to the analysis."""
    names = context.replace("*", ",").split(",")
    return tuple(names if analysis.is_ordered else sorted(names))


def _ranked_results(tries: Iterable[_Try]) -> dict[_Question, list[Result]]:
    """Each question's latest current result of each variant, the variant first tried first.

    A run whose data has changed keeps its variant's rank for the run that repeats it. A run of
    another method has no rank.
    """
    latest: dict[_Question, dict[Variant, Result | None]] = defaultdict(dict)
    for tried in tries:
        if tried.has_current_method:
            variants = latest[tried.question]
            variants[tried.variant] = tried.result or variants.get(tried.variant)
    ranked = {question: list(filter(None, found.values())) for question, found in latest.items()}
    return {question: results for question, results in ranked.items() if results}


def _outdated(tries: Sequence[_Try], used_runs: Collection[int]) -> Iterator[Outdated]:
    """The latest run of each variant that has no current result, in the order of first tries."""
    current = {(tried.question, tried.variant) for tried in tries if tried.result}
    latest = {(tried.question, tried.variant): tried for tried in tries}
    by_run: dict[int, list[_Try]] = defaultdict(list)
    for key, tried in latest.items():
        if key not in current:
            by_run[tried.run.run_id].append(tried)
    for run_id, left_out in by_run.items():
        contexts = defaultdict(list)
        for tried in left_out:
            contexts[tried.run.study].append(tried.context)
        run = left_out[0].run
        cause = OTHER_DATA if left_out[0].has_current_method else OTHER_METHOD
        command = repeating_command(run.command, run.settings, run.seed)
        yield Outdated(run_id, run.command, dict(contexts), cause, command, run_id in used_runs)


class _CurrentData:
    """The warehouse's data as an analysis would read it today. Each part is loaded once."""

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection
        self._names = study_names(connection)
        self._imported = cache(partial(load_study, connection))
        self._groups = cache(self._load_groups)
        self._study = cache(self._load_study)

    def if_unchanged(
        self, analysis: Analysis, run: Any
    ) -> tuple[ContextGroups, Exclusions | None] | None:
        """The data that a row of `load_inputs` describes, if it still has that row's digest."""
        if run.study not in self._names:
            return None
        source = run.study, Choices.from_stored(run.settings), run.settings.get("fold_by", CONTENT)
        try:
            groups = self._groups(run.context, *source)
            if groups is None or analysis.digest(groups, run.settings) != run.digest:
                return None
        except InputError:  # The analysis would refuse the data, and say why when it is repeated.
            return None
        return groups, self._study(*source)[2]

    def _load_groups(
        self, context: str, study: str, choices: Choices, fold_by: str
    ) -> ContextGroups | None:
        names = () if context == UNDIVIDED else tuple(context.split(","))
        splitter, votes, _ = self._study(study, choices, fold_by)
        if not all(name.partition(":")[0] in splitter.columns for name in names):
            return None
        return ContextGroups(splitter, votes, names, list(splitter.split(names)))

    def _load_study(
        self, name: str, choices: Choices, fold_by: str
    ) -> tuple[Splitter, Votes, Exclusions | None]:
        imported = self._imported(name)
        study, exclusions = apply_choices(imported, choices, context_names(self._connection))
        if study.judged.empty:
            raise InputError(f"Study {name} has no judgement left.")
        splitter = Splitter(study)
        votes = load_votes(self._connection, splitter, fold_by)
        return splitter, usable_features(votes, choices.features), exclusions
