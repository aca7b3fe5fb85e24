"""What a report rests on: the current results, and the audit of the data."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.protocol.gain_tests import ALPHA
from relctx.contexts.protocol.results import COMBINED
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.freshness import (
    CurrentResults,
    Result,
    current_results,
    rows_of,
    unranked_results,
)
from relctx.contexts.runs.variants import RELEVANT
from relctx.output.vocabulary import Vocabulary
from relctx.report.description import Description, Kind
from relctx.report.evidence.correction import corrected_rows
from relctx.report.evidence.effect_tests import EffectTest, unplanned_tests
from relctx.report.findings import planned_verdicts
from relctx_files.errors import InputError
from relctx_studies.audit import Entry, audit
from relctx_studies.choosing.studies import apply_choices, context_names
from relctx_studies.grouping.groups import Splitter
from relctx_warehouse.judgements import load_study
from relctx_warehouse.optional import judged_thumbnails
from relctx_warehouse.pages import judged_page_files
from relctx_warehouse.removal import run_commands
from relctx_warehouse.runs import load_results, load_runs
from relctx_warehouse.texts import judged_openings

log = logging.getLogger("relctx")

GROUP = ["study", "context", "group"]
"""The columns that name a group."""


@dataclass(frozen=True)
class Evidence(CurrentResults):
    """All that the sections may read. The p-values of `rows` are corrected within each study and
    outcome. It lacks the views of an analysis that never ran."""

    studies: list[str]
    """The studies of the whole report."""
    outcomes: list[str]
    """The outcomes of the main results, in the order in which `effects` first tested them."""
    audit: list[Entry]
    page_files: pd.DataFrame
    """Where each judged page is saved."""
    openings: dict[int, str]
    """The stored title of each judged page, or else the start of its stored text."""
    thumbnails: dict[int, bytes]
    tests: list[EffectTest]
    """The tests of effects. Those of a study file are not among the main results."""
    analysed: dict[str, Splitter]
    """Each study after the study file's exclusions, or else as its first main result has it."""
    vocabulary: Vocabulary
    description: Description | None = None

    def tests_of(self, kind: Kind) -> list[EffectTest]:
        return [test for test in self.tests if test.planned.kind == kind]

    @cached_property
    def all_results(self) -> list[Result]:
        """The main results, and those of a study file's hypotheses and exploratory tests."""
        planned = [test.result for test in self.tests if test.planned.kind != "check"]
        return [*planned, *self.main] if self.description else self.main

    @cached_property
    def contexts(self) -> dict[tuple[str, str], ContextGroups]:
        """The groups behind the main results, by the names of their study and context.

        An interaction's groups stand under the name of its crossed context.
        """
        contexts: dict[tuple[str, str], ContextGroups] = {}
        for result in self.all_results:
            contexts.setdefault((result.study, result.groups.label["context"]), result.groups)
        return contexts

    @cached_property
    def gains(self) -> pd.DataFrame:
        """The gains of the groups that could be modelled, with the column `holds`.

        A gain holds if it is significant within its group, and also after the correction over its
        study's groups. Where a study has one category, `combined` repeats it and is left out.
        """
        gains = self.rows["context_gains"].dropna(subset="gain")
        categories = gains.groupby(["study", "context"])["category"].transform("nunique")
        gains = gains[(gains["category"] != COMBINED) | (categories > 2)]
        return gains.assign(holds=gains["significant"] & (gains["q_value"] <= ALPHA))

    def of_outcome(self, outcome: str) -> Self:
        """The evidence on one outcome. In it, a study and a context name one result of each
        analysis, which `of_context` and `result` rely on."""
        main = [result for result in self.main if result.outcome == outcome]
        run_ids = [result.run_id for result in main]
        return replace(
            self,
            main=main,
            outcomes=[outcome],
            tests=[test for test in self.tests if test.result.outcome == outcome],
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

    def result(self, analysis: Analysis, study: str, context: str) -> Result:
        """An analysis's main result for one context. Another may rest on other judgements."""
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
    commands = set(run_commands(connection).values())
    analyses = [analysis for analysis in analyses if analysis.command in commands]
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
    order = [analysis.command for analysis in analyses]
    by_command = sorted(results.main, key=lambda result: order.index(result.command))
    main = sorted(by_command, key=lambda result: result.study)
    results = replace(results, main=main, rows=corrected_rows(main, results.whole_runs))
    return Evidence(
        **vars(results),
        studies=list(dict.fromkeys(result.study for result in main)),
        outcomes=list(dict.fromkeys(result.outcome for result in by_command)),
        audit=list(audit(connection)),
        page_files=judged_page_files(connection),
        thumbnails=judged_thumbnails(connection),
        openings=judged_openings(connection),
        tests=list(unplanned_tests(main, results.rows, Vocabulary())),
        analysed={result.study: result.groups.splitter for result in reversed(main)},
        vocabulary=Vocabulary(),
    )


def gather_described(
    connection: DuckDBPyConnection, analyses: Sequence[Analysis], description: Description
) -> Evidence:
    """Load the runs that a study file made, and no others."""
    run_ids = {*description.other_runs, *(test.run_id for test in description.tests)}
    results = {
        (result.run_id, result.study, result.context): result
        for result in unranked_results(connection, analyses, run_ids)
    }
    others = [result for result in results.values() if result.run_id in description.other_runs]
    noise = [result for result in others if result.settings.get("shuffle_labels")]
    main = [result for result in others if not result.settings.get("shuffle_labels")]
    verdicts = planned_verdicts(connection, description)
    tests = [
        EffectTest.of(test, verdict, results[test.run_id, test.study, test.context])
        for test, verdict in zip(description.tests, verdicts, strict=True)
    ]
    stored = {
        view: load_results(connection, view, list(description.other_runs))
        for analysis in analyses
        if any(result.command == analysis.command for result in others)
        for view in analysis.views
    }
    runs, columns = load_runs(connection), context_names(connection)
    analysed = {}
    for account in description.accounts:
        study, _ = apply_choices(load_study(connection, account.study), account.choices, columns)
        analysed[account.study] = Splitter(study)
    return Evidence(
        main=main,
        checks=[],
        rows=corrected_rows(main, stored),
        noise_rows=rows_of(noise, stored),
        whole_runs=stored,
        runs=runs[runs["run_id"].isin(run_ids)],
        replaced_runs=runs[:0],
        outdated=[],
        studies=list(analysed),
        outcomes=[RELEVANT],
        audit=list(audit(connection)),
        page_files=judged_page_files(connection),
        thumbnails=judged_thumbnails(connection),
        openings=judged_openings(connection),
        tests=tests,
        analysed=analysed,
        vocabulary=description.vocabulary,
        description=description,
    )
