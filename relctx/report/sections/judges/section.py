"""The three sections of an audit. The first stands for all in the summary and the methods."""

from collections.abc import Callable, Iterator, Sequence

from relctx.contexts.judges.analysis import JUDGES, TABLES
from relctx.contexts.judges.wording.audit import Audit, audits_of
from relctx.contexts.judges.wording.of_agreement import agreement_sentences, ranking_sentences
from relctx.contexts.judges.wording.of_features import feature_sentences
from relctx.contexts.judges.wording.summary import headlines
from relctx.output.charts import Chart
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import with_basis
from relctx.report.parts.section import Answer, Content, Finding, Section
from relctx.report.sections.judges import charts, tables
from relctx.report.sections.judges.method import method_paragraphs


def _audits(evidence: Evidence) -> list[Audit]:
    return [
        audit
        for result in evidence.results(JUDGES)
        for audit in audits_of(
            {name: evidence.of_context(f"judge_{name}", result) for name in TABLES},
            result.settings,
            evidence.vocabulary,
        )
    ]


def _findings(
    evidence: Evidence,
    audits: Sequence[Audit],
    sentences: Callable[[Audit], Iterator[str]],
    *figures: Callable[[Audit], Chart | None],
) -> list[Finding]:
    findings = []
    for audit in audits:
        headline, *details = sentences(audit)
        result = evidence.result(JUDGES, audit.study, audit.context)
        drawn = [chart for figure in figures if (chart := figure(audit))]
        headline = with_basis(evidence, headline, [result])
        findings.append(Finding(audit.study, headline, details, drawn))
    return findings


def _agreement(evidence: Evidence) -> Content:
    audits, figures = _audits(evidence), (charts.agreement_chart, charts.confusion_chart)
    return Content(
        findings=_findings(evidence, audits, agreement_sentences, *figures),
        tables=[tables.agreement_table(evidence, audits)],
    )


def _features(evidence: Evidence) -> Content | None:
    if not (audits := [each for each in _audits(evidence) if each.bias["p_value"].notna().any()]):
        return None
    return Content(
        findings=_findings(evidence, audits, feature_sentences, charts.slopes_chart),
        tables=[tables.slopes_table(evidence, audits)],
    )


def _rankings(evidence: Evidence) -> Content | None:
    if not (audits := [each for each in _audits(evidence) if len(each.systems)]):
        return None
    shown = [tables.rankings_table(evidence, audits)]
    if scored := [each for each in audits if each.systems["estimate"].notna().any()]:
        shown.append(tables.systems_table(evidence, scored))
    findings = _findings(evidence, audits, ranking_sentences, charts.systems_chart)
    return Content(findings=findings, tables=shown)


def _answers(evidence: Evidence, study: str) -> Iterator[Answer]:
    for audit in _audits(evidence):
        if audit.study == study:
            for question, (first, *others) in headlines(audit).items():
                # Without a study file, the summary has a card for each context.
                card = question if evidence.description else audit.context
                yield Answer(card, first.removesuffix("."), True, size=" ".join(others))


SECTIONS = (
    Section(
        "judge-agreement",
        "How far do the judges agree with the reference?",
        _agreement,
        answers=_answers,
        method=lambda evidence: method_paragraphs(evidence, _audits(evidence)),
        analysis=JUDGES,
        settings=("resamples",),
    ),
    Section("judge-features", "What sways the judges?", _features),
    Section("judge-rankings", "Do the rankings of systems hold?", _rankings),
)
