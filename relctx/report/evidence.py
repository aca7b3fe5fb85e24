"""What a report rests on: the current results, and the audit of the data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.freshness import CurrentResults, Result, current_results
from relctx.report.correction import corrected_together
from relctx_files.errors import InputError
from relctx_studies.audit import Entry, audit
from relctx_warehouse.optional import judged_thumbnails
from relctx_warehouse.page_files import judged_page_files

GROUP = ["study", "context", "group"]
"""The columns that name a group."""


@dataclass(frozen=True)
class Evidence(CurrentResults):
    """All that the sections may read. The p-values of `rows` are corrected over all of them."""

    audit: list[Entry]
    page_files: pd.DataFrame
    """Where each judged page is saved."""
    thumbnails: dict[int, bytes]

    @cached_property
    def studies(self) -> list[str]:
        return list(dict.fromkeys(study for study, _ in self.contexts))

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
        results = self.results(analysis)
        return next(own.groups for own in results if (own.study, own.context) == (study, context))


def gather(
    connection: DuckDBPyConnection,
    analyses: Sequence[Analysis],
    study: str | None,
    run_ids: Collection[int],
) -> Evidence:
    """Load the evidence, or say why there is nothing to report."""
    results = current_results(connection, analyses, study, run_ids)
    if results.contexts:
        results = replace(results, rows=corrected_together(results.rows, results.whole_runs))
        entries, files = list(audit(connection)), judged_page_files(connection)
        return Evidence(
            **vars(results),
            audit=entries,
            page_files=files,
            thumbnails=judged_thumbnails(connection),
        )
    if results.outdated:
        cause = "The data has changed since it was analysed"
    elif len(results.runs):
        cause = "Runs with shuffled labels have no findings"
    else:
        cause = "No analysis is stored"
    raise InputError(f"{cause}.\nRun `relctx effects --all`, `relctx contexts --all`, or both.")
