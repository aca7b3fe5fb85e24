"""The answers to a study file's tests, corrected within their families. Nothing is drawn here."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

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

    def of_family(members: list[int]) -> dict[int, Verdict]:
        family = _corrected_together([rows[member] for member in members])
        return {
            member: _verdict(tables, settings[tests[member].run_id], description.vocabulary)
            for member, tables in zip(members, family, strict=True)
        }

    def numbers(kind: str) -> list[int]:
        return [number for number, test in enumerate(tests) if test.kind == kind]

    verdicts = of_family(numbers("hypothesis")) | of_family(numbers("exploratory"))
    for check in numbers("check"):
        others = [each for each in numbers("hypothesis") if tests[each].name != tests[check].of]
        verdicts[check] = of_family([*others, check])[check]
    return [verdicts[number] for number in range(len(tests))]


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


def _corrected_together(family: Sequence[Tables]) -> Iterator[Tables]:
    """Two tests may be of one context, so each passes for a study of its own while corrected."""
    if not family:
        return
    joined = {}
    for name in TABLES:
        parts = [tables[name].assign(study=str(number)) for number, tables in enumerate(family)]
        joined[name] = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    joined["summary"]["family"] = 0
    together = corrected(joined, ["family"])
    together["summary"] = together["summary"].drop(columns="family")
    for number, tables in enumerate(family):
        study = tables["summary"]["study"].iloc[0]
        yield {
            name: rows[rows["study"] == str(number)].assign(study=study)
            for name, rows in together.items()
        }


def _verdict(tables: Tables, settings: Mapping[str, Any], vocabulary: Vocabulary) -> Verdict:
    [verdict] = verdicts_of(tables, lambda row: settings, vocabulary)
    return verdict
