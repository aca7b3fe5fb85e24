"""The section with the held-out gain of every category in every group."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from relctx.output.chart_style import BLUE
from relctx.report.charts import Chart, file_name, group_axes
from relctx.report.evidence import Evidence
from relctx.report.gain_rows import chart_parts, modelled, pivot
from relctx.report.paper_tables import PaperTable, labelled, points
from relctx.report.section import Content, Section

_COLORS = LinearSegmentedColormap.from_list("gain", ["#e69f00", "#ffffff", BLUE])
_LEAST_COLOR_RANGE = 25
"""The colours span at least this many points. On a shorter scale, noise would look strong."""


def _content(evidence: Evidence) -> Content | None:
    gains = modelled(evidence.rows["context_gains"])
    if gains.empty:
        return None
    limit = max(gains["gain"].abs().max(), _LEAST_COLOR_RANGE)
    charts = []
    for study, words, rows in chart_parts(gains):
        description = f"Held-out gains of {study} by category"
        charts.append(Chart(file_name("heat-map", *words), description, _heat_map(rows, limit)))
    return Content(
        "Held-out gains in points: blue above chance, and orange below. An asterisk marks those "
        "that are significant at 5%, after Holm's correction within the group.",
        charts,
        [_table(evidence, gains)],
    )


def _cells(gains: pd.DataFrame) -> pd.DataFrame:
    """The gains as text, by group and category. An asterisk marks a significant one."""
    texts = points(gains["gain"]) + gains["significant"].map({True: "*", False: ""})
    return pivot(gains.assign(text=texts), "text").fillna("")


def _table(evidence: Evidence, gains: pd.DataFrame) -> PaperTable:
    cells = _cells(gains)
    shown = labelled(evidence, cells.reset_index(), cells.to_dict("list"))
    caption = (
        "Balanced accuracy on test folds, in points above 50%. * Significant at 5%, after Holm's "
        "correction within the group."
    )
    data = evidence.rows["context_gains"]
    return PaperTable("held-out-gains", "Held-out gains", caption, data, shown, is_on_page=False)


def _heat_map(gains: pd.DataFrame, limit: float) -> Figure:
    figure, axes, heights = group_axes(gains, 0.21)
    values, cells = pivot(gains, "gain"), _cells(gains)
    scale, columns = Normalize(-limit, limit), np.arange(len(values.columns))
    for height, row, texts in zip(heights, values.to_numpy(), cells.to_numpy(), strict=True):
        axes.barh(height, 1, 1, columns - 0.5, color=_COLORS(scale(row)), edgecolor="white")
        for column, gain, text in zip(columns.tolist(), row, texts, strict=True):
            axes.text(
                column,
                height,
                text,
                ha="center",
                va="center_baseline",
                color="white" if gain > 0.7 * limit else "black",
                size=8.5 if len(columns) <= 8 else 7,
                weight="bold" if text.endswith("*") else "normal",
            )
    axes.set_xlim(-0.5, max(len(columns), 5) - 0.5)
    axes.set_xticks(columns, values.columns, size=8, rotation=30, ha="left", rotation_mode="anchor")
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return figure


SECTION = Section("categories", "Groups by category", _content)
