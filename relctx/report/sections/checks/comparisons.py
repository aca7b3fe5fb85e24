"""Setting each check's verdicts beside those of its main result."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import pandas as pd

from relctx.contexts.runs.freshness import Check
from relctx.contexts.runs.variants import RELEVANT
from relctx.output.numbers import MISSING, intervals, p_text
from relctx.output.vocabulary import WHOLE_STUDY
from relctx.report.evidence.correction import corrected_rows
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import check_in_words
from relctx.report.grouping import grouped
from relctx.report.sections.gains.rows import best_categories, marks


@dataclass(frozen=True)
class Outcome:
    """One test in one run."""

    is_significant: bool
    text: str
    size: int
    """The judgements or documents that it used."""
    p_adjusted: float
    gain: float | None = None


@dataclass(frozen=True)
class Comparison:
    """One test in the main result and in a check. An outcome is None if that run lacks the test."""

    study: str
    command: str
    check: str
    """What the check changed, as a phrase that can follow "with"."""
    subject: str
    main: Outcome | None
    checked: Outcome | None

    @property
    def verdict(self) -> str:
        if self.main is None or self.checked is None:
            return "not tested"
        if self.main.is_significant == self.checked.is_significant:
            return "same"
        return "lost" if self.main.is_significant else "new"


def compare_checks(evidence: Evidence) -> Iterator[Comparison]:
    """Compare each test of each check. A check gets the same correction as its main result."""
    alike = grouped(evidence.checks, attrgetter("main.command", "main.outcome", "result.variant"))
    for (command, outcome, _), checks in alike.items():
        unchanged = evidence.of_outcome(outcome)
        changed = _with_checks(unchanged, checks)
        for check in checks:
            choice = check_in_words(evidence, check.result, check.main)
            for subject, main, checked in _OUTCOMES[command](unchanged, changed, check):
                if main or checked:
                    yield Comparison(check.main.study, command, choice, subject, main, checked)


def _with_checks(evidence: Evidence, checks: Sequence[Check]) -> Evidence:
    """The evidence as it would be if the checks were the main results."""
    results = [check.result for check in checks]
    results += (each for each in evidence.main if all(each is not check.main for check in checks))
    return replace(evidence, main=results, rows=corrected_rows(results, evidence.whole_runs))


_Pairs = Iterator[tuple[str, Outcome | None, Outcome | None]]


def _effects(evidence: Evidence, changed: Evidence, check: Check) -> _Pairs:
    """The tests of each question. A check with `--order` can ask one more than its main result."""

    def by_question(summary: pd.DataFrame) -> dict[str, Outcome | None]:
        return {row.question: _tested(row, row.judgements) for row in summary.itertuples()}

    main = by_question(evidence.of_context("effect_summary", check.main))
    checked = by_question(changed.of_context("effect_summary", check.result))
    outcome = "" if check.main.outcome == RELEVANT else f" ({check.main.outcome})"
    context = WHOLE_STUDY if check.main.context == "all" else check.main.context
    for question in main | checked:
        yield f"{context}: {question}{outcome}", main.get(question), checked.get(question)


def _impact(evidence: Evidence, changed: Evidence, check: Check) -> _Pairs:
    [first] = evidence.of_context("context_impact", check.main).itertuples()
    [second] = changed.of_context("context_impact", check.result).itertuples()
    subject = f"{first.context}: prediction"
    yield subject, _tested(first, first.documents), _tested(second, second.documents)


def _judges(evidence: Evidence, changed: Evidence, check: Check) -> _Pairs:
    """Whether any slope of each judge differs from the reference's."""

    def by_judge(bias: pd.DataFrame) -> dict[str, Outcome | None]:
        clearest = bias.sort_values("p_adjusted", kind="stable").drop_duplicates("judge")
        return {row.judge: _tested(row, row.items) for row in clearest.itertuples()}

    main = by_judge(evidence.of_context("judge_bias", check.main))
    checked = by_judge(changed.of_context("judge_bias", check.result))
    for judge in main | checked:
        yield f"{judge}: slopes", main.get(judge), checked.get(judge)


def _tested(row: Any, size: int) -> Outcome | None:
    if pd.isna(row.p_value):
        return None
    text = p_text(row.p_adjusted) + ("*" if row.significant else "")
    return Outcome(bool(row.significant), text, size, row.p_adjusted)


def _gains(evidence: Evidence, changed: Evidence, check: Check) -> _Pairs:
    """Each group's best category in the main result, unless only the check finds a gain there."""
    main = _group_gains(evidence, check.main.study, check.main.context)
    checked = _group_gains(changed, check.result.study, check.result.context)
    best = pd.concat([best_categories(main), best_categories(checked)], ignore_index=True)
    order = best.groupby("key", sort=False).ngroup()
    best = best.assign(order=order).sort_values(["order", "holds"], ascending=[True, False])
    for row in best.drop_duplicates("key").itertuples():
        place = WHOLE_STUDY if row.context == "all" else f"{row.context} “{row.group}”"
        yield f"{place}: {row.category}", _gain(main, row), _gain(checked, row)


def _group_gains(evidence: Evidence, study: str, context: str) -> pd.DataFrame:
    """One context's gains. `key` names a group, in whichever order its contexts were crossed."""
    gains = evidence.gains.query("study == @study and context == @context")
    columns = context.split(",")

    def key(group: str) -> str:
        values = next(csv.reader([group], skipinitialspace=True)) if len(columns) > 1 else [group]
        return str(sorted(zip(columns, values, strict=False)))

    texts = intervals(gains, "gain", "+z.1f") + marks(gains) if len(gains) else MISSING
    return gains.assign(key=gains["group"].map(key), text=texts)


def _gain(gains: pd.DataFrame, like: Any) -> Outcome | None:
    is_alike = (gains["key"] == like.key) & (gains["category"] == like.category)
    for row in gains[is_alike].itertuples():
        return Outcome(bool(row.holds), row.text, row.documents, row.p_adjusted, row.gain)
    return None


_OUTCOMES = {"effects": _effects, "contexts": _gains, "impact": _impact, "judges": _judges}
