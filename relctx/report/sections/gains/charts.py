"""The charts of held-out gains with their intervals."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from relctx.contexts.protocol.results import COMBINED
from relctx.output.chart_style import BLUE, GREY, GRID, ORANGE
from relctx.report.evidence.gathering import GROUP, Evidence
from relctx.report.parts.charts import Chart, file_name, group_axes, omission, row_panel, shortened
from relctx.report.parts.tables import WHOLE_STUDY
from relctx.report.sections.gains.rows import best_categories, chart_parts, count_groups

_GROUPS_IN_SUMMARY = 8


def gain_charts(evidence: Evidence, gains: pd.DataFrame) -> Iterator[Chart]:
    """Each group's best category and `combined`. All the charts have one scale."""
    limits = (min(gains["ci_low"].min(), -5) - 2, max(gains["ci_high"].max(), 5) + 2)
    for words, rows, note in chart_parts(evidence, gains):
        description = f"Held-out gains in {words[0]}, with 95% intervals. {note}".strip()
        yield Chart(file_name("gains", *words), description, _intervals(rows, limits, note))


def summary_chart(evidence: Evidence, gains: pd.DataFrame) -> Chart:
    """The best category of one study's groups, or of the few with the clearest gains."""
    study, best = gains["study"].iloc[0], best_categories(gains)
    ranked = best.sort_values(["holds", "gain"], ascending=False, kind="stable")
    shown = ranked[:_GROUPS_IN_SUMMARY].sort_index()
    left_out = omission(len(shown), count_groups(evidence.of_study("context_gains", study)))
    if len(shown) < len(best):
        left_out += " These gain most."
    labels = shown["group"].mask(shown["context"] == "all", WHOLE_STUDY)
    if labels.duplicated().any():
        labels = shown["context"] + ": " + labels
    subtitle = (
        f"{shortened(study, 40)}\nEach group's best category. Filled: significant.\n{left_out}"
    )
    figure, axes = row_panel("How predictable relevance is", subtitle, list(labels))
    axes.axvline(0, color=GREY, linewidth=0.8)
    for height, row in enumerate(shown.itertuples()):
        _draw_gain(axes, row, height, BLUE, "o")
    axes.set(xlabel="Points above chance (95% interval)")
    description = f"The best held-out gain of the groups of {study}. {left_out}".strip()
    return Chart(file_name("summary", study), description, figure)


def _intervals(gains: pd.DataFrame, limits: tuple[float, float], note: str) -> Figure:
    figure, axes, heights = group_axes(gains, 0.28, note)
    axes.axvline(0, color=GREY, linewidth=0.8)
    for height, (_, rows) in zip(heights, gains.groupby(GROUP, sort=False), strict=True):
        is_combined = rows["category"] == COMBINED
        best = max(rows[~is_combined].itertuples(), key=lambda row: (row.holds, row.gain))
        shift = 0.17 if is_combined.any() else 0
        _draw_gain(axes, best, height - shift, BLUE, "o")
        for combined in rows[is_combined].itertuples():
            _draw_gain(axes, combined, height + shift, ORANGE, "s")
        axes.annotate(
            best.category,
            (1, height),
            (6, 0),
            axes.get_yaxis_transform(),
            "offset points",
            va="center",
            color=BLUE,
            weight="bold" if best.holds else "normal",
        )
    axes.set(xlim=limits, xlabel="Held-out gain in points, with its 95% interval")
    axes.grid(axis="x", color=GRID)
    axes.set_axisbelow(True)
    keys = [Line2D([], [], color="black", marker="o", linestyle="", label="filled: significant")]
    if (gains["category"] == COMBINED).any():
        keys = [
            Line2D([], [], color=BLUE, marker="o", markerfacecolor="white", label="best category"),
            Line2D([], [], color=ORANGE, marker="s", markerfacecolor="white", label="combined"),
            *keys,
        ]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def _draw_gain(axes: Axes, row: Any, height: float, color: str, marker: str) -> None:
    fill = color if row.holds else "white"
    axes.plot([row.ci_low, row.ci_high], [height, height], color=color, linewidth=1.2)
    axes.plot(row.gain, height, marker, color=color, markersize=5, markerfacecolor=fill)
