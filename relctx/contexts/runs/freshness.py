"""Finding the stored results that still describe the stored data."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.data.folding import CONTENT
from relctx.contexts.data.loading import ContextGroups, load_votes
from relctx.contexts.data.votes import Votes
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.first_release import has_same_features
from relctx.contexts.runs.variants import Variant, variant_of
from relctx_files.errors import InputError
from relctx_studies.choosing.choices import Choices
from relctx_studies.choosing.studies import Exclusions, apply_choices, context_names
from relctx_studies.grouping.groups import UNDIVIDED, Splitter
from relctx_studies.grouping.requested_groups import choose_studies
from relctx_warehouse.judgements import load_study, study_names
from relctx_warehouse.runs import DIGEST_VERSION, load_inputs, load_results, load_runs
from relctx_warehouse.state import require_linked

_KEY = ["run_id", "study", "context"]

_Question = tuple[bool, str, str, str | frozenset[str]]
"""Whether the labels were shuffled, the command, the study and the context."""


@dataclass(frozen=True)
class Result:
    """One run's result for one context of one study."""

    command: str
    run_id: int
    study: str
    context: str
    settings: dict[str, Any]
    groups: ContextGroups
    """The data, as the run's choices leave it."""
    exclusions: Exclusions | None
    """What the run's `--where` left out of the study."""

    @property
    def variant(self) -> Variant:
        return variant_of(self.settings)


@dataclass(frozen=True)
class Check:
    """A result that differs from the main one in its options, such as `--fold-by host`."""

    result: Result
    main: Result
    rows: dict[str, pd.DataFrame]
    """Its rows, by the name of their view."""

    @property
    def description(self) -> str:
        """The options in which it differs, as in "with --fold-by host"."""
        added = [option for option in self.result.variant if option not in self.main.variant]
        named = {option.split()[0] for option in self.result.variant}
        dropped = [option for option in self.main.variant if option.split()[0] not in named]
        parts = {"with": added, "without": dropped}
        return ", and ".join(f"{word} {' '.join(own)}" for word, own in parts.items() if own)


@dataclass(frozen=True)
class CurrentResults:
    """Each analysis's results for each context, among those whose data is unchanged.

    A later run replaces an earlier one of the same variant. The variant with the fewest options
    is the main result, or the first that was run of several such. The others are checks.
    """

    main: list[Result]
    checks: list[Check]
    rows: dict[str, pd.DataFrame]
    """The rows of the main results, by the name of their view."""
    noise_rows: dict[str, pd.DataFrame]
    """The same for runs with shuffled labels, which are kept apart."""
    whole_runs: dict[str, pd.DataFrame]
    """All rows of the runs that are used, also those of other studies and outdated contexts."""
    runs: pd.DataFrame
    """The runs that are used, as rows of the view `runs`."""
    contexts: dict[tuple[str, str], ContextGroups]
    """The groups behind `rows`, by the names of their study and context."""
    outdated: list[str]
    """A description of each result that is left out because its data has changed."""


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

    found, outdated = _latest_results(connection, by_command, inputs)
    noise = [own[-1] for (is_noise, *_), own in found.items() if is_noise]
    variants = [own for (is_noise, *_), own in found.items() if not is_noise]
    main = [min(own, key=lambda result: len(result.variant)) for own in variants]
    used = {result.run_id for result in chain(noise, *variants)}
    used_runs = runs[runs["run_id"].isin(used)]
    whole_runs = {
        view: _stored_rows(connection, analysis, view, used_runs)
        for analysis in analyses
        for view in analysis.views
    }

    def rows_of(results: list[Result]) -> dict[str, pd.DataFrame]:
        keys = pd.DataFrame([(own.run_id, own.study, own.context) for own in results], columns=_KEY)
        return {view: keys.merge(whole, on=_KEY) for view, whole in whole_runs.items()}

    checks = [
        Check(result, first, rows_of([result]))
        for own, first in zip(variants, main, strict=True)
        for result in own
        if result is not first
    ]
    commands = list(by_command)
    contexts: dict[tuple[str, str], ContextGroups] = {}
    for result in sorted(main, key=lambda own: (own.study, commands.index(own.command))):
        contexts.setdefault((result.study, result.context), result.groups)
    return CurrentResults(
        main, checks, rows_of(main), rows_of(noise), whole_runs, used_runs, contexts, outdated
    )


