"""Finding the stored results that still describe the stored data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.data.loading import ContextGroups, load_votes
from relctx.contexts.data.votes import Votes
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.first_release import has_same_features
from relctx_files.errors import InputError
from relctx_studies.grouping.groups import UNDIVIDED, Splitter
from relctx_studies.grouping.requested_groups import choose_studies
from relctx_warehouse.judgements import load_study, study_names
from relctx_warehouse.runs import DIGEST_VERSION, load_inputs, load_results, load_runs
from relctx_warehouse.state import require_linked

_KEY = ["run_id", "study", "context"]


@dataclass(frozen=True)
class CurrentResults:
    """Each analysis's latest result for each context, among those whose data is unchanged."""

    rows: dict[str, pd.DataFrame]
    """The rows of those results, by the name of their view."""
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

    data = _CurrentData(connection)
    latest, outdated, contexts = {}, {}, {}
    for row in inputs.itertuples():
        analysis, is_noise = by_command[row.command], bool(row.settings.get("shuffle_labels"))
        names = row.context if analysis.is_ordered else frozenset(row.context.split(","))
        key = row.command, is_noise, row.study, names
        groups = data.groups(row.study, row.context, row.settings.get("fold_by", "content"))
        if groups and _is_current(connection, analysis, row, groups):
            latest[key] = row.command, is_noise, row.run_id, row.study, row.context
            contexts[row.study, row.context] = groups
        else:
            outdated[key] = f"{row.command} of {row.study} by {row.context}"
    chosen = pd.DataFrame(list(latest.values()), columns=["command", "is_noise", *_KEY])

    rows, noise_rows, whole_runs = {}, {}, {}
    for analysis in analyses:
        keys = chosen[chosen["command"] == analysis.command].astype({"is_noise": bool})
        for view in analysis.views:
            whole_runs[view] = load_results(connection, view, keys["run_id"].tolist())
            rows[view] = keys.loc[~keys["is_noise"], _KEY].merge(whole_runs[view], on=_KEY)
            noise_rows[view] = keys.loc[keys["is_noise"], _KEY].merge(whole_runs[view], on=_KEY)
    main_rows = pd.concat(rows[each.views[0]][["study", "context"]] for each in analyses)
    shown = main_rows.sort_values("study", kind="stable").itertuples(index=False, name=None)
    return CurrentResults(
        rows,
        noise_rows,
        whole_runs,
        runs[runs["run_id"].isin(chosen["run_id"])],
        {key: contexts[key] for key in shown},
        [text for key, text in outdated.items() if key not in latest],
    )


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
        self.groups = cache(self._load_groups)
        self._study = cache(self._load_study)

    def _load_groups(self, study: str, context: str, fold_by: str) -> ContextGroups | None:
        """Return None if the study or the context is gone."""
        names = () if context == UNDIVIDED else tuple(context.split(","))
        if study not in study_names(self._connection):
            return None
        try:
            splitter, votes = self._study(study, fold_by)
            if not all(name.partition(":")[0] in splitter.columns for name in names):
                return None
            return ContextGroups(splitter, votes, names, list(splitter.split(names)))
        except InputError:  # For example, a column that was cut into ranges holds text.
            return None

    def _load_study(self, study: str, fold_by: str) -> tuple[Splitter, Votes]:
        splitter = Splitter(load_study(self._connection, study))
        return splitter, load_votes(self._connection, splitter, fold_by)
