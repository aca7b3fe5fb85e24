"""The result of `context_gains` at a glance: a row for each group, a column for each category."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from relctx.report.terminal import WIDTH, pad, visible, wrapped

if TYPE_CHECKING:
    import pandas as pd

_LABEL = 19
_DOCUMENTS = 5
_THESIS = 11
_FEATURES_SHOWN = 4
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
    for study, own in gains.groupby("study", sort=False):
        yield from _header(study, list(own["category"].unique()))
        for context, rows in own.groupby("context", sort=False):
            if context != "all":
                yield Text(visible(context), "bold")
            for group, cells in rows.groupby("group", sort=False):
                yield from _row(visible(group if context == "all" else f" {group}"), cells)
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


def _header(study: str, categories: list[str]) -> Iterator[Text]:
    span = sum(map(_width, categories))
    names = "".join(pad(name, _width(name), right=True) for name in categories)
    yield Text(visible(f"Study {study}"), "bold")
    yield Text(f"{'':{_LABEL + _DOCUMENTS}} {' held-out gain ':-^{span - 1}}{'thesis:':>{_THESIS}}")
    yield Text(f"{'group':{_LABEL}}{'docs':>{_DOCUMENTS}}{names}{'optimistic':>{_THESIS}}", "bold")


def _row(label: str, cells: pd.DataFrame) -> Iterator[Text]:
    if cell_len(label) > _LABEL:
        yield from (Text(label[start : start + WIDTH]) for start in range(0, len(label), WIDTH))
        label = ""
    first = cells.iloc[0]
    start = f"{pad(label, _LABEL)}{first['documents']:>{_DOCUMENTS}}"
    if cells["gain"].isna().all():
        yield from wrapped(first["note"], start, _LABEL + _DOCUMENTS + 2)
        return
    line = Text(start)
    for cell in cells.itertuples():
        style = "bold green" if cell.significant else ""
        line.append(_gain(cell.gain, cell.significant, _width(cell.category)), style)
    thesis = cells.dropna(subset="thesis_gain").sort_values(["thesis_significant", "thesis_gain"])
    if thesis.empty:
        line.append(pad("- ", _THESIS, right=True), "dim")
    else:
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
            yield from wrapped(features, f"  {cell.category:<10}{cell.gain:+5.1f} {interval}", 36)
