"""All of a report's parts, before they are written as a page or as files for a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from relctx.report.charts import Chart
from relctx.report.evidence import Evidence
from relctx.report.methods import methods
from relctx.report.paper_tables import PaperTable
from relctx.report.references import Paragraph
from relctx.report.section import Content, Section
from relctx.report.sections import APPENDICES, MAIN_SECTIONS
from relctx.report.summary import Summary, summarise


@dataclass(frozen=True)
class Document:
    title: str
    summaries: list[Summary]
    sections: list[tuple[Section, Content]]
    methods: list[Paragraph]
    appendices: list[tuple[Section, Content]]

    @classmethod
    def of(cls, title: str, evidence: Evidence) -> Self:
        def filled(sections: Sequence[Section]) -> list[tuple[Section, Content]]:
            return [(each, content) for each in sections if (content := each.content(evidence))]

        summaries = [summarise(evidence, study) for study in evidence.studies]
        paragraphs = list(methods(evidence))
        return cls(title, summaries, filled(MAIN_SECTIONS), paragraphs, filled(APPENDICES))

    def tables(self) -> Iterator[PaperTable]:
        for _, content in [*self.sections, *self.appendices]:
            yield from (*content.tables, *content.file_tables)

    def charts(self) -> Iterator[Chart]:
        yield from (summary.chart for summary in self.summaries if summary.chart)
        for _, content in [*self.sections, *self.appendices]:
            yield from content.all_charts
