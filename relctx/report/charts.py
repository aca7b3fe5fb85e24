"""A report's charts. Colour never carries a meaning alone: shapes, dashes or numbers repeat it."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from relctx.contexts.protocol.results import COMBINED
from relctx.output.chart_style import BLUE, GREY, ORANGE
from relctx.output.text import visible
from relctx.report.evidence import GROUP, Evidence
from relctx.report.paper_tables import pivot
from relctx.report.trends import Trend, trends

_SERIES = [
    *((BLUE, "o", "-"), (ORANGE, "s", "--"), ("#009e73", "^", ":")),
    *(("#cc79a7", "D", "-."), ("#000000", "v", "-"), ("#e69f00", "X", "--")),
]
_DIVERGING = LinearSegmentedColormap.from_list("gain", ["#e69f00", "#ffffff", BLUE])
_WIDE, _PANEL = 5.9, (3.4, 2.5)  # inches
_ROWS_PER_CHART = 32
_LONGEST_LABEL = 22
_LEAST_COLOR_RANGE = 25
"""Points. Scaled to a small maximum, noise would look strong."""


@dataclass(frozen=True)
class Chart:
    kind: str
    name: str
    """Of its file."""
    description: str
    figure: Figure


def draw_charts(evidence: Evidence) -> Iterator[Chart]:
    modelled = evidence.modelled
    limits = (min(modelled["ci_low"].min(), -5) - 2, max(modelled["ci_high"].max(), 5) + 2)
    for study, gains in modelled.groupby("study", sort=False):
        numbers = gains.groupby(GROUP, sort=False).ngroup() // _ROWS_PER_CHART
        for part, rows in gains.groupby(numbers):
            name = f"{_slug(study)}{f'-{part + 1}' * bool(part)}"
            yield Chart(
                "gains", f"gains-{name}", f"Held-out gains of {study}", _intervals(rows, limits)
            )
            yield Chart(
                "heat",
                f"heat-map-{name}",
                f"Held-out gains of {study} by category",
                _heat_map(rows, modelled["gain"].abs().max()),
            )
    for row in evidence.impact[evidence.impact["permutations"] > 0].itertuples():
        shuffles = evidence.shuffles.query("study == @row.study and context == @row.context")[
            "gain"
        ]
        name = f"impact-{_slug(row.study)}-{_slug(row.context)}"
        yield Chart("impact", name, f"{row.context} against its shuffles", _shuffles(row, shuffles))
    for trend in trends(evidence) if len(modelled) else ():
        name = "-".join(map(_slug, ("feature", trend.study, trend.context, trend.feature)))
        yield Chart("trend", name, f"Relevance by {trend.feature}", _trend(trend))


def _intervals(gains: pd.DataFrame, limits: tuple[float, float]) -> Figure:
    figure, axes, heights = _group_rows(gains, 0.28)
    axes.axvline(0, color=GREY, linewidth=0.8)
    for height, (_, rows) in zip(heights, gains.groupby(GROUP, sort=False), strict=True):
        [combined] = rows[rows["category"] == COMBINED].itertuples()
        best = max(
            rows[rows["category"] != COMBINED].itertuples(),
            key=lambda row: (row.significant, row.gain),
        )
        for row, shift, (color, marker, _) in (
            (best, -0.17, _SERIES[0]),
            (combined, 0.17, _SERIES[1]),
        ):
            axes.plot([row.ci_low, row.ci_high], [height + shift] * 2, color=color, linewidth=1.2)
            axes.plot(
                row.gain,
                height + shift,
                marker,
                color=color,
                markersize=5,
                markerfacecolor=color if row.significant else "white",
            )
        axes.annotate(
            best.category,
            (1, height),
            (6, 0),
            axes.get_yaxis_transform(),
            "offset points",
            va="center",
            color=BLUE,
            weight="bold" if best.significant else "normal",
        )
    axes.set(xlim=limits, xlabel="Held-out gain in points, with its 95% interval")
    axes.grid(axis="x", color="#e8e8e8")
    axes.set_axisbelow(True)
    keys = [
        Line2D([], [], color=BLUE, marker="o", markerfacecolor="white", label="best category"),
        Line2D([], [], color=ORANGE, marker="s", markerfacecolor="white", label="combined"),
        Line2D([], [], color="black", marker="o", linestyle="", label="filled: significant"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def _heat_map(gains: pd.DataFrame, largest: float) -> Figure:
    figure, axes, heights = _group_rows(gains, 0.21)
    values, flags = pivot(gains, "gain"), pivot(gains, "significant")
    reach = max(largest, _LEAST_COLOR_RANGE)
    scale, columns = Normalize(-reach, reach), np.arange(len(values.columns))
    for height, row, row_flags in zip(heights, values.to_numpy(), flags.to_numpy(), strict=True):
        axes.barh(height, 1, 1, columns - 0.5, color=_DIVERGING(scale(row)), edgecolor="white")
        for column, gain, is_significant in zip(columns.tolist(), row, row_flags, strict=True):
            text = f"{gain:+z.1f}{'*' * bool(is_significant)}".replace("-", "\N{MINUS SIGN}")
            color = "white" if gain > 0.7 * reach else "black"
            axes.text(
                column,
                height,
                text,
                ha="center",
                va="center_baseline",
                color=color,
                size=8.5 if len(columns) <= 8 else 7,
                weight="bold" if is_significant else "normal",
            )
    axes.set_xlim(-0.5, max(len(columns), 5) - 0.5)
    axes.set_xticks(columns, values.columns, size=8, rotation=30, ha="left", rotation_mode="anchor")
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return figure


def _group_rows(gains: pd.DataFrame, row_inches: float) -> tuple[Figure, Axes, list[int]]:
    """Axes with a row for each group, under a heading for each context, and those rows' heights."""
    labels: list[tuple[str, bool]] = []
    heights = []
    for context, rows in gains.groupby("context", sort=False):
        if context != "all":
            labels.append((context, True))
        for group in rows["group"].unique():
            heights.append(len(labels))
            labels.append(("whole study", True) if context == "all" else (group, False))
    figure = Figure((_WIDE, 1.1 + row_inches * len(labels)))
    axes = figure.subplots()
    figure.suptitle(_short(gains["study"].iloc[0], 70), x=0.01, ha="left", weight="bold", size=10)
    axes.set_yticks(range(len(labels)), [_short(text) for text, _ in labels])
    for tick, (_, is_heading) in zip(axes.get_yticklabels(), labels, strict=True):
        tick.set_fontweight("bold" if is_heading else "normal")
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return figure, axes, heights


