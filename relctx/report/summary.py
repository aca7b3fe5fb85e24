"""The report's first screen: each study in one line, a verdict for each context, and a chart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from relctx.contexts.gains.analysis import GAINS
from relctx.contexts.runs.freshness import Result
from relctx.output.text import column_in_words
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import study_line, with_basis
from relctx.report.parts.charts import Chart
from relctx.report.parts.section import Answer
from relctx.report.sections import SECTIONS

_UNTESTED = "Not tested for an effect. The command relctx effects does that."


@dataclass(frozen=True)
class Verdict:
    """All that the tests say about one context."""

    context: str
    found: list[Answer]
    rest: str
    """Sentences on what was not found or not tested, and on the judgements that were kept."""


@dataclass(frozen=True)
class Summary:
    study: str
    line: str
    verdicts: list[Verdict]
    """The contexts with an effect come first, and the overall verdict last."""
    chart: Chart | None
    caveats: list[str]


def summarise(evidence: Evidence, study: str) -> Summary:
    answers = [answer for section in SECTIONS for answer in section.answers(evidence, study)]
    results = [result for result in evidence.main if result.study == study]
    contexts = dict.fromkeys(result.context for result in results)
    verdicts = [
        _verdict(context, [answer for answer in answers if answer.context == context], results)
        for context in sorted(contexts, key=lambda context: _rank(context, answers))
    ]
    charts = (section.leading_chart(evidence, study) for section in SECTIONS)
    caveats = [caveat for section in SECTIONS for caveat in section.caveats(evidence, study)]
    chart = next(filter(None, charts), None)
    line = study_line(evidence, study)
    return Summary(study, line, verdicts, chart, list(dict.fromkeys(caveats)))


def _rank(context: str, answers: Sequence[Answer]) -> tuple[bool, bool]:
    is_found = any(answer.is_found for answer in answers if answer.context == context)
    return context == "all", not is_found


def _verdict(context: str, answers: Sequence[Answer], results: Sequence[Result]) -> Verdict:
    answers = _with_scope_once(answers)
    found = [answer for answer in answers if answer.is_found]
    rest = " ".join(_not_found(answers)) if answers else _UNTESTED
    rest = with_basis(rest, [result for result in results if _answered_under(result) == context])
    name = "overall" if context == "all" else column_in_words(context)
    return Verdict(name, found, rest.lstrip())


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


def _not_found(answers: Sequence[Answer]) -> Iterator[str]:
    """The effects that are not shown, in one sentence for each scope, and how large they may be."""
    missed = [answer for answer in answers if not answer.is_found]
    by_scope: dict[str, list[Answer]] = {}
    for answer in missed:
        if answer.topic:
            by_scope.setdefault(answer.scope, []).append(answer)
    for scope, alike in by_scope.items():
        topics = " or ".join(f"{answer.topic} ({answer.support})" for answer in alike)
        yield f"Not shown: {topics}, {scope}." if scope else f"Not shown: {topics}."
        yield from (answer.bound for answer in alike if answer.bound)
    for answer in missed:
        if not answer.topic:
            yield answer.sentence
            if answer.bound:
                yield answer.bound
