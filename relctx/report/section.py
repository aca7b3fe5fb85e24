"""The declaration of a section of the report."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from relctx.contexts.runs.analysis import Analysis
from relctx.report.charts import Chart
from relctx.report.evidence import Evidence
from relctx.report.paper_tables import PaperTable


class Kind(IntEnum):
    """The kinds of finding, in the order in which the report lists them."""

    RESULT = 1
    COMPARISON = 2
    CAVEAT = 3


@dataclass(frozen=True)
class Finding:
    """A statement about one study, in plain sentences."""

    headline: str
    details: list[str]
    kind: Kind = Kind.RESULT


@dataclass(frozen=True)
class Content:
    """What stands under a section's heading: an introduction, then charts, then tables."""

    introduction: str = ""
    """Plain text, which the page escapes, or `markupsafe.Markup`."""
    charts: Sequence[Chart] = ()
    tables: Sequence[PaperTable] = ()
    has_panels: bool = False
    """Whether the charts are small, and stand side by side."""


@dataclass(frozen=True)
class Section:
    """One topic of the report. The page collects all findings first, and all methods last."""

    name: str
    """The id of its HTML element."""
    heading: str
    content: Callable[[Evidence], Content | None]
    """Returns None to leave the section off the page."""
    findings: Callable[[Evidence, str], Iterable[Finding]] = lambda evidence, study: ()
    method: Callable[[Evidence], Iterable[str]] = lambda evidence: ()
    """Returns paragraphs."""
    analysis: Analysis | None = None
    """The analysis whose results the evidence must hold."""
    settings: tuple[str, ...] = ()
    """The names of the stored settings that the report states for each run."""
