"""The section on what each context changes, where no study file says what was asked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.effects.wording.figures import ends_chart, figure_of, slope_chart
from relctx.contexts.effects.wording.of_features import FeatureVerdict
from relctx.contexts.effects.wording.of_groups import GroupVerdict
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.charts import Chart, file_name
from relctx.output.notes import first_notes, placed
from relctx.report.evidence.effect_tests import EffectTest
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import with_basis
from relctx.report.parts.section import Answer, Content, Finding, Section
from relctx.report.parts.tables import PaperTable
from relctx.report.references import Paragraph
from relctx.report.sections.effects.method import correction_method, effect_method
from relctx.report.sections.effects.tables import estimate_tables, tests_table, values_key

_FAMILIES = "over the contexts reported, for each question, outcome and study"


class Figures:
    """Draws each test's figure. Tests of the same groups and values share one."""

    def __init__(self) -> None:
        self._drawn: dict[object, Chart | None] = {}

    def is_drawn(self, verdict: Verdict) -> bool:
        return self._key(verdict) in self._drawn

    def of(self, verdict: Verdict, name: str = "") -> list[Chart]:
        """`name` replaces the name of the figure's file."""
        if not self.is_drawn(verdict):
            chart = self._drawn[self._key(verdict)] = figure_of(verdict)
            if chart and name:
                chart.name = name
        return list(filter(None, [self._drawn[self._key(verdict)]]))

    @staticmethod
    def _key(verdict: Verdict) -> object:
        return values_key(verdict) if isinstance(verdict, GroupVerdict) else id(verdict)


def _verdicts(evidence: Evidence, study: str | None = None) -> list[Verdict]:
    return [test.verdict for test in evidence.tests if study in (None, test.planned.study)]


def _content(evidence: Evidence) -> Content | None:
    if not (tests := evidence.tests):
        return None
    figures = Figures()
    found = [test for test in tests if test.verdict.is_found]
    findings = [_finding(evidence, test, figures) for test in found]
    introduction = "No test was possible."
    if any(test.verdict.is_tested for test in tests):
        introduction = "" if found else "No test was significant."
    return Content(
        introduction,
        findings,
        tables=[_tests(evidence, tests), *estimate_tables(evidence, tests)],
        file_charts=list(_spare_charts(tests, figures)),
    )


def _finding(evidence: Evidence, test: EffectTest, figures: Figures) -> Finding:
    headline = with_basis(evidence, test.verdict.headline, [test.result])
    return Finding(test.planned.study, headline, test.verdict.details, figures.of(test.verdict))


def _tests(evidence: Evidence, tests: Sequence[EffectTest]) -> PaperTable:
    correction = f"The adjusted p has Holm's correction {_FAMILIES}."
    table = tests_table(evidence, tests, "effects", "Tests of effects", correction)
    verdicts = [test.verdict for test in tests]
    texts = [[*each.limits, *each.caveats(with_advice=False)] for each in verdicts]
    caption = " ".join([table.caption, *first_notes(list(placed(table.data, texts)))])
    return replace(table, caption=with_basis(evidence, caption, evidence.results(EFFECTS)))


def _spare_charts(tests: Sequence[EffectTest], figures: Figures) -> Iterator[Chart]:
    """The groups that are not shown to differ, and the slopes of each further finding."""
    for verdict in (test.verdict for test in tests if test.verdict.is_tested):
        if isinstance(verdict, GroupVerdict) and not figures.is_drawn(verdict):
            yield from figures.of(verdict)
        elif isinstance(verdict, FeatureVerdict) and verdict.row.context != "all":
            yield from (slope_chart(verdict, slopes) for slopes in verdict.first_leaders[1:])


def _answers(evidence: Evidence, study: str) -> Iterator[Answer]:
    for verdict in _verdicts(evidence, study):
        if not verdict.is_tested:
            yield Answer(verdict.row.context, verdict.claim, is_found=False)
            continue
        size = " ".join([*verdict.limits, verdict.size]).strip()
        yield Answer(
            verdict.row.context,
            verdict.claim,
            verdict.is_found,
            support=verdict.support,
            size=size,
            topic=verdict.effect,
            scope=verdict.scope,
        )


def _caveats(evidence: Evidence, study: str) -> Iterator[str]:
    texts = [verdict.caveats(with_advice=False) for verdict in _verdicts(evidence, study)]
    return placed(evidence.of_study("effect_summary", study), texts)


def _leading_chart(evidence: Evidence, study: str) -> Chart | None:
    """The chart of the most prominent finding, or else that of any context's groups.

    Of equal findings, it takes that whose groups' slopes lie furthest apart.
    """

    def rank(verdict: Verdict) -> tuple[bool, int, float, float]:
        p_value = verdict.row.p_value if verdict.is_tested else 1.0
        leaders = verdict.leaders[:1] if isinstance(verdict, FeatureVerdict) else []
        spread = np.nansum([each["slope"].max() - each["slope"].min() for each in leaders])
        return not verdict.is_found, -verdict.prominence, p_value, -spread

    for verdict in sorted(_verdicts(evidence, study), key=rank):
        if not isinstance(verdict, FeatureVerdict):
            chart = figure_of(verdict)
        else:
            chart = ends_chart(verdict) if verdict.leaders else None
        if chart:
            return replace(chart, name=file_name("summary", study))
    return None


def _method(evidence: Evidence) -> Iterator[Paragraph]:
    if not (tested := [verdict for verdict in _verdicts(evidence) if verdict.is_tested]):
        return
    yield from effect_method(tested, evidence.vocabulary)
    families = [(each.row.study, each.row.outcome, each.row.question) for each in tested]
    yield correction_method(tested, _FAMILIES if len(set(families)) < len(families) else "")


SECTION = Section(
    "effects",
    "What changed, and by how much",
    _content,
    answers=_answers,
    caveats=_caveats,
    leading_chart=_leading_chart,
    method=_method,
    analysis=EFFECTS,
    settings=("outcome", "adjust", "cluster", "fixed", "order", "reference", "resamples"),
)
