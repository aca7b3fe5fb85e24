"""The parts that charts share. Shapes, dashes or numbers repeat whatever a colour says."""

import re
import textwrap
from dataclasses import dataclass

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relctx.output.text import visible

_WIDE_INCHES = 5.9
_PANEL_INCHES = (3.4, 2.5)


@dataclass(frozen=True)
class Chart:
    name: str
    """File name, without the extension."""
    description: str
    """The text that a screen reader says in its place."""
    figure: Figure


def file_name(*words: str) -> str:
    """Join words, which may be users' text, into a name that any file system and LaTeX accept."""
    slugs = (re.sub(r"[^a-z0-9]+", "-", word.lower()).strip("-")[:40] for word in words)
    return "-".join(slug or "x" for slug in slugs)


def group_axes(gains: pd.DataFrame, row_inches: float) -> tuple[Figure, Axes, list[int]]:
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
    figure.suptitle(
        shortened(gains["study"].iloc[0], 70), x=0.01, ha="left", weight="bold", size=10
    )
    axes.set_yticks(range(len(labels)), [shortened(text) for text, _ in labels])
    for tick, (_, is_heading) in zip(axes.get_yticklabels(), labels, strict=True):
        tick.set_fontweight("bold" if is_heading else "normal")
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return figure, axes, heights


def panel(title: str, subtitle: str) -> tuple[Figure, Axes]:
    """A small figure, for a grid of them."""
    figure = Figure(_PANEL_INCHES)
    axes = figure.subplots()
    figure.suptitle(shortened(title, 38), x=0.02, ha="left", weight="bold", size=9)
    axes.set_title("\n".join(textwrap.wrap(shortened(subtitle, 80), 44)), size=8, color="#444444")
    return figure, axes


def shortened(text: str, longest: int = 22) -> str:
    """Cut a long name in the middle, since such names often differ at their ends."""
    text, half = visible(text), longest // 2
    return text if len(text) <= longest else f"{text[: longest - half - 1]}…{text[-half:]}"
