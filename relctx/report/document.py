"""All of a report's parts, before they are written as a page or as files for a paper."""

from collections.abc import Iterator, Mapping, Sequence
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
    description: Description | None = None

    @classmethod
    def of_study_file(cls, description: Description, evidence: Evidence) -> Self:
        contents = ((section, section.content(evidence)) for section in PLANNED_SECTIONS)
        wants_thesis = any(result.settings.get("thesis") for result in evidence.main)
        appendices = [THESIS.content(evidence)] if wants_thesis else []
        return cls(
            description.title,
            [summarise_planned(evidence, study) for study in evidence.studies],
            [(section, content) for section, content in contents if content],
            list(methods(evidence, PLANNED_SECTIONS)),
            [(THESIS, content) for content in appendices if content],
            description,
        )

    @classmethod
    def of(cls, title: str, evidence: Evidence, appendices: Sequence[Section] = ()) -> Self:
        parts = {outcome: evidence.of_outcome(outcome) for outcome in evidence.outcomes}

        def filled(sections: Sequence[Section]) -> Iterator[tuple[Section, Content]]:
            for section in sections:
                if section in _FOR_EACH_OUTCOME:
                    yield from _for_each_outcome(section, parts)
                elif content := section.content(evidence):
                    yield section, content

        return cls(
            title,
            [summary for study in evidence.studies for summary in _summaries(study, parts)],
            list(filled(MAIN_SECTIONS)),
            list(methods(evidence, MAIN_SECTIONS)),
            list(filled(appendices)),
        )

    @property
    def references(self) -> list[Reference]:
        return cited(paragraph for chapter in self.methods for paragraph in chapter.paragraphs)

    def tables(self) -> Iterator[PaperTable]:
        for _, content in [*self.sections, *self.appendices]:
            yield from (*content.tables, *content.file_tables)

    def charts(self) -> Iterator[Chart]:
        yield from (summary.chart for summary in self.summaries if summary.chart)
        for _, content in [*self.sections, *self.appendices]:
            yield from content.all_charts


def _summaries(study: str, parts: Mapping[str, Evidence]) -> Iterator[Summary]:
    """A study's summary of each outcome. A caveat that several share stands in the first."""
    outcomes = [
        outcome
        for outcome, part in parts.items()
        if any(result.study == study for result in part.main)
    ]
    said: set[str] = set()
    for outcome in outcomes:
        summary = summarise(parts[outcome], study)
        caveats = [caveat for caveat in summary.caveats if caveat not in said]
        said.update(caveats)
        chart = summary.chart
        if chart and outcome != outcomes[0]:
            chart = _renamed(chart, file_name(outcome))
        yield replace(summary, label=_titled(study, outcome), chart=chart, caveats=caveats)


def _for_each_outcome(
    section: Section, parts: Mapping[str, Evidence]
) -> Iterator[tuple[Section, Content]]:
    """A section once for each outcome. The names of all but the first end in their outcome's."""
    contents = {
        outcome: content for outcome, part in parts.items() if (content := section.content(part))
    }
    taken: set[str] = set()
    for position, (outcome, content) in enumerate(contents.items()):
        titled = replace(section, heading=_titled(section.heading, outcome))
        if position == 0:
            yield titled, content
            continue
        suffix = file_name(outcome)
        if suffix in taken:  # Names in other alphabets can give one file name.
            suffix += f"--{position}"
        taken.add(suffix)
        yield replace(titled, name=f"{section.name}-{suffix}"), _marked(content, outcome, suffix)


def _marked(content: Content, outcome: str, suffix: str) -> Content:
    """The content with `suffix` in each file's name, and the outcome in each table's title."""

    renamed = {id(chart): _renamed(chart, suffix) for chart in content.all_charts}

    def charts(found: Sequence[Chart]) -> list[Chart]:
        return [renamed[id(chart)] for chart in found]

    def tables(found: Sequence[PaperTable]) -> list[PaperTable]:
        return [
            replace(table, name=f"{table.name}-{suffix}", title=_titled(table.title, outcome))
            for table in found
        ]

    return replace(
        content,
        findings=[replace(each, charts=charts(each.charts)) for each in content.findings],
        charts=charts(content.charts),
        file_charts=charts(content.file_charts),
        tables=tables(content.tables),
        file_tables=tables(content.file_tables),
    )


def _renamed(chart: Chart, suffix: str) -> Chart:
    return replace(chart, name=f"{chart.name}-{suffix}")


def _titled(title: str, outcome: str) -> str:
    return title if outcome == RELEVANT else f"{title} (outcome: {outcome})"