def _stored_rows(
    connection: DuckDBPyConnection, analysis: Analysis, view: str, runs: pd.DataFrame
) -> pd.DataFrame:
    """A view's rows of these runs, with the corrections that the first release's runs need."""
    rows = load_results(connection, view, runs["run_id"].tolist())
    if analysis.amend_first is None or view != analysis.views[0] or rows.empty:
        return rows
    settings = dict(zip(runs["run_id"], runs["settings"], strict=True))
    parts = (
        own if DIGEST_VERSION in settings[run_id] else analysis.amend_first(own, settings[run_id])
        for run_id, own in rows.groupby("run_id")
    )
    return pd.concat(parts).sort_index()


def _latest_results(
    connection: DuckDBPyConnection, analyses: Mapping[str, Analysis], inputs: pd.DataFrame
) -> tuple[dict[_Question, list[Result]], list[str]]:
    """The latest current result of each variant of each question, and the outdated ones' names."""
    data = _CurrentData(connection)
    current: dict[_Question, dict[Variant, Result]] = defaultdict(dict)
    outdated = {}
    for row in inputs.itertuples():
        analysis, variant = analyses[row.command], variant_of(row.settings)
        names = row.context if analysis.is_ordered else frozenset(row.context.split(","))
        question = bool(row.settings.get("shuffle_labels")), row.command, row.study, names
        result = data.result(row)
        if result and _is_current(connection, analysis, row, result.groups):
            current[question][variant] = result
        else:
            name = f"{row.command} of {row.study} by {row.context}"
            outdated[question, variant] = " ".join([name, *variant])
    left_out = [
        name for (question, own), name in outdated.items() if own not in current.get(question, ())
    ]
    return {question: list(own.values()) for question, own in current.items()}, left_out


def _is_current(
    connection: DuckDBPyConnection, analysis: Analysis, row: Any, groups: ContextGroups
) -> bool:
    """Whether a run's row of `load_inputs` describes the groups as they are today."""
    if DIGEST_VERSION in row.settings or analysis.first_digest is None:
        return bool(analysis.digest(groups, row.settings) == row.digest)
    is_same = analysis.first_digest(groups) == row.digest
    return bool(is_same) and has_same_features(connection, row, groups)


class _CurrentData:
    """The warehouse's data as an analysis would read it today. Each part is loaded once."""

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection
        self._groups = cache(self._load_groups)
        self._study = cache(self._load_study)

    def result(self, row: Any) -> Result | None:
        """Pair a row of `load_inputs` with its data. None if that data cannot be made any more."""
        if row.study not in study_names(self._connection):
            return None
        source = row.study, Choices.from_stored(row.settings), row.settings.get("fold_by", CONTENT)
        try:
            groups, exclusions = self._groups(row.context, *source), self._study(*source)[2]
        except InputError:  # For example, a column that was cut into ranges holds text.
            return None
        if groups is None:
            return None
        names = row.command, row.run_id, row.study, row.context
        return Result(*names, row.settings, groups, exclusions)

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
        imported = load_study(self._connection, name)
        study, exclusions = apply_choices(imported, choices, context_names(self._connection))
        if study.judged.empty:
            raise InputError(f"Study {name} has no judgement left.")
        splitter = Splitter(study)
        votes = load_votes(self._connection, splitter, fold_by)
        return splitter, votes.only(choices.features) if choices.features else votes, exclusions
