"""The tests of effects that a report shows, each with its verdict and its data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from relctx.contexts.effects.analysis import EFFECTS, TABLES
from relctx.contexts.effects.outcome import GRADE
from relctx.contexts.effects.sample import Sample
from relctx.contexts.effects.size_rows import group_rows
from relctx.contexts.effects.term import Term
from relctx.contexts.effects.verdicts import verdicts_of
from relctx.contexts.effects.wording.of_groups import ERROR_COLUMNS, GroupVerdict
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.contexts.runs.freshness import Result
from relctx.output.vocabulary import Vocabulary
from relctx.report.description import PlannedTest
from relctx.report.grouping import grouped


@dataclass(frozen=True, eq=False)
class EffectTest:
    planned: PlannedTest
    """Without a study file, every test is an exploratory one that has no name."""
    verdict: Verdict
    result: Result

    @classmethod
    def of(cls, planned: PlannedTest, verdict: Verdict, result: Result) -> "EffectTest":
        if isinstance(verdict, GroupVerdict) and verdict.outcome == GRADE and len(verdict.rates):
            errors = _errors_of_mean_grades(result)
            verdict = replace(verdict, rates=verdict.rates.join(errors, on="group"))
        return cls(planned, verdict, result)

    @property
    def name(self) -> str:
        return self.planned.name


def unplanned_tests(
    results: Sequence[Result], rows: Mapping[str, pd.DataFrame], vocabulary: Vocabulary
) -> Iterator[EffectTest]:
    """A test for each question that the main results of `effects` answer."""
    results = [result for result in results if result.command == EFFECTS.command]
    by_key = {(each.run_id, each.study, each.context): each for each in results}
    for of_outcome in grouped(results, lambda result: result.outcome).values():
        run_ids = [result.run_id for result in of_outcome]
        views = ((name, rows[f"effect_{name}"]) for name in TABLES)
        tables = {name: view[view["run_id"].isin(run_ids)] for name, view in views}
        for verdict in verdicts_of(
            tables, lambda row: by_key[row.run_id, row.study, row.context].settings, vocabulary
        ):
            row = verdict.row
            key = row.run_id, row.study, row.context
            unnamed = PlannedTest("", "exploratory", *key, row.question)
            yield EffectTest.of(unnamed, verdict, by_key[key])


def _errors_of_mean_grades(result: Result) -> pd.DataFrame:
    """The errors of the groups' mean grades. A run stores only those of their rates."""
    sample = Sample.of(result.groups, result.settings)
    sample = replace(sample, outcome=replace(GRADE, is_column=True))
    rows = pd.DataFrame(group_rows(sample, Term.of(result.groups, {}))).set_index("group")
    errors = rows.reindex(columns=ERROR_COLUMNS)
    for end in ("ci_low", "ci_high"):  # A mean lies on the scale.
        errors[end] = errors[end].clip(np.nanmin(sample.values), np.nanmax(sample.values))
    return errors.add_prefix(f"{GRADE.size}_")
