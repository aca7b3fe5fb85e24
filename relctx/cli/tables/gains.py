"""The result of `context_gains`: a row for each group, and a column for each category."""

import math
from collections.abc import Iterator

import pandas as pd
from rich.console import RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.styled import Styled
from rich.table import Column
from rich.text import Text

from relctx.cli.tables.layout import WIDTH, context_label, heading, paragraph, table_lines, wrap
from relctx.contexts.protocol.pooling import POOLED_NOTE
from relctx.output.text import visible
from relctx.output.units import units_sentences
from relctx_extractors.catalogue import CATALOGUE

_GROUP_WIDTH = 24
"""The width of a group's name and its number of documents together."""
_THESIS_HEADER = "optimistic"
_FEATURES_SHOWN = 4
_FEATURES_WIDTH = 62
_GROUP_FIGURES = {
    "detectable_gain": "Smallest gain that each group could have detected, with 80% power",
    "averaging_gain": "What interaction gains from averaging alone, with its values shuffled",
}
"""The columns that have one value for each group, with their headings."""
_SHUFFLED = "The labels are shuffled within each group, so every gain here is noise."
_KEY = (
    "Gains are percentage points of accuracy above chance (50%). "
    "* Significant: corrected t-test at 5%, adjusted for the group's categories."
)
_AVERAGING_KEY = (
    "A page's mean over its judgements reveals how often it was judged. So a gain that may rest on "
    "interaction is significant only if it beats what averaging alone gains."
)
_THESIS_KEY = (
    "The last column is optimistic. It is the best category under the thesis's procedure, whose "
    "test pages help to choose the features, so it is often significant on random labels. "
    "Report the held-out gains."
)
_POOLED_KEY = (
    "The pooled model uses every feature, and each group also learns from the others of its "
    "context. `relctx effects` names the features that matter."
)
_NO_THESIS_KEY = (
    "- No thesis gain: in every category, no feature was selected in half of the splits or the "
    "model was degenerate (a class rate under 50%)."
)


def gains_table(gains: pd.DataFrame, *, thesis: bool = False) -> Iterator[Text]:
    """The held-out gains, and with `thesis` also the thesis's optimistic ones."""
    has_thesis = thesis and not _is_pooled(gains)
    if gains["shuffled_labels"].any():
        yield heading(_SHUFFLED)
    for study, rows in gains.groupby("study", sort=False):
        yield heading(f"Study {study}")
        yield from _study(rows, has_thesis=has_thesis)
        yield Text()
    modelled = gains.dropna(subset="gain")
    if not modelled.empty:
        yield from _findings(modelled[modelled["significant"]], gains["study"].nunique() > 1)
        yield Text()
        yield from paragraph(_KEY, "dim")
        if (modelled["averaging_gain"] > 0).any():
            yield from paragraph(_AVERAGING_KEY, "dim")
        if _is_pooled(gains):
            yield from paragraph(_POOLED_KEY, "dim")
        if not has_thesis:
            return
        yield from paragraph(_THESIS_KEY, "dim")
        if modelled.groupby(["study", "context", "group"])["thesis_gain"].count().min() == 0:
            yield from paragraph(_NO_THESIS_KEY, "dim")


def _is_pooled(gains: pd.DataFrame) -> bool:
    return bool((gains["note"] == POOLED_NOTE).any())


def _study(gains: pd.DataFrame, *, has_thesis: bool) -> Iterator[Text]:
    """One study's tables. Added categories get a second table if one would be too wide."""
    categories = list(gains["category"].unique())
    headers = [*categories, _THESIS_HEADER] if has_thesis else categories
    if _GROUP_WIDTH + sum(_width(name) + 1 for name in headers) <= WIDTH:
        yield from _table(gains, categories, has_thesis=has_thesis)
    else:
        released = {"combined", *(feature.category.value for feature in CATALOGUE)}
        standard = [name for name in categories if name in released]
        custom = [name for name in categories if name not in standard]
        yield from _table(gains, standard, has_thesis=has_thesis)
        yield Text()
        yield from _table(gains.dropna(subset="gain"), custom, has_thesis=False)

    for sentence in units_sentences(gains, "The gains hold"):
        yield from paragraph(sentence)
    for (context, group), cells in gains.groupby(["context", "group"], sort=False):
        if cells["gain"].isna().all():
            yield from paragraph(f"No model for {_name(context, group)}: {cells['note'].iloc[0]}")
    for column, title in _GROUP_FIGURES.items():
        groups = gains.dropna(subset=column).drop_duplicates(["context", "group"])
        if not groups.empty:
            yield Text()
            yield heading(title)
        for context, rows in groups.groupby("context", sort=False):
            pairs = zip(rows["group"], rows[column], strict=True)
            text = "; ".join(f"{group} {points:+z.0f}" for group, points in pairs)
            yield from paragraph(text if context == "all" else f"{context}: {text}")


