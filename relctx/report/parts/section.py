"""The declaration of a section of the report."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from relctx.contexts.runs.analysis import Analysis
from relctx.output.charts import Chart
from relctx.report.evidence.gathering import Evidence
from relctx.report.parts.example_pages import Examples
from relctx.report.parts.tables import PaperTable
from relctx.report.references import Paragraph


@dataclass(frozen=True)
class Answer:
    """What one test says about one context, in the few words that the summary has room for."""

    context: str
    claim: str
    """A sentence without the context's name and the full stop. It is bold if it was found."""
    is_found: bool
    support: str = ""
    """The evidence, such as "p = 0.41"."""
    size: str = ""
    """Sentences that say how large a found effect is, or how large another could be."""
    topic: str = ""
    """The effect that was looked for, such as "a trend". The summary names all those that are not
    shown in one sentence, in place of their claims."""
    scope: str = ""
    """For whom the answer holds, such as "across 24 participants and 561 pages"."""

    @property
    def grounds(self) -> str:
        """The evidence and its scope."""
        return "; ".join(filter(None, [self.support, self.scope]))


@dataclass(frozen=True)
class Finding:
    """A statement about one study in plain sentences, with the charts that show it."""

    study: str
    headline: str
    details: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    """Findings that hold the very same chart share it."""
    title: str = ""
    """The heading of a hypothesis."""
    page_note: str = ""
    """What the page adds for the analyst. It does not belong in a paper."""


@dataclass(frozen=True)
class Content:
    """What stands under a section's heading, in this order."""

    introduction: str = ""
    findings: Sequence[Finding] = ()
    examples: Sequence[Examples] = ()
    charts: Sequence[Chart] = ()
    tables: Sequence[PaperTable] = ()
    file_charts: Sequence[Chart] = ()
    """Charts that are written only as files, because they show no finding."""
    file_tables: Sequence[PaperTable] = ()
    """Tables that are written only as files, because the page shows their rows in another form."""
    paper_charts: Sequence[Chart] = ()
    """If there are any, a paper has these narrower charts in place of `charts`."""
    page_note: str = ""
    """What the page adds to the introduction for the analyst."""

    @property
    def all_charts(self) -> list[Chart]:
        of_findings = dict.fromkeys(chart for finding in self.findings for chart in finding.charts)
        return [*of_findings, *self.charts, *self.file_charts, *self.paper_charts]


@dataclass(frozen=True)
class Section:
    """One topic of the report. Its functions that take a study's name feed the summary."""

    name: str
    """The id of its HTML element."""
    heading: str
    content: Callable[[Evidence], Content | None]
    """Returns None to leave the section off the page."""
    answers: Callable[[Evidence, str], Iterable[Answer]] = lambda evidence, study: ()
    caveats: Callable[[Evidence, str], Iterable[str]] = lambda evidence, study: ()
    leading_chart: Callable[[Evidence, str], Chart | None] = lambda evidence, study: None
    """The summary shows that of the first section which has one."""
    method: Callable[[Evidence], Iterable[Paragraph]] = lambda evidence: ()
    analysis: Analysis | None = None
    """The analysis without whose results the section has only its method."""
    settings: tuple[str, ...] = ()
    """The names of the stored settings that the report states for each run."""
    is_in_paper: bool = True
    is_subsection: bool = False
    """Whether it stands under the section before it, and not in the table of contents."""

    def applies_to(self, evidence: Evidence, study: str | None = None) -> bool:
        """Whether its analysis has a result, for the given study or for any."""
        if self.analysis is None:
            return True
        return any(study in (None, result.study) for result in evidence.results(self.analysis))