def _shuffles(row: Any, shuffles: pd.Series) -> Figure:
    figure, axes = _panel(row.context, f"{row.study}; adjusted p = {row.p_adjusted:.2g}")
    axes.hist(
        shuffles,
        min(20, len(shuffles) // 4 + 1),
        color="#b8b8b8",
        edgecolor="white",
        linewidth=0.5,
        label="shuffles",
    )
    axes.axvline(row.gain, color=BLUE, linewidth=2, label="the context itself")
    axes.set(xlabel="Held-out combined gain", ylabel="Shuffles")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    figure.legend(loc="outside lower center", ncols=2, fontsize=8)
    return figure


def _trend(trend: Trend) -> Figure:
    where = trend.study if trend.context == "all" else f"{trend.study}, by {trend.context}"
    figure, axes = _panel(trend.feature, where)
    positions = np.arange(len(trend.ranges))
    lines = [
        axes.plot(
            shares,
            color=color,
            marker=marker,
            markersize=4.5,
            linestyle="" if trend.is_nominal else dashes,
            clip_on=False,
        )[0]
        for shares, (color, marker, dashes) in zip(trend.shares.values(), cycle(_SERIES))
    ]
    axes.set_xticks(
        positions,
        [_short(text, 9) if trend.is_nominal else text for text in trend.ranges],
        size=7.5,
    )
    axes.set(
        xlim=(-0.4, len(positions) - 0.6), ylim=(0, 100), yticks=[0, 50, 100], ylabel="% relevant"
    )
    axes.grid(axis="y", color="#e8e8e8")
    if trend.context != "all":
        names = [_short(name, 18) for name in trend.shares]
        columns = 3 if max(map(len, names)) <= 9 else 2
        figure.legend(
            lines, names, loc="outside lower center", ncols=columns, fontsize=8, columnspacing=1
        )
    return figure


def _panel(title: str, subtitle: str) -> tuple[Figure, Axes]:
    figure = Figure(_PANEL)
    axes = figure.subplots()
    figure.suptitle(_short(title, 38), x=0.02, ha="left", weight="bold", size=9)
    axes.set_title("\n".join(textwrap.wrap(_short(subtitle, 80), 44)), size=8, color="#444444")
    return figure, axes


def _short(text: str, longest: int = _LONGEST_LABEL) -> str:
    """Cut in the middle, since long names often differ at their ends."""
    text, half = visible(text), longest // 2
    return text if len(text) <= longest else f"{text[: longest - half - 1]}…{text[-half:]}"


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:40] or "x"
