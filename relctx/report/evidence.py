"""What a report rests on: the current results, and the audit of the data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.freshness import CurrentResults, current_results
from relctx_files.errors import InputError
from relctx_studies.audit import Entry, audit

GROUP = ["study", "context", "group"]
"""The columns that name a group."""


@dataclass(frozen=True)
class Evidence(CurrentResults):
    """All that the sections may read."""

    audit: list[Entry]

    @property
    def studies(self) -> list[str]:
        return list(dict.fromkeys(study for study, _ in self.contexts))

    def of_study(self, view: str, study: str) -> pd.DataFrame:
        """One study's current rows of a view."""
        return self.rows[view][self.rows[view]["study"] == study]


def gather(
    connection: DuckDBPyConnection,
    analyses: Sequence[Analysis],
    study: str | None,
    run_ids: Collection[int],
) -> Evidence:
    """Load the evidence, or say why there is nothing to report."""
    results = current_results(connection, analyses, study, run_ids)
    if results.contexts:
        return Evidence(**vars(results), audit=list(audit(connection)))
    if results.outdated:
        cause = "The data has changed since it was analysed"
    elif len(results.runs):
        cause = "Runs with shuffled labels have no findings"
    else:
        cause = "No analysis is stored"
    raise InputError(
        f"{cause}.\nRun `relctx contexts --all`, and perhaps `relctx impact --by CONTEXT`."
    )
