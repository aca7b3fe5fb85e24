"""The answers to a study file's tests, corrected within their families. Nothing is drawn here."""

from collections.abc import Mapping, Sequence

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.effects.analysis import TABLES
from relctx.contexts.effects.correction import corrected
from relctx.contexts.effects.questions import QUESTIONS
from relctx.contexts.effects.verdicts import verdicts_of
from relctx.contexts.effects.wording.notebook import with_findings
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.vocabulary import Vocabulary
from relctx.report.description import Description, PlannedTest
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_warehouse.connection import locate, reading
from relctx_warehouse.runs import load_results, load_runs

Tables = Mapping[str, pd.DataFrame]
_NUMBERS = {"p_value": float, "p_adjusted": float, "significant": bool, "judgements": int}
_COLUMNS = ["name", "kind", "context", "question", *_NUMBERS, "sentence", "study", "of"]


def study_findings(description: Description, *, db: PathLike | None = None) -> pd.DataFrame:
    """A row for each test of the description, in its order."""
    with reading(locate(db)) as connection:
        return findings_table(description.tests, planned_verdicts(connection, description))


def findings_table(tests: Sequence[PlannedTest], verdicts: Sequence[Verdict]) -> pd.DataFrame:
    answered = list(zip(tests, verdicts, strict=True))
    rows = [
        vars(test)
        | {name: getattr(verdict.row, name) for name in _NUMBERS}
        | {"sentence": verdict.sentence}
        for test, verdict in answered
    ]
    named = [(test.name, verdict) for test, verdict in answered]
    return with_findings(pd.DataFrame(rows, columns=_COLUMNS).astype(_NUMBERS), lambda: named)


def planned_verdicts(connection: DuckDBPyConnection, description: Description) -> list[Verdict]:
    """The verdict on each test.

    The hypotheses are one family for Holm's correction, and the exploratory tests are another. A
    check takes the place of its hypothesis in that family, so that the two can be compared.
    """
    tests = description.tests
    run_ids = sorted({test.run_id for test in tests})
    stored = {name: load_results(connection, f"effect_{name}", run_ids) for name in TABLES}
    settings = load_runs(connection).set_index("run_id")["settings"]
    rows = [_rows_of(test, stored, description.vocabulary) for test in tests]

    def verdict(number: int, tables: Tables) -> Verdict:
        of_run = settings[tests[number].run_id]
        return verdicts_of(tables, lambda row: of_run, description.vocabulary)[0]

    def of_kind(kind: str) -> dict[int, Tables]:
        return {number: rows[number] for number, test in enumerate(tests) if test.kind == kind}

    hypotheses = of_kind("hypothesis")
    adjusted = _corrected_together(hypotheses) | _corrected_together(of_kind("exploratory"))
    for check, tables in of_kind("check").items():
        others = {each: rows[each] for each in hypotheses if tests[each].name != tests[check].of}
        adjusted[check] = _corrected_together(others | {check: tables})[check]
    return [verdict(number, adjusted[number]) for number in range(len(tests))]


def _rows_of(test: PlannedTest, stored: Tables, vocabulary: Vocabulary) -> Tables:
    """One test's rows of the four tables, with its groups in the order of their labels."""
    order = {name: place for place, name in enumerate(vocabulary.groups.get(test.context, ()))}
    tables = {}
    for name, rows in stored.items():
        for column in {"run_id", "study", "context", "question"}.intersection(rows):
            rows = rows[rows[column] == getattr(test, column)]
        if name in ("rates", "slopes") and set(rows["group"]) <= order.keys():
            rows = rows.sort_values("group", key=lambda names: names.map(order), kind="stable")
        tables[name] = rows
    if tables["summary"].empty:
        raise InputError(
            f"{test.name}: the question {test.question} is not asked of {test.context}.\n"
            "Give a question that fits the context. A trend needs three or more ordered groups."
        )
    if not QUESTIONS[test.question].needs.features:
        tables["slopes"] = tables["slopes"][:0]
    return tables


def _corrected_together(family: Mapping[int, Tables]) -> dict[int, Tables]:
    """Two tests may be of one context, so each passes for a study of its own while corrected."""
    if not family:
        return {}
    joined = {}
    for name in TABLES:
        parts = [tables[name].assign(study=str(number)) for number, tables in family.items()]
        joined[name] = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    joined["summary"]["family"] = 0
    together = corrected(joined, ["family"])
    together["summary"] = together["summary"].drop(columns="family")
    return {
        number: {
            name: rows[rows["study"] == str(number)].assign(study=tables["summary"]["study"].item())
            for name, rows in together.items()
        }
        for number, tables in family.items()
    }