def _name(context: str, group: str) -> str:
    return "the whole study" if context == "all" else f"{context} = {group}"


def _width(header: str) -> int:
    return max(len(header), len("+10.0*"))


def _table(gains: pd.DataFrame, categories: list[str], *, has_thesis: bool) -> Iterator[Text]:
    label_width = _GROUP_WIDTH - 1 - max(len("docs"), len(str(gains["documents"].max())))
    columns = [
        Column("group", width=label_width, overflow="fold"),
        Column("docs", justify="right"),
        *(Column(name, justify="right", min_width=_width(name)) for name in categories),
    ]
    span = sum(_width(name) + 1 for name in categories) - 1
    banner = [Column(Rule("held-out gain", characters="-", style=""), width=span)]
    if has_thesis:
        columns.append(Column(_THESIS_HEADER, justify="right"))
        banner.append(Column("thesis:", justify="right", width=len(_THESIS_HEADER)))
    yield from table_lines(banner, [], gap=1, indent=_GROUP_WIDTH + 1)

    rows: list[list[RenderableType]] = []
    for context, groups in gains.groupby("context", sort=False):
        if context != "all":
            rows.append([Text(context_label(context, label_width), "bold")])
        for group, cells in groups.groupby("group", sort=False):
            label = Padding.indent(visible(group), 0 if context == "all" else 1)
            row: list[RenderableType] = [label, str(cells["documents"].iloc[0])]
            for cell in cells[cells["category"].isin(categories)].itertuples():
                row.append(_gain(cell.gain, cell.significant, "bold green"))
            if has_thesis:
                row.append(_best_thesis_gain(cells))
            rows.append(row)
    yield from table_lines(columns, rows, gap=1)


def _best_thesis_gain(cells: pd.DataFrame) -> RenderableType:
    """The highest significant thesis gain of a group, or its highest if none is significant."""
    best = cells.sort_values(["thesis_significant", "thesis_gain"], na_position="first").iloc[-1]
    return Styled(_gain(best["thesis_gain"], best["thesis_significant"]), "dim")


def _gain(
    points: float | None, is_significant: bool, significant_style: str = ""
) -> RenderableType:
    """A gain with its star, or with room for one, so that the decimal points align."""
    if points is None or math.isnan(points):
        return Padding("-", (0, 1, 0, 0))
    if is_significant:
        return Text(f"{points:+z.1f}*", significant_style)
    return Padding(f"{points:+z.1f}", (0, 1, 0, 0))


def _findings(significant: pd.DataFrame, has_several_studies: bool) -> Iterator[Text]:
    if significant.empty:
        yield heading("No held-out gain is significant.")
        return
    title, none_selected = "Significant held-out gains (95% interval)", ""
    if not _is_pooled(significant):
        title += ", and the features most often selected"
        none_selected = "none in half of the splits"
    yield heading(title)
    groups = significant.groupby(["study", "context", "group"], sort=False)
    for (study, context, group), cells in groups:
        name = _name(context, group)
        yield from paragraph(f"{study}, {name}" if has_several_studies else name)
        rows = []
        for cell in cells.sort_values("gain", ascending=False).itertuples():
            names = cell.features.split(", ") if isinstance(cell.features, str) else []
            listed = ", ".join(names[:_FEATURES_SHOWN]) or none_selected
            features = Text("\n".join(wrap(listed, _FEATURES_WIDTH)))
            interval = f"({cell.ci_low:+.1f} to {cell.ci_high:+.1f})"
            rows.append([cell.category, f"{cell.gain:+.1f}", interval, features])
        columns = [Column(min_width=11), Column(justify="right", min_width=5), Column(min_width=17)]
        yield from table_lines([*columns, Column()], rows, gap=1, indent=2)
