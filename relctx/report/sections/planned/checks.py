"""The section on a study file's checks: each hypothesis again, with another choice."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.wording.of_features import FeatureVerdict
from relctx.contexts.effects.wording.of_groups import GroupVerdict
from relctx.contexts.effects.wording.verdict import GROUPS_NAMED, Verdict
from relctx.output.numbers import MISSING, p_cell, p_text
from relctx.output.text import listed
from relctx.report.evidence.effect_tests import EffectTest
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import check_in_words
from relctx.report.parts.section import Content, Finding, Section
from relctx.report.parts.tables import ADJUSTED_P, PaperTable, Row, table_of_rows


class _Size(NamedTuple):
    """One estimate of a test."""

    name: str
    value: float
    cell: str
    p_adjusted: float


_OUTCOMES = {
    (True, True): "remained significant",
    (True, False): "was no longer significant",
    (False, True): "became significant",
    (False, False): "was still not significant",
}
"""By whether the hypothesis and the check are significant."""


def checks_of(evidence: Evidence, hypothesis: EffectTest) -> list[EffectTest]:
    return [check for check in evidence.tests_of("check") if check.planned.of == hypothesis.name]


def doubting_checks(evidence: Evidence, hypothesis: EffectTest) -> list[str]:
    """The quoted names of the checks that give another verdict, or lose a significant estimate."""
    main = hypothesis.verdict

    def agrees(check: Verdict) -> bool:
        is_same = check.is_tested and check.is_found == main.is_found
        return is_same and not _is_reversed(main, check) and not _lost(main, check)

    checks = checks_of(evidence, hypothesis)
    return [f"“{check.name}”" for check in checks if not agrees(check.verdict)]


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
    sentence = f"{start}, the test of {hypothesis.name} {outcome} ({verdict.support})"
    if lost := _lost(hypothesis.verdict, verdict):
        sentence += f", but not for {listed([f'“{name}”' for name in lost])}"
    return f"{sentence}."


def _lost(main: Verdict, check: Verdict) -> list[str]:
    """The significant estimates that a check does not confirm, although its test is significant."""
    if not (main.is_found and check.is_found):
        return []
    found = [size.name for size in _sizes(main, main) if size.p_adjusted <= ALPHA]
    sizes = _sizes(check, main)
    return [size.name for size in sizes if size.name in found and size.p_adjusted > ALPHA]


def _is_reversed(main: Verdict, check: Verdict) -> bool:
    """Whether a significant estimate of the main result is significant the other way round."""
    if not (main.is_found and check.is_found):
        return False
    found = {size.name: size.value for size in _sizes(main, main) if size.p_adjusted <= ALPHA}
    return any(
        size.p_adjusted <= ALPHA and size.value * found.get(size.name, 0) < 0
        for size in _sizes(check, main)
    )


def _sizes(verdict: Verdict, main: Verdict) -> Iterator[_Size]:
    """A verdict's estimates of all that the main result's sentences describe."""

    def size(name: str, value: float, row: Any, p_adjusted: float) -> _Size:
        return _Size(name, value, verdict.difference_scale.cell(value, row), p_adjusted)

    def of_contrasts(rows: pd.DataFrame, start: str = "") -> Iterator[_Size]:
        for row in rows.itertuples():
            p_adjusted = verdict.row.p_adjusted if verdict.estimate else row.p_adjusted
            yield size(start + verdict.compared(row), row.difference, row, p_adjusted)

    is_alike = (verdict.row.context, verdict.row.question) == (main.row.context, main.row.question)
    model = main if is_alike else verdict
    if isinstance(verdict, GroupVerdict) and isinstance(model, GroupVerdict):
        yield from of_contrasts(_same_pairs(verdict.pairs, model.described(model.pairs)))
    if not (isinstance(verdict, FeatureVerdict) and isinstance(model, FeatureVerdict)):
        return
    for described in model.first_leaders or model.closest(bool(model.only_feature)):
        name = described["feature"].iloc[0]
        label = verdict.vocabulary.feature(name)
        slopes = verdict.all_slopes[verdict.all_slopes["feature"] == name]
        if verdict.row.context == "all":
            yield from (size(label, row.slope, row, row.p_adjusted) for row in slopes.itertuples())
        elif len(slopes) and len(pairs := verdict.pairs_of(slopes)):
            chosen = _same_pairs(pairs, model.described(model.pairs_of(described)))
            yield from of_contrasts(chosen, f"{label}, ")
        else:  # Only slopes that are shown to differ have their differences estimated.
            for row in slopes[:GROUPS_NAMED].itertuples():
                yield size(f"{label}, {verdict.group(row.group)}", row.slope, row, math.nan)


def _same_pairs(pairs: pd.DataFrame, described: pd.DataFrame) -> pd.DataFrame:
    """An only contrast, such as a trend's, counts whichever groups it names."""
    return pairs if len(pairs) <= 1 else pairs.merge(described[["group", "versus"]])


def _unit(verdict: Verdict) -> str:
    if isinstance(verdict, GroupVerdict):
        return verdict.difference_name
    differences = "" if verdict.row.context == "all" else ", or their differences"
    return f"slopes of {verdict.words.noun}{differences}"


def _table(evidence: Evidence, checked: dict[EffectTest, list[EffectTest]]) -> PaperTable:
    """Each analysis has a heading with its own outcome and overall p, above its estimates."""
    rows, records = [], []
    for hypothesis, checks in checked.items():
        for test in [hypothesis, *checks]:
            verdict = test.verdict
            name = "main analysis" if test is hypothesis else f"“{test.name}”"
            facts = [f"n = {verdict.row.judgements:,}"]
            facts += [f"overall {p_text(verdict.row.p_adjusted)}"] if verdict.is_tested else []
            title = f"{hypothesis.name}, {name} ({'; '.join(facts)}): {_unit(verdict)}"
            sizes = list(_sizes(verdict, hypothesis.verdict))
            numbers = ("outcome", "judgements", "p_value", "p_adjusted", "significant", "bound")
            record = {"hypothesis": hypothesis.name, "name": test.name}
            record |= {column: getattr(verdict.row, column) for column in numbers}
            for size in sizes or [_Size(MISSING, math.nan, MISSING, math.nan)]:
                cells = {
                    "Effect": size.name,
                    "Estimate (95% CI)": size.cell,
                    ADJUSTED_P: p_cell(size.p_adjusted),
                }
                rows.append(Row(title, cells))
                records.append(record | {"quantity": size.name, "estimate": size.value})
    notes = [f"n counts the {evidence.vocabulary.plural('judgement')}. Every p is adjusted."]
    title = "Estimates under each check"
    return table_of_rows("checks", title, notes, pd.DataFrame(records), rows, ("Effect",))


SECTION = Section("checks", "Robustness checks", _content)
