"""The section on whether each context matters."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from relctx.contexts.impact.analysis import IMPACT, least_shuffles
from relctx.output.chart_style import BLUE
from relctx.output.text import counted
from relctx.report.charts import Chart, file_name, panel
from relctx.report.evidence import Evidence
from relctx.report.paper_tables import PaperTable, formatted, labelled, points
from relctx.report.section import Content, Finding, Section


def _content(evidence: Evidence) -> Content:
    impact = evidence.rows["context_impact"]
    if impact.empty:
        advice = "Run <code>relctx impact --by CONTEXT</code>, and write the report again."
        return Content(Markup(f"No context has been tested. {advice}"))
    return Content(
        "A context matters if its groups model relevance better than random groups of the same "
        "make-up.",
        [_chart(evidence, row) for row in impact.itertuples() if row.permutations],
        [_table(evidence, impact)],
        has_panels=True,
    )


def _findings(evidence: Evidence, study: str) -> Iterator[Finding]:
    impact = evidence.of_study("context_impact", study)
    for row in impact.sort_values("significant", ascending=False, kind="stable").itertuples():
        yield _verdict(evidence, row)
    contexts = evidence.of_study("context_gains", study)["context"].unique()
    if untested := [name for name in contexts if name not in ("all", *impact["context"])]:
        detail = (
            "A gain in a group does not show that the context is its reason. The command "
            "relctx impact tests that."
        )
        yield Finding(f"Not tested for whether it matters: {'; '.join(untested)}.", [detail])


def _verdict(evidence: Evidence, row: Any) -> Finding:
    if not row.permutations:
        return Finding(f"The context {row.context} could not be tested.", [row.note])
    as_good = round(row.p_value * (row.permutations + 1)) - 1
    details = [
        f"Its groups gain {row.gain:+z.1f} points, against {row.shuffled_gain:+z.1f} when it is "
        f"shuffled among {row.unit}s. {as_good or 'None'} of {counted(row.permutations, 'shuffle')}"
        f" did at least as well (adjusted p = {row.p_adjusted:.2g})."
    ]
    if pd.notna(row.note):
        details.append(row.note)
    run = evidence.whole_runs["context_impact"].query("run_id == @row.run_id")
    needed = least_shuffles(run["p_value"].count())
    if row.permutations < needed and not row.significant:
        details.append(f"The shuffles were too few to show it: that needs {needed} or more.")
    *held, last = row.context.split(",")
    verdict = "matters" if row.significant else "is not shown to matter"
    if held:
        verdict += f", once {' and '.join(held)} is known"
    return Finding(f"The context {last} {verdict}.", details)


def _chart(evidence: Evidence, row: Any) -> Chart:
    """A histogram of the shuffles' gains, with a line at the context's own."""
    gains = evidence.of_study("impact_shuffles", row.study).query("context == @row.context")["gain"]
    figure, axes = panel(row.context, f"{row.study}; adjusted p = {row.p_adjusted:.2g}")
    bins = min(20, len(gains) // 4 + 1)
    axes.hist(gains, bins, color="#b8b8b8", edgecolor="white", linewidth=0.5, label="shuffles")
    axes.axvline(row.gain, color=BLUE, linewidth=2, label="the context itself")
    axes.set(xlabel="Held-out combined gain", ylabel="Shuffles")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    figure.legend(loc="outside lower center", ncols=2, fontsize=8)
    name = file_name("impact", row.study, row.context)
    return Chart(name, f"{row.context} against its shuffles", figure)


def _table(evidence: Evidence, data: pd.DataFrame) -> PaperTable:
    columns = {
        "Gain": points(data["gain"]),
        "Shuffled": points(data["shuffled_gain"]),
        "p": formatted(data["p_value"], "{:.3g}"),
        "Adjusted p": formatted(data["p_adjusted"], "{:.3g}"),
        "Shuffles": data["permutations"].astype(str),
        "Among": formatted(data["unit"], "{}s"),
        "Matters": data["significant"].map({True: "yes", False: "not shown"}),
    }
    caption = "Each context's held-out combined gain, beside the mean gain of its shuffles."
    for note, contexts in data.groupby("note", sort=False)["context"]:
        caption += f" {'; '.join(contexts)}: {note}"
    title, shown = "Does the context matter?", labelled(evidence, data, columns)
    return PaperTable("impact", title, caption, data, shown, ("Among", "Matters"))


def _method(evidence: Evidence) -> Iterator[str]:
    if not evidence.rows["context_impact"].empty:
        yield (
            "Whether a context matters was tested by permutation. The statistic is the groups' "
            "held-out combined gain from one 10-fold cross-validation of AODE on binned features, "
            "weighted by documents. The context's values were shuffled among the units to which "
            "the study assigned them, and selection and testing were repeated for each shuffle. "
            "The p-values have Holm's correction over the contexts of their run."
        )


_HEADING = "Each context against its shuffles"
SECTION = Section("impact", _HEADING, _content, _findings, _method, IMPACT, ("permutations",))
