"""The sections on a study file's exploratory tests, and on the estimates behind all its tests."""

from relctx.output.text import listed
from relctx.output.vocabulary import in_sentence
from relctx.report.evidence.gathering import Evidence
from relctx.report.parts.section import Content, Finding, Section
from relctx.report.parts.tables import unless_one_row
from relctx.report.sections.effects.tables import estimate_tables, tests_table
from relctx.report.sections.planned.hypotheses import particular_caveats

_CONTEXTS_NAMED = 8


def _content(evidence: Evidence) -> Content | None:
    if not (tests := evidence.tests_of("exploratory")):
        return None
    contexts = [
        in_sentence(evidence.vocabulary.context(test.planned.context))
        for test in tests
        if test.planned.context != "all"
    ]
    names = listed(list(dict.fromkeys(contexts)), most=_CONTEXTS_NAMED) or "feature"
    has_hypotheses = bool(evidence.tests_of("hypothesis"))
    introduction = [
        f"We {'also ' * has_hypotheses}explored differences by {names}. These tests were not "
        "guided by a hypothesis, so any finding needs to be confirmed on new data."
    ]
    found = [test for test in tests if test.verdict.is_found]
    if (tested := sum(test.verdict.is_tested for test in tests)) > 1:
        number = f"{len(found):,} {'was' if len(found) == 1 else 'were'}" if found else "none was"
        introduction.append(f"Of the {tested:,} tests, {number} significant.")
    findings = [
        Finding(
            test.planned.study,
            test.verdict.headline,
            [*test.verdict.details, *particular_caveats(evidence, test)],
        )
        for test in tests
        if test.verdict.is_found or not test.verdict.is_tested or tested == 1
    ]
    correction = "The adjusted p has Holm's correction over the exploratory tests."
    table = tests_table(evidence, tests, "exploratory", "Exploratory tests", correction)
    return Content(" ".join(introduction), findings, tables=[unless_one_row(table)])


def _estimates(evidence: Evidence) -> Content | None:
    found = [test for test in evidence.tests_of("exploratory") if test.verdict.is_found]
    tables = list(estimate_tables(evidence, [*evidence.tests_of("hypothesis"), *found]))
    tables = list(map(unless_one_row, tables))
    introduction = "The remaining tables hold the estimates behind these results."
    return Content(introduction, tables=tables) if tables else None


SECTION = Section("exploratory", "Exploratory analyses", _content)
ESTIMATES = Section("estimates", "Estimates in full", _estimates)
