"""The section with the held-out gain of every category in every group."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from relctx.contexts.gains.analysis import GAINS
from relctx.output.chart_style import BLUE
from relctx.output.charts import Chart, file_name
from relctx.output.numbers import counts, points
from relctx.output.vocabulary import Vocabulary
from relctx.report.evidence.gathering import GROUP, Evidence
from relctx.report.parts.section import Content, Section
from relctx.report.parts.tables import PaperTable, by_group, of_study
from relctx.report.sections.gains.charts import group_axes
from relctx.report.sections.gains.rows import MARKS, chart_parts, marks, pivot

_COLORS = LinearSegmentedColormap.from_list("gain", ["#e69f00", "#ffffff", BLUE])
_LEAST_COLOR_RANGE = 25
"""The colours span at least this many points. On a shorter scale, noise would look strong."""


def _content(evidence: Evidence) -> Content | None:
    # Of a single category, the section on gains has shown all that there is.
    if not evidence.results(GAINS) or (gains := evidence.gains)["category"].nunique() < 2:
        return None
    limit = max(gains["gain"].abs().max(), _LEAST_COLOR_RANGE)
    charts = []
    for words, rows, note in chart_parts(evidence, gains):
        description = f"Held-out gains{of_study(evidence, words[0])}, by category. {note}".strip()
        figure = _heat_map(rows, limit, evidence.vocabulary)
        charts.append(Chart(file_name("heat-map", *words), description, figure))
    introduction = f"Held-out gains in points: blue above chance, and orange below. {MARKS}"
    return Content(introduction, charts=charts, tables=[_table(evidence, gains)])


def _cells(gains: pd.DataFrame) -> pd.DataFrame:
    """The gains as text, by group and category."""
    return pivot(gains.assign(text=points(gains["gain"]) + marks(gains)), "text").fillna("")


def _table(evidence: Evidence, gains: pd.DataFrame) -> PaperTable:
    cells, data = _cells(gains), pivot(gains, "gain").reset_index()
    columns = {"n": counts(gains.drop_duplicates(GROUP)["documents"]).to_numpy()}
    columns |= cells.rename(columns=evidence.vocabulary.category).to_dict("list")
    shown = by_group(evidence, data, columns)
    caption = f"Balanced accuracy on held-out pages, in points above 50%, of n documents. {MARKS}"
    title = "Held-out gains by category"
    return PaperTable("category-gains", title, caption, data, shown, is_detail=True)


def _heat_map(gains: pd.DataFrame, limit: float, vocabulary: Vocabulary) -> Figure:
    figure, axes, heights = group_axes(gains, vocabulary)
    values, cells = pivot(gains, "gain"), _cells(gains)
    columns = np.arange(len(values.columns))
    grid = np.full((heights[-1] + 1, len(columns)), np.nan)  # The rows of headings stay empty.
    grid[heights] = values
    edges = (np.arange(size + 1) - 0.5 for size in reversed(grid.shape))
    axes.pcolormesh(*edges, grid, cmap=_COLORS, vmin=-limit, vmax=limit, edgecolor="white", lw=1)
    for height, row, texts in zip(heights, values.to_numpy(), cells.to_numpy(), strict=True):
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
                in_layout=False,
            )
    axes.set_xlim(-0.5, max(len(columns), 5) - 0.5)
    names = list(map(vocabulary.category, values.columns))
    axes.set_xticks(columns, names, size=8, rotation=30, ha="left", rotation_mode="anchor")
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return figure


SECTION = Section(
    "categories", "Each category of features", _content, is_subsection=True, is_in_paper=False
)
