"""The charts of what a context changes: rates, slopes, and rates at both ends of a feature."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.effects.outcome import RELEVANT
from relctx.contexts.effects.wording.of_features import FeatureVerdict
from relctx.contexts.effects.wording.scales import RATE, Scale, observed_scale
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.chart_style import BLUE, GREY, ORANGE
from relctx.output.text import capitalised
from relctx.report.evidence.gathering import Evidence
from relctx.report.parts.charts import Chart, file_name, omission, row_panel, shortened
from relctx.report.parts.meanings import explained, meaning
from relctx.report.parts.tables import WHOLE_STUDY

_GROUPS_DRAWN = 12
_FEATURES_DRAWN = 8


def rate_chart(evidence: Evidence, verdict: Verdict, *, is_ordered: bool) -> Chart:
    """The share of relevant judgements, or the mean outcome, in each group of a context."""
    rates, scale = verdict.rates, observed_scale(verdict.outcome)
    title = capitalised(_observed(verdict) if verdict.outcome.is_column else RELEVANT.level)
    figure, axes, shown = _group_panel(evidence, rates, scale.column, title, "", is_ordered)
    _draw_intervals(axes, shown, scale.column)
    _label_outcome(axes, scale, " (95% interval)")
    description = f"The {_observed(verdict)} in {_place(rates)}, with 95% intervals."
    return Chart(file_name("rates", verdict.row.study, verdict.row.context), description, figure)


def slope_chart(evidence: Evidence, slopes: pd.DataFrame, *, is_ordered: bool) -> Chart:
    """Each group's slope, from one feature's rows of `effect_slopes`."""
    study, context, feature = slopes[["study", "context", "feature"]].iloc[0]
    figure, axes, shown = _group_panel(
        evidence, slopes, "slope", feature, meaning(feature), is_ordered
    )
    axes.axvline(0, color=GREY, linewidth=0.8)
    _draw_intervals(axes, shown, "slope")
    axes.set(xlabel="Slope, in log odds (95% interval)")
    description = f"The slope of {explained(feature)} in {_place(slopes)}, with 95% intervals."
    return Chart(file_name("slopes", study, context, feature), description, figure)


def association_chart(verdict: FeatureVerdict) -> Chart:
    """The slopes of a whole study's leading features, the clearest first."""
    slopes = pd.concat(verdict.leaders)
    study, shown = slopes["study"].iloc[0], slopes[:_FEATURES_DRAWN]
    subtitle = shortened(study, 40)
    if len(shown) < len(slopes):
        subtitle += f"\nShows the {len(shown)} clearest of {len(slopes)} findings."
    title = f"Features that go with {verdict.outcome.noun}"
    figure, axes = row_panel(title, subtitle, list(shown["feature"]))
    axes.axvline(0, color=GREY, linewidth=0.8)
    _draw_intervals(axes, shown, "slope")
    axes.set(xlabel="Slope (95% interval)")
    description = f"The slopes of the leading features in {study}, in log odds, with 95% intervals."
    return Chart(file_name("slopes", study, "all"), description, figure)


def ends_chart(evidence: Evidence, verdict: FeatureVerdict, *, is_ordered: bool) -> Chart:
    """Each group's outcome where the clearest feature is low, and where it is high."""
    slopes, scale = verdict.leaders[0], verdict.ends_scale
    study, context, feature = slopes[["study", "context", "feature"]].iloc[0]
    lows, highs = (slopes[f"{scale.column}_{end}"] for end in ("low", "high"))
    slopes = slopes.assign(low=lows, high=highs, rise=highs - lows)
    figure, axes, shown = _group_panel(
        evidence, slopes, "rise", feature, meaning(feature), is_ordered
    )
    heights = range(len(shown))
    low, high = ("no", "yes") if "=" in feature else ("low values", "high values")
    axes.hlines(heights, shown["low"], shown["high"], color=GREY, linewidth=1.2)
    axes.plot(shown["low"], heights, "s", color=ORANGE, mfc="white", label=low, clip_on=False)
    axes.plot(shown["high"], heights, "o", color=BLUE, label=high, clip_on=False)
    _label_outcome(axes, scale)
    axes.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=2,
        fontsize=8,
        borderpad=0,
        handletextpad=0,
        columnspacing=1,
    )
    figure.set_figheight(figure.get_figheight() + 0.15)
    description = (
        f"The {_observed(verdict)} in {_place(slopes)}, for pages with low and with high "
        f"values of {explained(feature)}."
    )
    return Chart(file_name("ends", study, context, feature), description, figure)


def _group_panel(
    evidence: Evidence, rows: pd.DataFrame, column: str, title: str, subtitle: str, is_ordered: bool
) -> tuple[Figure, Axes, pd.DataFrame]:
    """A panel with a row for each group, and the rows that it has room for.

    Of too many groups it takes evenly spaced ones if they have an order, and otherwise those with
    the highest and the lowest values in `column`.
    """
    study, context = rows[["study", "context"]].iloc[0]
    shown, choice = rows.dropna(subset=column), ""
    if len(shown) > _GROUPS_DRAWN and is_ordered:
        shown = shown.iloc[np.linspace(0, len(shown) - 1, _GROUPS_DRAWN).round().astype(int)]
        choice = " These are evenly spaced in their order."
    elif len(shown) > _GROUPS_DRAWN:
        ranked = shown.sort_values(column, ascending=False, kind="stable")
        shown = pd.concat([ranked[: _GROUPS_DRAWN // 2], ranked[-_GROUPS_DRAWN // 2 :]])
        choice = " These are the highest and lowest."
    place = shortened(study, 26) + ("" if context == "all" else f", by {shortened(context, 40)}")
    left_out = omission(len(shown), len(evidence.groups(EFFECTS, study, context).groups)) + choice
    labels = [WHOLE_STUDY if context == "all" else group for group in shown["group"]]
    return *row_panel(title, f"{subtitle}\n{place}\n{left_out}", labels), shown


def _label_outcome(axes: Axes, scale: Scale, suffix: str = "") -> None:
    if scale.column == RATE.column:
        axes.set(xlim=(0, 100), xlabel=f"% judged relevant{suffix}")
    else:
        axes.set(xlabel=f"{capitalised(scale.header)}{suffix}")


def _observed(verdict: Verdict) -> str:
    is_column = verdict.outcome.is_column
    return f"mean of {verdict.outcome.noun}" if is_column else "share of relevant judgements"


def _draw_intervals(axes: Axes, rows: pd.DataFrame, column: str) -> None:
    heights = range(len(rows))
    axes.hlines(heights, rows["ci_low"], rows["ci_high"], color=BLUE, linewidth=1.5)
    axes.plot(rows[column], heights, "o", color=BLUE, markersize=5, clip_on=False)


def _place(rows: pd.DataFrame) -> str:
    study, context = rows[["study", "context"]].iloc[0]
    return str(study) if context == "all" else f"{study}, by {context}"
