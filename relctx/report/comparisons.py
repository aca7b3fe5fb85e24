"""Setting each check's verdicts beside those of its main result."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from relctx.contexts.runs.freshness import Check
from relctx.output.effect_wording import p_text
from relctx.output.numbers import MISSING, intervals
from relctx.report.correction import corrected_together
from relctx.report.evidence import Evidence
from relctx.report.gain_rows import best_categories, marks, shown_gains
from relctx.report.paper_tables import WHOLE_STUDY
from relctx.report.studies import check_in_words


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
    alike: dict[tuple[str, str], list[Check]] = {}
    for check in evidence.checks:
        alike.setdefault((check.result.command, "\n".join(check.result.variant)), []).append(check)
    for checks in alike.values():
        changed = _with_checks(evidence, checks)
        for check in checks:
            study, command = check.result.study, check.result.command
            for subject, main, checked in _OUTCOMES[command](evidence, changed, check):
                if main or checked:
                    yield Comparison(study, command, check_in_words(check), subject, main, checked)


def _with_checks(evidence: Evidence, checks: Sequence[Check]) -> Evidence:
    """The evidence as it would be if the checks were the main results."""
    results = [check.result for check in checks]
    results += (own for own in evidence.main if all(own is not check.main for check in checks))
    keys = ["run_id", "study", "context"]
    chosen = pd.DataFrame([(own.run_id, own.study, own.context) for own in results], columns=keys)
    rows = {view: chosen.merge(whole, on=keys) for view, whole in evidence.whole_runs.items()}
    return replace(evidence, rows=corrected_together(rows, evidence.whole_runs))


_Pairs = Iterator[tuple[str, Outcome | None, Outcome | None]]


def _effects(evidence: Evidence, changed: Evidence, check: Check) -> _Pairs:
    main = evidence.of_context("effect_summary", check.main).itertuples()
    checked = changed.of_context("effect_summary", check.result).itertuples()
    for first, second in zip(main, checked, strict=True):
        subject = f"{_name(first.context)}: {first.question}"
        yield subject, _tested(first, first.judgements), _tested(second, second.judgements)


def _impact(evidence: Evidence, changed: Evidence, check: Check) -> _Pairs:
    [first] = evidence.of_context("context_impact", check.main).itertuples()
    [second] = changed.of_context("context_impact", check.result).itertuples()
    subject = f"{first.context}: prediction"
    yield subject, _tested(first, first.documents), _tested(second, second.documents)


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
    gains = shown_gains(evidence).query("study == @study and context == @context")
    columns = context.split(",")

    def key(group: str) -> str:
        values = next(csv.reader([group], skipinitialspace=True)) if len(columns) > 1 else [group]
        return str(sorted(zip(columns, values, strict=False)))

    texts = intervals(gains, "gain", "+z.1f") + marks(gains) if len(gains) else MISSING
    return gains.assign(key=gains["group"].map(key), text=texts)


def _gain(gains: pd.DataFrame, like: Any) -> Outcome | None:
    for row in gains[
        (gains["key"] == like.key) & (gains["category"] == like.category)
    ].itertuples():
        return Outcome(bool(row.holds), row.text, row.documents, row.p_adjusted, row.gain)
    return None


def _name(context: str) -> str:
    return WHOLE_STUDY if context == "all" else context


_OUTCOMES = {"effects": _effects, "contexts": _gains, "impact": _impact}
