"""The section on a study file's checks: each hypothesis again, with another choice."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from relctx.contexts.effects.wording.of_features import FeatureVerdict
from relctx.contexts.effects.wording.of_groups import GroupVerdict
from relctx.contexts.effects.wording.verdict import Verdict, clearest_first
from relctx.output.numbers import MISSING, p_text
from relctx.report.evidence.effect_tests import EffectTest
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import check_in_words
from relctx.report.parts.section import Content, Finding, Section
from relctx.report.parts.tables import PaperTable, Row, table_of_rows
from relctx.report.sections.effects.tables import SIGNIFICANT, bound_cell, marked_p


class _Size(NamedTuple):
    value: float
    cell: str


_UNKNOWN = _Size(math.nan, MISSING)
_OUTCOMES = {
    (True, True): "remained significant",
    (True, False): "was no longer significant",
    (False, True): "became significant",
    (False, False): "was still not significant",
}
"""By whether the hypothesis and the check are significant."""


def checks_of(evidence: Evidence, hypothesis: EffectTest) -> list[EffectTest]:
    return [check for check in evidence.tests_of("check") if check.planned.of == hypothesis.name]


def agrees(hypothesis: EffectTest, check: EffectTest) -> bool:
    """Whether a check gives the same verdict, in the same direction."""
    is_same = check.verdict.is_tested and check.verdict.is_found == hypothesis.verdict.is_found
    return is_same and not _is_reversed(hypothesis.verdict, check.verdict)


def _content(evidence: Evidence) -> Content | None:
    checked = {test: checks_of(evidence, test) for test in evidence.tests_of("hypothesis")}
    if not (checked := {test: checks for test, checks in checked.items() if checks}):
        return None
    findings = []
    for hypothesis, checks in checked.items():
        sentences = (_sentence(evidence, hypothesis, check) for check in checks)
        findings.append(Finding(hypothesis.planned.study, "", [" ".join(sentences)]))
    return Content(findings=findings, tables=[_table(evidence, checked)])


def _sentence(evidence: Evidence, hypothesis: EffectTest, check: EffectTest) -> str:
    verdict = check.verdict
    choice = check_in_words(evidence, check.result, hypothesis.result, check.planned.subset)
    start = f"With {choice} (“{check.name}”)"
    if not verdict.is_tested:
        reason = " ".join(verdict.caveats(with_advice=False))
        return f"{start}, {hypothesis.name} could not be tested. {reason}"
    outcome = _OUTCOMES[hypothesis.verdict.is_found, verdict.is_found]
    if not hypothesis.verdict.is_tested:
        outcome = "was significant" if verdict.is_found else "was not significant"
    if _is_reversed(hypothesis.verdict, verdict):
        outcome = "was significant in the opposite direction"
    return f"{start}, the test of {hypothesis.name} {outcome} ({p_text(verdict.row.p_adjusted)})."


def _is_reversed(main: Verdict, check: Verdict) -> bool:
    both_found = main.is_found and check.is_found
    return both_found and _size(main, main).value * _size(check, main).value < 0


def _leading(verdict: Verdict) -> pd.DataFrame:
    """The row of the clearest size: a contrast, or in a whole study a slope. It may be lacking."""
    if isinstance(verdict, GroupVerdict):
        return clearest_first(verdict.pairs)[:1]
    assert isinstance(verdict, FeatureVerdict)
    for slopes in verdict.leaders[:1] or verdict.closest(bool(verdict.only_feature)):
        return (
            slopes if verdict.row.context == "all" else clearest_first(verdict.pairs_of(slopes))[:1]
        )
    return verdict.contrasts[:0]


def _size(verdict: Verdict, main: Verdict) -> _Size:
    """A verdict's estimate of the main result's clearest size."""
    if verdict.row.question != main.row.question:
        return _UNKNOWN
    rows, column, keys = verdict.contrasts, "difference", ["feature", "group", "versus"]
    if isinstance(verdict, GroupVerdict):
        rows, keys = verdict.pairs, ["group", "versus"]
    elif verdict.row.context == "all":
        rows, column, keys = verdict.all_slopes, "slope", ["feature"]
    leading = _leading(main)
    if leading.empty or rows.empty or not set(keys) <= set(leading):
        return _UNKNOWN
    if verdict.row.question != "trend":  # A trend has one row, whichever groups are its ends.
        rows = rows.merge(leading[keys])
    for row in rows.itertuples():
        value = getattr(row, column)
        return _Size(value, verdict.difference_scale.cell(value, row))
    return _UNKNOWN


def _size_name(verdict: Verdict) -> Iterator[str]:
    for row in _leading(verdict).itertuples():
        if isinstance(verdict, GroupVerdict):
            yield f"{verdict.difference_name}, {verdict.compared(row)}"
        else:
            pair = "" if verdict.row.context == "all" else f", {verdict.compared(row)}"
            yield f"slope of {verdict.vocabulary.feature(row.feature)}{pair}"


def _table(evidence: Evidence, checked: dict[EffectTest, list[EffectTest]]) -> PaperTable:
    rows, records, other_outcomes = [], [], []
    for hypothesis, checks in checked.items():
        title = ": ".join([hypothesis.name, *_size_name(hypothesis.verdict)])
        for test in [hypothesis, *checks]:
            verdict, size = test.verdict, _size(test.verdict, hypothesis.verdict)
            estimate = size.cell
            if size is _UNKNOWN and bound_cell(verdict):
                estimate = f"at most {bound_cell(verdict)}"
            name = "Main analysis" if test is hypothesis else test.name
            if verdict.outcome != hypothesis.verdict.outcome:
                name += "†"
                other_outcomes = [
                    "†\N{NO-BREAK SPACE}The estimate is for this check's own outcome."
                ]
            cells = {
                "Analysis": name,
                "n": f"{verdict.row.judgements:,}",
                "Estimate (95% CI)": estimate,
                "Adj. p": marked_p(verdict),
            }
            rows.append(Row(title, cells))
            numbers = ("judgements", "p_value", "p_adjusted", "significant", "bound")
            records.append(
                {"hypothesis": hypothesis.name, "name": test.name, "estimate": size.value}
                | {name: getattr(verdict.row, name) for name in numbers}
            )
    notes = [
        f"n counts the {evidence.vocabulary.plural('judgement')}. The estimate is that of the "
        "main analysis's clearest effect, and p is that of the whole test.",
        SIGNIFICANT if any(record["significant"] for record in records) else "",
        *other_outcomes,
    ]
    title = "Results of the checks"
    return table_of_rows("checks", title, notes, pd.DataFrame(records), rows, ("Analysis",))


SECTION = Section("checks", "Robustness checks", _content)
