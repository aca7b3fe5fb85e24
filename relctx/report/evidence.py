"""What a report rests on: the stored results that still describe the stored data."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.data.loading import ContextGroups, divide, load_votes
from relctx.contexts.data.votes import Votes
from relctx.contexts.runs.recording import input_digest
from relctx_files.errors import InputError
from relctx_studies.audit import Entry, audit
from relctx_studies.grouping.groups import UNDIVIDED, Splitter
from relctx_studies.grouping.requested_groups import choose_studies
from relctx_warehouse.judgements import load_study, study_names
from relctx_warehouse.state import require_linked

GROUP = ["study", "context", "group"]

_CONTEXT = ["run_id", "study", "context"]


@dataclass(frozen=True)
class Evidence:
    """The frames are rows of the views of the same names."""

    divisions: dict[tuple[str, str], ContextGroups]
    """By study and context."""
    gains: pd.DataFrame
    noise: pd.DataFrame
    """The gains of runs with shuffled labels."""
    selections: pd.DataFrame
    impact: pd.DataFrame
    shuffles: pd.DataFrame
    tests_in_run: dict[int, int]
    """How many contexts each run of `impact` corrected for."""
    runs: pd.DataFrame
    audit: list[Entry]
    outdated: list[str]
    """Results that are left out, because their data has changed."""

    @property
    def studies(self) -> list[str]:
        return list(dict.fromkeys(study for study, _ in self.divisions))

    @property
    def modelled(self) -> pd.DataFrame:
        return self.gains[self.gains["gain"].notna()]


def gather(connection: DuckDBPyConnection, study: str | None, run_ids: Collection[int]) -> Evidence:
    """For each context, the latest result of each kind among `run_ids`, or among all runs."""
    require_linked(connection)
    runs = connection.execute("FROM runs ORDER BY run_id").df()
    runs["settings"] = runs["settings"].map(json.loads)
    if unknown := set(run_ids).difference(runs["run_id"]):
        raise InputError(
            f"There is no run {min(unknown)}.\n"
            'List them with: relctx sql "select run_id, command, settings from runs"'
        )
    inputs = connection.execute("SELECT * FROM _inputs ORDER BY study, run_id, rowid").df()
    if study is not None:
        inputs = inputs[inputs["study"].isin(choose_studies(connection, study))]
    inputs = inputs[inputs["run_id"].isin(run_ids or runs["run_id"])].merge(runs, on="run_id")

    current = _Current(connection)
    latest, outdated, divisions = {}, {}, {}
    for row in inputs.itertuples():
        kind = "noise" if row.settings.get("shuffle_labels") else row.command
        names = row.context if kind == "impact" else frozenset(row.context.split(","))
        place = row.study, row.context, row.settings["fold_by"]
        if (division := current.division(*place)) and current.digest(
            row.command, *place
        ) == row.digest:
            latest[kind, row.study, names] = kind, row.run_id, row.study, row.context
            divisions[row.study, row.context] = division
        else:
            outdated[kind, row.study, names] = f"{row.command} of {row.study} by {row.context}"
    stale = [text for key, text in outdated.items() if key not in latest]
    chosen = pd.DataFrame(list(latest.values()), columns=["kind", *_CONTEXT])
    if not chosen["kind"].isin(["contexts", "impact"]).any():
        cause = "The data has changed since it was analysed" if stale else "No analysis is stored"
        if len(chosen) and not stale:
            cause = "Runs with shuffled labels have no findings"
        raise InputError(
            f"{cause}.\nRun `relctx contexts --all`, and perhaps `relctx impact --by CONTEXT`."
        )

    def rows(view: str, kind: str) -> pd.DataFrame:
        keys = chosen.loc[chosen["kind"] == kind, _CONTEXT]
        sql = f"FROM {view} WHERE run_id IN (SELECT unnest(?::BIGINT[]))"
        return keys.merge(
            connection.execute(sql, [keys["run_id"].unique().tolist()]).df(), on=_CONTEXT
        )

    gains, impact = rows("context_gains", "contexts"), rows("context_impact", "impact")
    shown = dict.fromkeys(
        pd.concat([gains, impact])[["study", "context"]].itertuples(index=False, name=None)
    )
    studies = {name for name, _ in shown}
    return Evidence(
        divisions={key: divisions[key] for key in sorted(shown, key=lambda key: key[0])},
        gains=gains,
        noise=rows("context_gains", "noise"),
        selections=rows("selected_features", "contexts"),
        impact=impact,
        shuffles=rows("impact_shuffles", "impact"),
        tests_in_run=dict(
            connection.execute(
                "SELECT run_id, count(p_value) FROM _impacts GROUP BY ALL"
            ).fetchall()
        ),
        runs=runs[runs["run_id"].isin(chosen["run_id"])],
        audit=[entry for entry in audit(connection) if entry.study in (None, *studies)],
        outdated=stale,
    )


class _Current:
    """The warehouse's data as an analysis would read it now."""

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection
        self.division = cache(self._division)
        self.digest = cache(self._digest)
        self._study = cache(self._load)

    def _division(self, study: str, context: str, fold_by: str) -> ContextGroups | None:
        names = () if context == UNDIVIDED else tuple(context.split(","))
        if study not in study_names(self._connection):
            return None
        try:
            splitter, votes = self._study(study, fold_by)
            if not all(name.partition(":")[0] in splitter.columns for name in names):
                return None
            return divide(splitter, votes, names, list(splitter.split(names)))
        except InputError:  # Such as a column that can no longer be cut.
            return None

    def _digest(self, command: str, *place: str) -> str | None:
        division = self.division(*place)
        return input_digest(command, division) if division else None

    def _load(self, study: str, fold_by: str) -> tuple[Splitter, Votes]:
        splitter = Splitter(load_study(self._connection, study))
        return splitter, load_votes(self._connection, splitter, fold_by)
