"""The parts that charts share. Shapes, dashes or numbers repeat whatever a colour says."""

import re
import textwrap
from dataclasses import dataclass

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relctx.output.chart_style import GRID, SOFT
from relctx.output.text import visible

_WIDE_INCHES = 5.9
_PANEL_INCHES = (3.4, 2.5)
_PANEL_ROW_INCHES = 0.2


@dataclass(frozen=True)
class Chart:
    name: str
    """File name, without the extension."""
    description: str
    """The text that a screen reader says in its place, and its caption in `all.tex`."""
    figure: Figure

    @property
    def is_panel(self) -> bool:
        """Whether it is small enough to stand beside another chart."""
        return bool(self.figure.get_figwidth() < _WIDE_INCHES)


def file_name(*words: str) -> str:
    """Join words, which may be users' text, into a name that any file system and LaTeX accept."""
    slugs = (re.sub(r"[^a-z0-9]+", "-", word.lower()).strip("-")[:40] for word in words)
    return "-".join(slug or "x" for slug in slugs)


def omission(shown: int, total: int) -> str:
    """The words with which a chart says that it leaves out groups, or "" if it shows all."""
    return f"Shows {shown:,} of {total:,} groups." if shown < total else ""


def group_axes(gains: pd.DataFrame, row_inches: float, note: str) -> tuple[Figure, Axes, list[int]]:
    """Axes with a row for each group, under a heading for each context, and those rows' heights."""
    labels: list[tuple[str, bool]] = []
    heights = []
    for context, rows in gains.groupby("context", sort=False):
        if context != "all":
            labels.append((context, True))
        for group in rows["group"].unique():
            heights.append(len(labels))
            labels.append(("whole study", True) if context == "all" else (group, False))
    figure = Figure((_WIDE_INCHES, 1.1 + row_inches * len(labels)))
    axes = figure.subplots()
    study = shortened(gains["study"].iloc[0], 40)
    figure.suptitle(f"{study}. {note}" if note else study, x=0.01, ha="left", size=9, color=SOFT)
    axes.set_yticks(range(len(labels)), [shortened(text) for text, _ in labels])
    for tick, (_, is_heading) in zip(axes.get_yticklabels(), labels, strict=True):
        tick.set_fontweight("bold" if is_heading else "normal")
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return figure, axes, heights


def panel(title: str, subtitle: str, height: float = _PANEL_INCHES[1]) -> tuple[Figure, Axes]:
    """A small figure, as wide as one column of a paper. `height` is in inches."""
    lines = [line for part in subtitle.split("\n") for line in textwrap.wrap(visible(part), 56)]
    title_inches, line_inches = 0.22, 0.135
    top = title_inches + line_inches * len(lines)
    figure = Figure((_PANEL_INCHES[0], height + top - title_inches))
    inch = 1 / figure.get_figheight()
    figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - top * inch))
    figure.text(0.01, 1 - 0.03 * inch, shortened(title, 42), va="top", weight="bold", size=9)
    figure.text(0.01, 1 - title_inches * inch, "\n".join(lines), va="top", size=8, color=SOFT)
    return figure, figure.subplots()


def row_panel(title: str, subtitle: str, labels: list[str]) -> tuple[Figure, Axes]:
    """A small figure with a row for each label. The first row is at height 0, at the top."""
    figure, axes = panel(title, subtitle, 0.85 + _PANEL_ROW_INCHES * max(len(labels), 3))
    axes.set_yticks(range(len(labels)), [shortened(label, 18) for label in labels], size=8.5)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color=GRID)
    axes.set_axisbelow(True)
    return figure, axes


def shortened(text: str, longest: int = 22) -> str:
    """Cut a long name in the middle, since such names often differ at their ends."""
    text, half = visible(text), longest // 2
    return text if len(text) <= longest else f"{text[: longest - half - 1]}…{text[-half:]}"
