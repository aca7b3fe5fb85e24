"""The section on what each context changes, from `relctx effects`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from relctx.contexts.effects.analysis import EFFECTS, TABLES
from relctx.contexts.effects.verdicts import verdicts_of
from relctx.contexts.effects.wording.of_features import FeatureVerdict, slope_definition
from relctx.contexts.effects.wording.of_groups import GroupVerdict
from relctx.contexts.effects.wording.paper import BOUND_DEFINITION
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.notes import placed
from relctx.output.text import capitalised
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import with_basis
from relctx.report.parts.charts import Chart, file_name
from relctx.report.parts.meanings import explained
from relctx.report.parts.references import Paragraph
from relctx.report.parts.section import Answer, Content, Finding, Section
from relctx.report.sections.effects.charts import (
    association_chart,
    ends_chart,
    rate_chart,
    slope_chart,
)
from relctx.report.sections.effects.method import effect_method
from relctx.report.sections.effects.tables import effect_tables


def leading_slopes(evidence: Evidence) -> list[pd.DataFrame]:
    """The slopes of the clearest feature behind each significant result on features."""
    return [slopes for verdict in _verdicts(evidence) for slopes in _leaders(verdict)[:1]]


def _verdicts(evidence: Evidence, study: str | None = None) -> list[Verdict]:
    """The verdicts of one study, or of all. The evidence must be that of one outcome."""
    tables = {name: evidence.rows[f"effect_{name}"] for name in TABLES}
    if study is not None:
        tables["summary"] = evidence.of_study("effect_summary", study)
    return verdicts_of(
        tables,
        settings_of=lambda row: evidence.result(EFFECTS, row.study, row.context).settings,
        explain=lambda feature, category: explained(feature),
    )


def _leaders(verdict: Verdict) -> list[pd.DataFrame]:
    return verdict.leaders if isinstance(verdict, FeatureVerdict) else []


def _of_context(verdict: Verdict, verdicts: Sequence[Verdict]) -> list[GroupVerdict]:
    """The verdicts that compare the outcomes of the same groups as `verdict` has."""
    place = verdict.row.study, verdict.row.context
    return [
        each
        for each in verdicts
        if isinstance(each, GroupVerdict) and (each.row.study, each.row.context) == place
    ]


def _is_ordered(verdict: Verdict, verdicts: Sequence[Verdict]) -> bool:
    return any(each.is_along_order for each in _of_context(verdict, verdicts))


def _content(evidence: Evidence) -> Content | None:
    if not (verdicts := _verdicts(evidence)):
        return None
    found = [verdict for verdict in verdicts if verdict.is_found]
    tested = [verdict for verdict in verdicts if verdict.is_tested]
    introduction = [] if found else ["No effect is shown." if tested else "No test was possible."]
    if len(tested) > len(found):
        introduction.append(f"The table of tests has every result. {BOUND_DEFINITION}")
    if any(isinstance(verdict, FeatureVerdict) for verdict in tested):
        introduction.append(slope_definition(verdicts[0].outcome))
    return Content(
        " ".join(introduction),
        [_finding(evidence, verdict, verdicts) for verdict in found],
        tables=list(effect_tables(evidence, verdicts)),
        file_charts=list(_spare_charts(evidence, verdicts)),
    )


def _finding(evidence: Evidence, verdict: Verdict, verdicts: Sequence[Verdict]) -> Finding:
    """A context's groups are drawn once, beside the first finding that compares them."""
    row, is_ordered, charts = verdict.row, _is_ordered(verdict, verdicts), []
    if isinstance(verdict, FeatureVerdict):
        if verdict.leaders and row.context == "all":
            charts.append(association_chart(verdict))
        elif verdict.leaders:
            charts.append(slope_chart(evidence, verdict.leaders[0], is_ordered=is_ordered))
    elif verdict is next(each for each in _of_context(verdict, verdicts) if each.is_found):
        charts.append(rate_chart(evidence, verdict, is_ordered=is_ordered))
    headline = with_basis(verdict.headline, [evidence.result(EFFECTS, row.study, row.context)])
    return Finding(row.study, headline, verdict.details, charts)


def _spare_charts(evidence: Evidence, verdicts: Sequence[Verdict]) -> Iterator[Chart]:
    """The groups that are not shown to differ, and the slopes of each further finding."""
    for verdict in verdicts:
        is_ordered = _is_ordered(verdict, verdicts)
        tested = [each for each in _of_context(verdict, verdicts) if each.is_tested]
        if tested and verdict is tested[0] and not any(each.is_found for each in tested):
            yield rate_chart(evidence, verdict, is_ordered=is_ordered)
        elif isinstance(verdict, FeatureVerdict) and verdict.row.context != "all":
            for slopes in verdict.first_leaders[1:]:
                yield slope_chart(evidence, slopes, is_ordered=is_ordered)


def _answers(evidence: Evidence, study: str) -> Iterator[Answer]:
    for verdict in _verdicts(evidence, study):
        context = verdict.row.context
        if not verdict.is_tested:
            claim = f"{capitalised(verdict.measure)} could not be tested"
            yield Answer(context, claim, is_found=False)
            continue
        size = " ".join([*verdict.limits, verdict.size]).strip()
        yield Answer(
            context,
            verdict.short_claim,
            verdict.is_found,
            support=verdict.p_text,
            size=size if verdict.is_found else "",
            bound="" if verdict.is_found else size,
            topic=verdict.effect,
            scope=verdict.scope,
        )


def _caveats(evidence: Evidence, study: str) -> Iterator[str]:
    """The paper prints these too, so they have no advice."""
    texts = [verdict.caveats(with_advice=False) for verdict in _verdicts(evidence, study)]
    return placed(evidence.of_study("effect_summary", study), texts)


def _leading_chart(evidence: Evidence, study: str) -> Chart | None:
    """The chart of the most prominent finding, or else that of any context's groups."""
    verdicts = _verdicts(evidence, study)

    def rank(verdict: Verdict) -> tuple[bool, int, float, float]:
        p_value = verdict.row.p_value if verdict.is_tested else 1.0
        return not verdict.is_found, -verdict.prominence, p_value, -_spread(verdict)

    for verdict in sorted(verdicts, key=rank):
        is_ordered = _is_ordered(verdict, verdicts)
        if isinstance(verdict, FeatureVerdict) and verdict.leaders:
            chart = ends_chart(evidence, verdict, is_ordered=is_ordered)
        elif len(verdict.rates):
            chart = rate_chart(evidence, verdict, is_ordered=is_ordered)
        else:
            continue
        return replace(chart, name=file_name("summary", study))
    return None


def _spread(verdict: Verdict) -> float:
    """How far the groups' slopes of the clearest feature lie apart."""
    spreads = [each["slope"].max() - each["slope"].min() for each in _leaders(verdict)[:1]]
    return float(pd.Series(spreads, dtype=float).sum())


def _method(evidence: Evidence) -> Iterator[Paragraph]:
    parts = map(evidence.of_outcome, evidence.outcomes)
    return effect_method([verdict for part in parts for verdict in _verdicts(part)])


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
