"""All of a report's parts, before they are written as a page or as files for a paper."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from relctx.contexts.runs.variants import RELEVANT
from relctx.output.charts import Chart, file_name
from relctx.report.description import Description
from relctx.report.evidence.gathering import Evidence
from relctx.report.methods.chapters import Chapter, methods
from relctx.report.parts.section import Content, Section
from relctx.report.parts.tables import PaperTable
from relctx.report.references import Reference, cited
from relctx.report.sections import MAIN_SECTIONS, PLANNED_SECTIONS, THESIS
from relctx.report.sections.effects import section as effects
from relctx.report.sections.examples import section as examples
from relctx.report.summary import Summary, summarise, summarise_planned

_FOR_EACH_OUTCOME = (effects.SECTION, examples.SECTION)
"""Without a study file, these sections and the summaries take one outcome at a time."""


@dataclass(frozen=True)
class Document:
    title: str
    summaries: list[Summary]
    sections: list[tuple[Section, Content]]
    methods: list[Chapter]
    appendices: list[tuple[Section, Content]]
    description: Description | None

    @classmethod
    def of(cls, title: str, evidence: Evidence, *, with_thesis: bool) -> Self:
        sections = PLANNED_SECTIONS if evidence.description else MAIN_SECTIONS
        document = cls(
            title,
            [summary for study in evidence.studies for summary in _summaries(evidence, study)],
            list(_filled(sections, evidence)),
            list(methods(evidence, sections)),
            list(_filled([THESIS] if with_thesis else [], evidence)),
            evidence.description,
        )
        _number_namesakes(document.charts())
        return document

    @property
    def references(self) -> list[Reference]:
        return cited(paragraph for chapter in self.methods for paragraph in chapter.paragraphs)

    def tables(self) -> Iterator[PaperTable]:
        for _, content in [*self.sections, *self.appendices]:
            yield from (*content.tables, *content.file_tables)

    def charts(self) -> list[Chart]:
        leading = [summary.chart for summary in self.summaries if summary.chart]
        parts = [*self.sections, *self.appendices]
        return leading + [chart for _, content in parts for chart in content.all_charts]


def _summaries(evidence: Evidence, study: str) -> Iterator[Summary]:
    """A study's summary of each outcome. A caveat that several share stands in the first."""
    if evidence.description:
        yield summarise_planned(evidence, study)
        return
    tested = {result.outcome for result in evidence.main if result.study == study}
    outcomes = [outcome for outcome in evidence.outcomes if outcome in tested]
    said: set[str] = set()
    for outcome in outcomes:
        summary = summarise(evidence.of_outcome(outcome), study)
        caveats = [caveat for caveat in summary.caveats if caveat not in said]
        said.update(caveats)
        if summary.chart and outcome != outcomes[0]:
            summary.chart.name += f"-{file_name(outcome)}"
        yield replace(summary, label=_titled(study, outcome), caveats=caveats)


def _filled(sections: Sequence[Section], evidence: Evidence) -> Iterator[tuple[Section, Content]]:
    for section in sections:
        if section in _FOR_EACH_OUTCOME and not evidence.description:
            yield from _for_each_outcome(section, evidence)
        elif section.applies_to(evidence) and (content := section.content(evidence)):
            yield section, content


def _for_each_outcome(section: Section, evidence: Evidence) -> Iterator[tuple[Section, Content]]:
    """A section once for each outcome. The names of all but the first end in their outcome's."""
    contents = {
        outcome: content
        for outcome in evidence.outcomes
        if (content := section.content(evidence.of_outcome(outcome)))
    }
    taken: set[str] = set()
    for position, (outcome, content) in enumerate(contents.items()):
        titled = replace(section, heading=_titled(section.heading, outcome))
        if position > 0:
            suffix = file_name(outcome)
            if suffix in taken:  # Names in other alphabets can give one file name.
                suffix += f"--{position}"
            taken.add(suffix)
            titled = replace(titled, name=f"{section.name}-{suffix}")
            for chart in content.all_charts:
                chart.name += f"-{suffix}"
            for table in [*content.tables, *content.file_tables]:
                table.name, table.title = f"{table.name}-{suffix}", _titled(table.title, outcome)
        yield titled, content


def _number_namesakes(charts: Sequence[Chart]) -> None:
    """Different names of groups can give one file name. The later charts then get a number."""
    seen: Counter[str] = Counter()
    for chart in charts:
        seen[chart.name] += 1
        if seen[chart.name] > 1:
            chart.name += f"--{seen[chart.name]}"


def _titled(title: str, outcome: str) -> str:
    return title if outcome == RELEVANT else f"{title} (outcome: {outcome})"
