"""The figures of an audit: agreement, confusion, differences in slopes, and the systems' scores."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from relctx.contexts.effects.inference.pattern import WEIGHTS
from relctx.contexts.judges.coefficients import KAPPA
from relctx.contexts.judges.rankings import TAU
from relctx.contexts.judges.wording.audit import Audit
from relctx.contexts.judges.wording.of_features import ranked_features
from relctx.output.chart_style import BLUE, GREY, ORANGE
from relctx.output.charts import Chart, axis_label, file_name, label_rows, panel, wrapped

_JUDGES_DRAWN = 30
_FEATURES_DRAWN = 8
_PANELS = 4
_GRADES_NUMBERED = 6
_LABEL_WIDTH = 30
_LINE_INCHES = 0.145


def agreement_chart(audit: Audit) -> Chart | None:
    kappas = audit.measured(KAPPA).loc[audit.judges].dropna(subset="estimate")
    if kappas.empty:
        return None
    judges, choice = _spread_out(list(kappas.index), _JUDGES_DRAWN, "kappa")
    figure, axes = _rows(list(map(audit.name, judges)))
    _draw(axes, kappas.loc[judges], range(len(judges)), BLUE, "o")
    axes.set_xlim(min(0, axes.get_xlim()[0]), 1)
    axes.set_xlabel("Kappa")
    description = f"Agreement with {audit.reference} on {audit.vocabulary.relevance}, with 95% "
    description += "confidence intervals."
    if KAPPA in audit.ceiling.index:
        axes.axvline(audit.ceiling.loc[KAPPA, "estimate"], color=ORANGE, linestyle="--")
        description += " The dashed line is the agreement among the people of the reference."
    return Chart(_name(audit, "agreement"), description + choice, figure)


def confusion_chart(audit: Audit) -> Chart | None:
    """For each grade of the reference, the percentage of its items that got each of the judge's."""
    cells = audit.confusion
    known = [judge for judge in audit.judges if judge in set(cells["judge"])]
    if not known:
        return None
    judges, choice = _spread_out(known, _PANELS, "kappa")
    grades = dict(zip(cells["judge_position"], cells["judge_grade"], strict=True))
    grades |= zip(cells["reference_position"], cells["reference_grade"], strict=True)
    places = sorted(grades)
    ticks = range(0, len(places), -(-len(places) // _GRADES_NUMBERED))
    labels = [wrapped(audit.vocabulary.group("grade", grades[places[tick]]), 10) for tick in ticks]
    figure, panels = _panels(audit, judges)
    for judge, axes in zip(judges, panels, strict=True):
        table = cells[cells["judge"] == judge].pivot(
            index="reference_position", columns="judge_position", values="items"
        )
        table = table.reindex(index=places, columns=places).fillna(0)
        shares = 100 * table.div(table.sum(axis="columns"), axis="index").to_numpy()
        edges = np.arange(len(places) + 1) - 0.5
        axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=100)
        axes.set_xticks(ticks, labels, rotation=90 if max(map(len, labels)) > 3 else 0)
        axes.set_yticks(ticks, labels)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        if len(places) <= _GRADES_NUMBERED:
            _write_numbers(axes, shares)
    grade = audit.vocabulary.noun("grade")
    _label_panels(figure, f"{grade} of the judge", f"{grade} of {audit.reference}")
    description = (
        f"The percentage of items that got each {grade} from a judge, for each {grade} of "
        f"{audit.reference}. These are rounded row percentages."
    )
    return Chart(_name(audit, "confusion"), description + choice, figure)


def slopes_chart(audit: Audit) -> Chart | None:
    """The clearest features of a single judge, or else the clearest feature of all the judges."""
    rows = audit.bias.dropna(subset="estimate")
    if not (features := ranked_features(rows)):
        return None
    if rows["judge"].nunique() == 1:
        shown = rows.set_index("feature").loc[features[:_FEATURES_DRAWN]]
        labels = list(map(audit.vocabulary.feature, shown.index))
        subject = f"The slopes of {audit.name(rows['judge'].iloc[0])}"
        choice = " These features differ most clearly." * (len(shown) < len(features))
    else:
        shown = rows[rows["feature"] == features[0]].set_index("judge")
        ranked = shown.sort_values("estimate", ascending=False, kind="stable").index
        judges, choice = _spread_out(list(ranked), _JUDGES_DRAWN, "this difference")
        shown, labels = shown.loc[judges], list(map(audit.name, judges))
        subject = f"Each judge's slope for {audit.vocabulary.the_feature(features[0])}"
        if rows["feature"].nunique() > 1 and not rows["significant"].any():
            choice += " Of all features, this one came closest to a difference."
    figure, axes = _rows(labels)
    axes.axvline(0, color=GREY, linewidth=0.8)
    is_bias, is_found = (shown["pattern"] == WEIGHTS).to_numpy(), shown["significant"].to_numpy()
    for chosen, colour, marker, fill in (
        (~is_found, GREY, "o", "white"),
        (is_found & ~is_bias, BLUE, "o", BLUE),
        (is_bias, ORANGE, "D", ORANGE),
    ):
        _draw(axes, shown[chosen], np.flatnonzero(chosen).tolist(), colour, marker, fill)
    axes.set_xlabel("Difference in slopes\n(log odds per SD)")
    marks = " Filled marks are significant after the correction." * bool(is_found.any())
    marks += " A diamond marks a bias." * bool(is_bias.any())
    description = f"{subject}, minus that of {audit.reference}, with 95% confidence intervals."
    return Chart(_name(audit, "slopes"), description + marks + choice, figure)


def systems_chart(audit: Audit) -> Chart | None:
    rows = audit.systems.dropna(subset="estimate")
    if rows.empty:
        return None
    taus = audit.measured(TAU)["estimate"].sort_values(ascending=False, kind="stable")
    judges, choice = _spread_out(
        [judge for judge in taus.index if judge in set(rows["judge"])], _PANELS, "tau"
    )
    figure, panels = _panels(audit, judges)
    scores = rows[rows["judge"].isin(judges)][["reference_score", "judge_score"]].to_numpy()
    ends = [scores.min(), scores.max()]
    for judge, axes in zip(judges, panels, strict=True):
        of_judge = rows[rows["judge"] == judge]
        axes.plot(ends, ends, color=GREY, linewidth=0.8)
        axes.plot(of_judge["reference_score"], of_judge["judge_score"], "o", color=BLUE, ms=2.5)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.yaxis.set_major_locator(MaxNLocator(3))
    measure = rows["measure"].iloc[0]
    _label_panels(figure, f"Score under {audit.reference}", "Score under the judge")
    description = (
        f"Each system's {measure} under a judge's labels and under those of {audit.reference}. "
        "The two are equal on the line."
    )
    return Chart(_name(audit, "systems"), description + choice, figure)


def _spread_out(ranked: list[str], most: int, order: str) -> tuple[list[str], str]:
    """The judges that a figure has room for, and a sentence on how they were chosen."""
    if len(ranked) <= most:
        return ranked, ""
    places = np.linspace(0, len(ranked) - 1, most).round().astype(int)
    sentence = (
        f" It shows {most} of the {len(ranked):,} judges, at even steps from the highest {order} "
        "to the lowest."
    )
    return [ranked[place] for place in places], sentence


def _rows(labels: Sequence[str]) -> tuple[Figure, Axes]:
    """A figure with closer rows and wider labels than `row_panel` has, for dozens of judges."""
    texts = [wrapped(label, _LABEL_WIDTH) for label in labels]
    lines = 1 + max(text.count("\n") for text in texts)
    figure, axes = panel(0.8 + _LINE_INCHES * lines * max(len(texts), 3))
    label_rows(axes, texts)
    axes.tick_params(axis="y", labelsize=7)
    axes.grid(axis="x")
    return figure, axes


def _draw(
    axes: Axes, rows: pd.DataFrame, heights: Sequence[int], colour: str, marker: str, fill: str = ""
) -> None:
    axes.hlines(heights, rows["ci_low"], rows["ci_high"], color=colour, linewidth=1.2)
    axes.plot(rows["estimate"], heights, marker, color=colour, mfc=fill or colour, markersize=4)


def _panels(audit: Audit, judges: Sequence[str]) -> tuple[Figure, list[Axes]]:
    """A panel for each of up to four judges, on shared axes."""
    columns, rows = min(len(judges), 2), -(-len(judges) // 2)
    figure, single = panel(2.6 if len(judges) == 1 else 0.5 + 1.5 * rows)
    single.remove()
    panels: list[Axes] = []
    for number, judge in enumerate(judges, 1):
        first = panels[0] if panels else None
        panels.append(figure.add_subplot(rows, columns, number, sharex=first, sharey=first))
        panels[-1].tick_params(labelleft=(number - 1) % columns == 0)
        panels[-1].set_title(wrapped(audit.name(judge), 44 // columns), fontsize=7)
    return figure, panels


def _label_panels(figure: Figure, across: str, up: str) -> None:
    figure.supxlabel(axis_label(across), fontsize=8)
    figure.supylabel(axis_label(up, 30), fontsize=8)


def _write_numbers(axes: Axes, shares: np.ndarray) -> None:
    for (row, column), share in np.ndenumerate(shares):
        if not np.isnan(share):
            colour = "white" if share > 60 else "black"
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=colour, size=7)


def _name(audit: Audit, kind: str) -> str:
    return file_name("judges", kind, audit.study, audit.context)
