"""What a report rests on: the current results, and the audit of the data."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.freshness import CurrentResults, Result, current_results
from relctx.report.evidence.correction import corrected_rows
from relctx_files.errors import InputError
from relctx_studies.audit import Entry, audit
from relctx_warehouse.optional import judged_thumbnails
from relctx_warehouse.page_files import judged_page_files

log = logging.getLogger("relctx")

GROUP = ["study", "context", "group"]
"""The columns that name a group."""


@dataclass(frozen=True)
class Evidence(CurrentResults):
    """All that the sections may read. The p-values of `rows` are corrected within each study and
    outcome."""

    studies: list[str]
    """The studies of the whole report."""
    outcomes: list[str]
    """The outcomes of the main results, in the order in which `effects` first tested them."""
    audit: list[Entry]
    page_files: pd.DataFrame
    """Where each judged page is saved."""
    thumbnails: dict[int, bytes]

    @cached_property
    def contexts(self) -> dict[tuple[str, str], ContextGroups]:
        """The groups behind the main results, by the names of their study and context.

        An interaction's groups stand under the name of its crossed context.
        """
        contexts: dict[tuple[str, str], ContextGroups] = {}
        for result in self.main:
            contexts.setdefault((result.study, result.groups.label["context"]), result.groups)
        return contexts

    def of_outcome(self, outcome: str) -> Self:
        """The evidence on one outcome. In it, a study and a context name one result of each
        analysis, which `of_context` and `groups` rely on."""
        main = [result for result in self.main if result.outcome == outcome]
        run_ids = [result.run_id for result in main]
        return replace(
            self,
            main=main,
            outcomes=[outcome],
            checks=[check for check in self.checks if check.main.outcome == outcome],
            rows={
                view: rows[rows["run_id"].isin(run_ids)].reset_index(drop=True)
                for view, rows in self.rows.items()
            },
        )

    def of_study(self, view: str, study: str) -> pd.DataFrame:
        """One study's current rows of a view."""
        return self.rows[view][self.rows[view]["study"] == study]

    def of_context(self, view: str, row: Any) -> pd.DataFrame:
        """A view's current rows that have the same study and context as `row`."""
        rows = self.of_study(view, row.study)
        return rows[rows["context"] == row.context]

    def totals(self, study: str | None) -> dict[str, int]:
        """The audit's totals of a study, or for None those of the stored pages."""
        return {e.item: e.number for e in self.audit if e.study == study and e.name is None}

    def results(self, analysis: Analysis) -> list[Result]:
        """An analysis's main results."""
        return [result for result in self.main if result.command == analysis.command]

    def groups(self, analysis: Analysis, study: str, context: str) -> ContextGroups:
        """The data behind a main result. Another analysis may have chosen other judgements."""
        return self.result(analysis, study, context).groups

    def result(self, analysis: Analysis, study: str, context: str) -> Result:
        """An analysis's main result for one context."""
        results = self.results(analysis)
        return next(each for each in results if (each.study, each.context) == (study, context))


def gather(
    connection: DuckDBPyConnection,
    analyses: Sequence[Analysis],
    study: str | None,
    run_ids: Collection[int],
    db: str | None = None,
) -> Evidence:
    """Load the evidence and warn of outdated runs, or say why there is nothing to report.

    `db` is the warehouse as the user named it, for the commands that the messages advise.
    """
    results = current_results(connection, analyses, study, run_ids)
    messages = [run.message(db) for run in results.outdated]
    if not results.main:
        if messages:
            raise InputError("\n".join(["No stored result is current.", *messages]))
        cause = "No analysis is stored"
        if len(results.runs):
            cause = "Runs with shuffled labels have no findings"
        raise InputError(f"{cause}.\nRun `relctx effects --all`, `relctx contexts --all`, or both.")
    for message in messages:
        log.warning("%s", message)
    commands = [analysis.command for analysis in analyses]
    by_command = sorted(results.main, key=lambda result: commands.index(result.command))
    main = sorted(by_command, key=lambda result: result.study)
    results = replace(results, main=main, rows=corrected_rows(main, results.whole_runs))
    return Evidence(
        **vars(results),
        studies=list(dict.fromkeys(result.study for result in main)),
        outcomes=list(dict.fromkeys(result.outcome for result in by_command)),
        audit=list(audit(connection)),
        page_files=judged_page_files(connection),
        thumbnails=judged_thumbnails(connection),
    )
