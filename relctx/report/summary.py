"""The report's first screen: each study in one line, a verdict for each context, and a chart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from relctx.contexts.gains.analysis import GAINS
from relctx.contexts.runs.freshness import Result
from relctx.output.charts import Chart
from relctx.output.text import capitalised, listed
from relctx.report.evidence.effect_tests import EffectTest
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import study_line, with_basis
from relctx.report.grouping import grouped
from relctx.report.parts.section import Answer
from relctx.report.sections import PLANNED_SECTIONS, SECTIONS
from relctx.report.sections.planned.checks import checks_of, doubting_checks

_UNTESTED = "Not tested for an effect. The command relctx effects does that."


@dataclass(frozen=True)
class Verdict:
    """All that the tests say about one context, or about one hypothesis."""

    context: str
    found: list[Answer]
    rest: str
    """Sentences on what was not found or not tested, and on the judgements that were kept."""
    question: str = ""
    """The author's statement of a hypothesis."""


@dataclass(frozen=True)
class Summary:
    name: str
    label: str
    """What the page calls the study."""
    line: str
    verdicts: list[Verdict]
    """The contexts with an effect come first, and the overall verdict last."""
    chart: Chart | None
    caveats: list[str]


def summarise(evidence: Evidence, study: str) -> Summary:
    sections = [section for section in SECTIONS if section.applies_to(evidence, study)]
    answers = [answer for section in sections for answer in section.answers(evidence, study)]
    results = [result for result in evidence.main if result.study == study]
    contexts = dict.fromkeys(result.context for result in results)
    verdicts = [
        _verdict(evidence, context, [each for each in answers if each.context == context], results)
        for context in sorted(contexts, key=lambda context: _rank(context, answers))
    ]
    charts = (section.leading_chart(evidence, study) for section in sections)
    caveats = [caveat for section in sections for caveat in section.caveats(evidence, study)]
    chart = next(filter(None, charts), None)
    line = study_line(evidence, study)
    return Summary(study, study, line, verdicts, chart, list(dict.fromkeys(caveats)))


def summarise_planned(evidence: Evidence, study: str) -> Summary:
    """The answer to each hypothesis, then any exploratory findings, and the other analyses."""
    tests = [test for test in evidence.tests if test.planned.study == study]
    verdicts = [
        _of_hypothesis(evidence, test) for test in tests if test.planned.kind == "hypothesis"
    ]
    if explored := [test.verdict for test in tests if test.planned.kind == "exploratory"]:
        found = [each for each in explored if each.is_found]
        answers = [Answer("", each.claim, True, each.significance) for each in found]
        rest = "" if found else "No exploratory test reached significance."
        verdicts.append(Verdict("Exploratory", answers, rest))
    for section in (each for each in PLANNED_SECTIONS if each.applies_to(evidence, study)):
        for answer in section.answers(evidence, study):
            name = capitalised(_name(evidence, answer.context))
            verdicts.append(Verdict(name, [answer] * answer.is_found, _not_found([answer])))
    label = capitalised(evidence.vocabulary.label(study))
    return Summary(study, label, study_line(evidence, study), verdicts, None, [])


def _of_hypothesis(evidence: Evidence, test: EffectTest) -> Verdict:
    verdict, checked = test.verdict, ""
    if doubts := doubting_checks(evidence, test):
        checked = f"Not fully confirmed by {listed(doubts)}."
    elif checks := checks_of(evidence, test):
        checked = f"The verdict is the same under {listed([f'“{each.name}”' for each in checks])}."
    if not verdict.is_found:
        return Verdict(test.name, [], f"{verdict.sentence} {checked}", test.planned.statement)
    size = " ".join([*verdict.limits, verdict.size])
    answer = Answer("", verdict.claim, True, verdict.support, size, scope=verdict.scope)
    return Verdict(test.name, [answer], checked, test.planned.statement)


def _rank(context: str, answers: Sequence[Answer]) -> tuple[bool, bool]:
    is_found = any(answer.is_found for answer in answers if answer.context == context)
    return context == "all", not is_found


def _verdict(
    evidence: Evidence, context: str, answers: Sequence[Answer], results: Sequence[Result]
) -> Verdict:
    answers = _with_scope_once(answers)
    found = [answer for answer in answers if answer.is_found]
    rest = _not_found(answers) if answers else _UNTESTED
    behind = [result for result in results if _answered_under(result) == context]
    return Verdict(_name(evidence, context), found, with_basis(evidence, rest, behind))


def _name(evidence: Evidence, context: str) -> str:
    return "overall" if context == "all" else evidence.vocabulary.context(context)


def _with_scope_once(answers: Sequence[Answer]) -> list[Answer]:
    """If a context's answers all have one scope, only the first that is printed states it."""
    scoped = [answer for answer in answers if answer.scope]
    first = next((answer for answer in scoped if answer.is_found), None)
    if first is None or any(answer.scope != first.scope for answer in scoped):
        return list(answers)
    return [answer if answer is first else replace(answer, scope="") for answer in answers]


def _answered_under(result: Result) -> str:
    """The gains of all contexts give one answer, for the whole study."""
    return "all" if result.command == GAINS.command else result.context


def _not_found(answers: Sequence[Answer]) -> str:
    """The effects that are not shown, in one sentence for each scope, and how large they may be."""
    missed = [answer for answer in answers if not answer.is_found]
    by_scope = grouped((answer for answer in missed if answer.topic), lambda answer: answer.scope)
    sentences = []
    for scope, alike in by_scope.items():
        topics = " or ".join(f"{answer.topic} ({answer.support})" for answer in alike)
        sentences.append(f"Not shown: {topics}, in {scope}." if scope else f"Not shown: {topics}.")
        sentences += (answer.size for answer in alike)
    sentences += (f"{answer.claim}." for answer in missed if not answer.topic)
    return " ".join(filter(None, sentences))
