"""The charts of held-out gains with their intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from relctx.contexts.protocol.results import COMBINED
from relctx.output.chart_style import BLUE, GREY, ORANGE
from relctx.output.charts import (
    WIDE_INCHES,
    Chart,
    file_name,
    label_rows,
    omission,
    row_inches,
    row_panel,
    wrapped,
)
from relctx.output.vocabulary import Vocabulary
from relctx.report.evidence.gathering import GROUP, Evidence
from relctx.report.parts.tables import of_study
from relctx.report.sections.gains.rows import best_categories, chart_parts, count_groups

_GROUPS_IN_SUMMARY = 8
_SHIFT = 0.17
"""How far a group's two gains lie above and below the middle of its row."""


def gain_charts(evidence: Evidence, gains: pd.DataFrame) -> Iterator[Chart]:
    """Each group's best category and `combined`. All the charts have one scale."""
    limits = (min(gains["ci_low"].min(), -5) - 2, max(gains["ci_high"].max(), 5) + 2)
    for words, rows, note in chart_parts(evidence, gains):
        description = f"Held-out gains{of_study(evidence, words[0])}, with 95% intervals. {note}"
        figure = _intervals(rows, limits, evidence.vocabulary)
        yield Chart(file_name("gains", *words), description.strip(), figure)


def summary_chart(evidence: Evidence, gains: pd.DataFrame, name: str) -> Chart:
    """The best category of one study's groups, or of the few with the clearest gains."""
    study, best = gains["study"].iloc[0], best_categories(gains)
    ranked = best.sort_values(["holds", "gain"], ascending=False, kind="stable")
    shown = ranked[:_GROUPS_IN_SUMMARY].sort_index()
    left_out = omission(len(shown), count_groups(evidence.of_study("context_gains", study)))
    if len(shown) < len(best):
        left_out += " These gain most."
    labels = list(map(evidence.vocabulary.group, shown["context"], shown["group"]))
    if len(set(labels)) < len(labels):
        contexts = shown["context"].map(evidence.vocabulary.context)
        labels = [f"{context}: {label}" for context, label in zip(contexts, labels, strict=True)]
    figure, axes = row_panel(labels)
    axes.axvline(0, color=GREY, linewidth=0.8)
    _draw_gains(axes, shown.assign(height=range(len(shown))), BLUE, "o")
    axes.set(xlabel="Points above chance")
    description = (
        f"The held-out gain of each group's best category{of_study(evidence, study)}, with 95% "
        f"confidence intervals. Filled points are significant. {left_out}"
    )
    return Chart(file_name(name, study), description.strip(), figure)


def group_axes(gains: pd.DataFrame, vocabulary: Vocabulary) -> tuple[Figure, Axes, list[int]]:
    """Axes with a row for each group, under a heading for each context, and those rows' heights."""
    labels: list[tuple[str, bool]] = []
    heights = []
    for context, rows in gains.groupby("context", sort=False):
        if context != "all":
            labels.append((vocabulary.context(context), True))
        for group in rows["group"].unique():
            heights.append(len(labels))
            labels.append((vocabulary.group(context, group), context == "all"))
    texts = [wrapped(text, 30) for text, _ in labels]
    figure = Figure((WIDE_INCHES, 1 + row_inches(texts) * len(texts)))
    axes = figure.subplots()
    label_rows(axes, texts)
    for tick, (_, is_heading) in zip(axes.get_yticklabels(), labels, strict=True):
        tick.set_fontweight("bold" if is_heading else "normal")
    return figure, axes, heights


def _intervals(gains: pd.DataFrame, limits: tuple[float, float], vocabulary: Vocabulary) -> Figure:
    figure, axes, heights = group_axes(gains, vocabulary)
    axes.axvline(0, color=GREY, linewidth=0.8)
    gains = gains.assign(height=np.take(heights, gains.groupby(GROUP, sort=False).ngroup()))
    is_combined = gains["category"] == COMBINED
    ranked = gains[~is_combined].sort_values(["holds", "gain"], ascending=False)
    best, combined = ranked.drop_duplicates("height"), gains[is_combined]
    shifts = _SHIFT * best["height"].isin(combined["height"])
    _draw_gains(axes, best.assign(height=best["height"] - shifts), BLUE, "o")
    _draw_gains(axes, combined.assign(height=combined["height"] + _SHIFT), ORANGE, "s")
    for row in best.itertuples():
        axes.annotate(
            vocabulary.category(row.category),
            (1, row.height),
            (6, 0),
            axes.get_yaxis_transform(),
            "offset points",
            va="center",
            color=BLUE,
            weight="bold" if row.holds else "normal",
        )
    axes.set(xlim=limits, xlabel="Held-out gain in points, with its 95% interval")
    axes.grid(axis="x")
    keys = [Line2D([], [], color="black", marker="o", linestyle="", label="filled: significant")]
    if len(combined):
        keys = [
            Line2D([], [], color=BLUE, marker="o", markerfacecolor="white", label="best category"),
            Line2D([], [], color=ORANGE, marker="s", markerfacecolor="white", label="all features"),
            *keys,
        ]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def _draw_gains(axes: Axes, gains: pd.DataFrame, color: str, marker: str) -> None:
    """Draw each gain at its `height`. The point is filled if the gain holds."""
    heights, fills = gains["height"], [color if holds else "white" for holds in gains["holds"]]
    axes.hlines(heights, gains["ci_low"], gains["ci_high"], color=color, linewidth=1.2)
    axes.scatter(gains["gain"], heights, 25, fills, marker=marker, edgecolors=color, zorder=3)
