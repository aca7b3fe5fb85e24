"""The table `[judges]` of a study file: its step, and its findings for the terminal."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from relctx.contexts.judges.analysis import JUDGES, TABLES, audit_judges, judge_settings
from relctx.contexts.judges.panel import reference_rows
from relctx.contexts.judges.scoring import parse_measure
from relctx.contexts.judges.wording.audit import audits_of
from relctx.contexts.judges.wording.summary import headlines
from relctx.report.description import Description
from relctx.study.files import digest_of, find_paths
from relctx.study.names import groups_of, has_context
from relctx.study.specification import Judges
from relctx.study.steps import Planner, Scope, Step
from relctx_studies.grouping.design import PARTICIPANT
from relctx_warehouse.connection import reading
from relctx_warehouse.runs import load_results, load_runs

_PLACE = ("judges",)


def judges_steps(planner: Planner, says: Judges) -> Iterator[Step]:
    """A step for each study that has the reference's context."""
    names, file = planner.names, planner.file
    studies = names.studies(_PLACE, says.study)
    wholes = {study: planner.whole(_PLACE, study, says) for study in studies}
    [(text, value)] = says.reference.items()
    at_reference = (*_PLACE, "reference", text)
    column, *further = names.context(at_reference, text, wholes.values())
    if further or ":" in column:
        raise file.mistake(
            at_reference,
            "the reference is one value of one column.\n"
            'Write it as in reference = { judge = "nist" }.',
        )
    asked = says.by and names.context((*_PLACE, "by"), ",".join(says.by), wholes.values())
    chosen = {
        study: whole for study, whole in wholes.items() if has_context(whole, (column, *asked))
    }
    known = [group for whole in chosen.values() for group in groups_of(whole, (column,))]
    value = names.group(at_reference, value, known)

    with file.blaming((*_PLACE, "measure")):
        parse_measure(says.measure)
    runs = find_paths(file, (*_PLACE, "runs"), says.runs)
    with file.blaming((*_PLACE, "runs")):
        checksum = judge_settings({column: value}, runs=runs)["runs_checksum"]
    for study, whole in chosen.items():
        if not reference_rows(whole, column, value).any():
            continue
        context = tuple(asked) or (PARTICIPANT if PARTICIPANT in whole.columns else column,)
        scope = Scope(_PLACE, study, [context], [])
        arguments = planner.common_arguments(scope, says, [column])
        is_reference = reference_rows(planner.kept(scope, arguments), column, value)
        if is_reference.all() or not is_reference.any():
            lacking = "no other judge" if is_reference.any() else "no judgement"
            message = f'the reference "{value}" has {lacking} left.\nExclude fewer judgements.'
            raise file.mistake(at_reference, message)
        arguments |= says.model_dump(include={"measure", "resamples"})
        arguments["reference"] = {column: value}
        # The runs count by their content and their names, wherever the study's folder is.
        content = digest_of(checksum, [path.name for path in runs])
        yield Step(
            _PLACE, "the audit", JUDGES, partial(audit_judges, runs=runs), arguments, inputs=content
        )


def audit_findings(description: Description, db: Path) -> list[str]:
    """The main findings of a study file's audits, each as a short paragraph."""
    findings: list[str] = []
    with reading(db) as connection:
        runs = load_runs(connection).set_index("run_id").loc[list(description.other_runs)]
        for run_id, settings in runs["settings"][runs["command"] == JUDGES.command].items():
            tables = {name: load_results(connection, f"judge_{name}", [run_id]) for name in TABLES}
            for audit in audits_of(tables, settings, description.vocabulary):
                findings += map(" ".join, headlines(audit).values())
    return findings
