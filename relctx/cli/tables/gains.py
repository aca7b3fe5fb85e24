"""The result of `context_gains` at a glance: a row for each group, a column for each category."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from relctx.cli.tables.layout import WIDTH, pad, wrapped
from relctx.output.text import visible

if TYPE_CHECKING:
    import pandas as pd

_LABEL = 19
_DOCUMENTS = 5
_THESIS = 11
_FEATURES_SHOWN = 4
_STANDARD = 7
"""Categories of the 116 features."""
_LISTED = {
    "detectable_gain": "Smallest gain that each group could have detected, with 80% power",
    "averaging_gain": "What interaction gains from averaging alone, with its values shuffled",
}
_SHUFFLED = "The labels are shuffled within each group, so every gain here is noise."
_KEY = (
    "Gains are percentage points of accuracy above chance (50%). "
    "* Significant: corrected t-test at 5%, adjusted for the group's categories."
)
_THESIS_KEY = (
    "The last column is optimistic. It is the best category under the thesis's procedure, whose "
    "test pages help to choose the features, so it is often significant on random labels. "
    "Report the held-out gains."
)
_NO_THESIS_KEY = (
    "- No thesis gain: in every category, no feature was selected in half of the splits or the "
    "model was degenerate (a class rate under 50%)."
)


def gains_table(gains: pd.DataFrame) -> Iterator[Text]:
    if gains["shuffled_labels"].any():
        yield from wrapped(_SHUFFLED, style="bold")
    for study, own in gains.groupby("study", sort=False):
        yield Text(visible(f"Study {study}"), "bold")
        categories = list(own["category"].unique())
        # Users' own categories get a table of their own where they would not fit.
        extra = categories[_STANDARD:-1]
        yield from _block(own, [name for name in categories if name not in extra], has_thesis=True)
        if extra:
            yield Text()
            yield from _block(own[own["gain"].notna()], extra, has_thesis=False)
        for column, heading in _LISTED.items():
            yield from _listed(own, column, heading)
        yield Text()
    modelled = gains[gains["gain"].notna()]
    if len(modelled):
        yield from _findings(modelled[modelled["significant"]], gains["study"].nunique() > 1)
        yield Text()
        lacks_thesis = modelled.groupby(["study", "context", "group"])["thesis_gain"].count() == 0
        for key in (_KEY, _THESIS_KEY, *[_NO_THESIS_KEY] * bool(lacks_thesis.any())):
            yield from wrapped(key, style="dim")


def _width(category: str) -> int:
    return 1 + max(len(category), len("+10.0*"))


def _block(gains: pd.DataFrame, categories: list[str], *, has_thesis: bool) -> Iterator[Text]:
    span = sum(map(_width, categories))
    names = "".join(pad(name, _width(name), right=True) for name in categories)
    upper, lower = (f"{word:>{_THESIS}}" * has_thesis for word in ("thesis:", "optimistic"))
    yield Text(f"{'':{_LABEL + _DOCUMENTS}} {' held-out gain ':-^{span - 1}}{upper}".rstrip())
    yield Text(f"{'group':{_LABEL}}{'docs':>{_DOCUMENTS}}{names}{lower}", "bold")
    for context, rows in gains.groupby("context", sort=False):
        if context != "all":
            yield Text(visible(context), "bold")
        for group, cells in rows.groupby("group", sort=False):
            label = visible(group if context == "all" else f" {group}")
            yield from _row(label, cells, categories, has_thesis)


def _listed(gains: pd.DataFrame, column: str, heading: str) -> Iterator[Text]:
    """A figure that each group has once."""
    groups = gains.dropna(subset=column).drop_duplicates(["context", "group"])
    if len(groups):
        yield Text()
        yield Text(heading, "bold")
    for context, rows in groups.groupby("context", sort=False):
        text = "; ".join(
            f"{group} {points:+z.0f}" for group, points in rows[["group", column]].to_numpy()
        )
        yield from wrapped(visible(text if context == "all" else f"{context}: {text}"))


def _row(
    label: str, cells: pd.DataFrame, categories: list[str], has_thesis: bool
) -> Iterator[Text]:
    if cell_len(label) > _LABEL:
        yield from (Text(label[start : start + WIDTH]) for start in range(0, len(label), WIDTH))
        label = ""
    first = cells.iloc[0]
    start = f"{pad(label, _LABEL)}{first['documents']:>{_DOCUMENTS}}"
    if cells["gain"].isna().all():
        yield from wrapped(first["note"], start, _LABEL + _DOCUMENTS + 2)
        return
    line = Text(start)
    for cell in cells[cells["category"].isin(categories)].itertuples():
        style = "bold green" if cell.significant else ""
        line.append(_gain(cell.gain, cell.significant, _width(cell.category)), style)
    thesis = cells.dropna(subset="thesis_gain").sort_values(["thesis_significant", "thesis_gain"])
    if has_thesis and thesis.empty:
        line.append(pad("- ", _THESIS, right=True), "dim")
    elif has_thesis:
        best = thesis.iloc[-1]
        line.append(_gain(best["thesis_gain"], best["thesis_significant"], _THESIS), "dim")
    line.rstrip()
    yield line


def _gain(points: float, significant: bool, width: int) -> str:
    return pad(f"{points:+z.1f}{'*' if significant else ' '}", width, right=True)


def _findings(significant: pd.DataFrame, name_study: bool) -> Iterator[Text]:
    if significant.empty:
        yield Text("No held-out gain is significant.", "bold")
        return
    yield Text(
        "Significant held-out gains (95% interval), and the features most often selected", "bold"
    )
    for (study, context, group), cells in significant.groupby(
        ["study", "context", "group"], sort=False
    ):
        where = "the whole study" if context == "all" else f"{context} = {group}"
        yield from wrapped(visible(f"{study}, {where}" if name_study else where))
        for cell in cells.sort_values("gain", ascending=False).itertuples():
            names = cell.features.split(", ") if isinstance(cell.features, str) else []
            features = ", ".join(names[:_FEATURES_SHOWN]) or "none in half of the splits"
            interval = f"({cell.ci_low:+.1f} to {cell.ci_high:+.1f})"
            yield from wrapped(features, f"  {cell.category:<12}{cell.gain:+5.1f} {interval}", 38)
            if cell.ci_low <= cell.averaging_gain:
                yield from wrapped(
                    f"but averaging alone gives {cell.averaging_gain:+.1f}", indent=38, style="bold"
                )
