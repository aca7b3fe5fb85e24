"""The parts that charts share. Shapes, dashes or numbers repeat whatever a colour says.

A chart has no title, since its caption stands beside it. Long labels are wrapped, and not cut.
"""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from html import escape

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from relctx.output.chart_style import STYLE
from relctx.output.text import capitalised, visible

WIDE_INCHES = 5.9
COLUMN_INCHES = 3.3
"""A column of a two-column paper."""
_LINE_INCHES = 0.135
_LONGEST_LABEL = 120
_SVG_START = re.compile(r'.*?<svg[^>]*(viewBox="0 0 ([\d.]+) [\d.]+")[^>]*>', re.DOTALL)
_GROUP_ID = re.compile(r'<g id="[^"]*"')
_PIXELS_PER_POINT = 4 / 3


@dataclass(eq=False)
class Chart:
    """Findings may share a chart, so it equals only itself."""

    name: str
    """File name, without the extension."""
    description: str
    """Its caption."""
    figure: Figure

    @property
    def is_panel(self) -> bool:
        """Whether it fits one column of a paper."""
        return bool(self.figure.get_figwidth() < WIDE_INCHES)

    @cached_property
    def laid_out(self) -> Figure:
        """The figure with room for its labels.

        A figure with a layout engine of its own would be laid out, and drawn twice, for each file.
        """
        FigureCanvasSVG(self.figure)  # It measures text as both SVG and PDF print it.
        ConstrainedLayoutEngine().execute(self.figure)
        return self.figure


@contextmanager
def chart_style() -> Iterator[list[warnings.WarningMessage]]:
    """Draw and save charts within this. It collects warnings, such as of lacking glyphs."""
    with (
        matplotlib.style.context(["default", STYLE]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.filterwarnings("always", "Glyph")
        yield caught


def file_name(*words: str) -> str:
    """Join words, which may be users' text, into a name that any file system and LaTeX accept."""
    slugs = (re.sub(r"[^a-z0-9]+", "-", word.lower()).strip("-")[:40] for word in words)
    return "-".join(slug or "x" for slug in slugs)


def omission(shown: int, total: int) -> str:
    """The words with which a chart says that it leaves out groups, or "" if it shows all."""
    return f"It shows {shown:,} of {total:,} groups." if shown < total else ""


def panel(height: float) -> tuple[Figure, Axes]:
    """A small figure, as wide as one column of a paper. `height` is in inches."""
    figure = Figure((COLUMN_INCHES, height))
    return figure, figure.subplots()


def row_panel(labels: Sequence[str]) -> tuple[Figure, Axes]:
    """A small figure with a row for each label. The first row is at height 0, at the top."""
    texts = [wrapped(label) for label in labels]
    figure, axes = panel(0.6 + row_inches(texts) * max(len(texts), 2))
    label_rows(axes, texts)
    axes.grid(axis="x")
    return figure, axes


def row_inches(texts: Sequence[str]) -> float:
    """The height of a row that has room for the longest of some wrapped labels."""
    return 0.09 + _LINE_INCHES * (1 + max((text.count("\n") for text in texts), default=0))


def label_rows(axes: Axes, texts: Sequence[str]) -> None:
    axes.set_yticks(range(len(texts)), texts)
    axes.set_ylim(max(len(texts), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.yaxis.set_label_coords(0, 0.5)  # Otherwise the rows are measured again, for no label.


def wrapped(text: str, width: int = 22) -> str:
    """A label on lines of `width` characters. One as long as a paragraph loses its middle."""
    text, half = visible(text), _LONGEST_LABEL // 2
    if len(text) > _LONGEST_LABEL:
        text = f"{text[:half]}…{text[-half:]}"
    return textwrap.fill(text, width)


def axis_label(text: str, width: int = 44) -> str:
    return wrapped(capitalised(text), width)


def as_pdf(chart: Chart) -> bytes:
    from relctx.output.pdf_font import font_for  # It loads fontTools.

    figure, pdf = chart.laid_out, io.BytesIO()
    with matplotlib.rc_context({"font.sans-serif": [font_for(figure)]}):
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return pdf.getvalue()


def inline_svg(chart: Chart, number: int) -> str:
    """A chart as an SVG element. `number` makes its ids unique on a page, and repeatable."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": str(number)}):
        chart.laid_out.savefig(
            text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )

    def start(found: re.Match[str]) -> str:
        width = float(found[2]) * _PIXELS_PER_POINT
        label = escape(visible(chart.description))
        return f'<svg {found[1]} width="{width:.0f}" role="img" aria-label="{label}">'

    return _GROUP_ID.sub("<g", _SVG_START.sub(start, text.getvalue(), count=1))
