"""The section on a study file's hypotheses: a paragraph and a figure for each."""

from collections.abc import Iterator, Sequence

from relctx.output.charts import file_name
from relctx.output.text import listed
from relctx.report.evidence.effect_tests import EffectTest
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import options_in_words
from relctx.report.parts.section import Content, Finding, Section
from relctx.report.parts.tables import unless_one_row
from relctx.report.references import Paragraph
from relctx.report.sections.effects.method import correction_method, effect_method
from relctx.report.sections.effects.section import Figures
from relctx.report.sections.effects.tables import tests_table
from relctx.report.sections.planned.checks import doubting_checks

_TOLD_ELSEWHERE = ("outcome", "order", "reference")
"""The options that a hypothesis's question, or the description of its groups, makes plain."""


def _content(evidence: Evidence) -> Content | None:
    if not (tests := evidence.tests_of("hypothesis")):
        return None
    figures = Figures()
    findings = [
        Finding(
            test.planned.study,
            test.verdict.headline,
            [*test.verdict.details, *_reservations(evidence, test)],
            figures.of(test.verdict, file_name("figure", test.name)),
            f"{test.name}: {test.planned.statement or f'Whether {test.verdict.subject}'}",
        )
        for test in tests
    ]
    correction = "The adjusted p has Holm's correction over the hypotheses."
    caption = "Tests of the hypotheses" if len(tests) > 1 else "Test of the hypothesis"
    table = tests_table(evidence, tests, "effects", caption, correction)
    return Content(findings=findings, tables=[unless_one_row(table)])


def _reservations(evidence: Evidence, test: EffectTest) -> Iterator[str]:
    """What keeps a reader from taking a result for more than it is."""
    yield from particular_caveats(evidence, test)
    if test.verdict.is_tested and not test.verdict.is_found:
        yield "This is no proof of absence: any effect within the intervals remains possible."
    if doubts := doubting_checks(evidence, test):
        noun = "check" if len(doubts) == 1 else "checks"
        yield f"The result was not fully confirmed by the {noun} {listed(doubts)}."


def particular_caveats(evidence: Evidence, test: EffectTest) -> list[str]:
    """A test's caveats, without those that the methods give for the whole study."""
    general = _general_caveats(evidence.tests)
    return [text for text in _caveats(test) if text not in general]


def _caveats(test: EffectTest) -> list[str]:
    """The methods on the data count the judgements whose pages were not saved."""
    return test.verdict.caveats(with_advice=False, with_unsaved=False)


def _general_caveats(tests: Sequence[EffectTest]) -> list[str]:
    """The caveats that hold for all of several tests, each of which has an answer."""
    if len(tests) < 2 or not all(test.verdict.is_tested for test in tests):
        return []
    first, *others = map(_caveats, tests)
    return [text for text in first if all(text in caveats for caveats in others)]


def _method(evidence: Evidence) -> Iterator[Paragraph]:
    if sentences := [*_questions(evidence), *_general_caveats(evidence.tests)]:
        yield [" ".join(sentences)]
    if not (tested := [test.verdict for test in evidence.tests if test.verdict.is_tested]):
        return
    yield from effect_method(tested, evidence.vocabulary)
    sizes = {
        kind: sum(test.verdict.is_tested for test in evidence.tests_of(kind))
        for kind in ("hypothesis", "exploratory")
    }
    families = [f"over the {sizes['hypothesis']} hypotheses"] * (sizes["hypothesis"] > 1)
    if sizes["exploratory"] > 1:
        apart = "separately " if families else ""
        families.append(f"{apart}over the {sizes['exploratory']} exploratory tests")
    checks = ""
    if evidence.tests_of("check") and sizes["hypothesis"] > 1:
        checks = "A robustness check took the place of its hypothesis in that correction."
    yield correction_method(tested, ", ".join(families), checks)


def _questions(evidence: Evidence) -> Iterator[str]:
    for test in evidence.tests_of("hypothesis"):
        options = options_in_words(evidence, test.result, test.planned.subset)
        if getattr(test.verdict, "only_feature", None):
            options.pop("features", None)
        choices = [words for option, words in options.items() if option not in _TOLD_ELSEWHERE]
        given = f", with {listed(choices)}" if choices else ""
        if test.verdict.reference is not None and test.planned.question != "trend":
            given += f", against the reference level “{test.verdict.group(test.verdict.reference)}”"
        yield f"For {test.name}, we tested whether {test.verdict.subject}{given}."


SECTION = Section("hypotheses", "Hypotheses", _content, method=_method)
