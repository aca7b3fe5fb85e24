"""The figure of each verdict: its groups' values, or its features' slopes, with their intervals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from relctx.contexts.effects.wording.of_features import FeatureVerdict
from relctx.contexts.effects.wording.of_groups import GroupVerdict, TrendVerdict
from relctx.contexts.effects.wording.scales import Scale
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.chart_style import BLUE, GREY, ORANGE
from relctx.output.charts import Chart, axis_label, file_name, omission, panel, row_panel
from relctx.output.text import capitalised
from relctx_studies.values import parse_numbers

FEATURES_DRAWN = 8
_GROUPS_DRAWN = 12
_POINTS_DRAWN = 200
_SLOPE_LABEL = "Slope (log odds per SD)"


def figure_of(verdict: Verdict) -> Chart | None:
    """The one figure that shows a verdict, unless it has nothing to draw."""
    if isinstance(verdict, GroupVerdict):
        return groups_chart(verdict) if len(verdict.rates) else None
    assert isinstance(verdict, FeatureVerdict)
    if not (features := verdict.leaders or verdict.closest(FEATURES_DRAWN)):
        return None
    if verdict.row.context == "all":
        return _features_chart(verdict, pd.concat(features))
    return slope_chart(verdict, features[0])


def groups_chart(verdict: GroupVerdict) -> Chart:
    """The share of relevant judgements, or the mean outcome, in each group of a context."""
    what = capitalised(verdict.words.level if verdict.scale.sign else verdict.scale.name)
    values = verdict.values
    if isinstance(verdict, TrendVerdict) and verdict.is_numeric and len(values) <= _POINTS_DRAWN:
        figure, note = _along_an_axis(verdict)
        intervals = "" if verdict.is_fine else _with_intervals(values)
    else:
        figure, axes, shown, note = _group_panel(
            verdict, values, "value", is_ordered=verdict.is_along_order
        )
        _draw_intervals(axes, shown, "value")
        _label_outcome(axes, verdict.scale)
        intervals = _with_intervals(shown)
    description = f"{what}{_by(verdict)}{intervals}. {note}"
    return Chart(_name(verdict, "rates"), description.strip(), figure)


def slope_chart(verdict: FeatureVerdict, slopes: pd.DataFrame) -> Chart:
    """Each group's slope, from one feature's rows of `effect_slopes`."""
    feature = slopes["feature"].iloc[0]
    figure, axes, shown, left_out = _group_panel(verdict, slopes, "slope")
    _draw_slopes(axes, shown)
    description = (
        f"The slope of {verdict.words.noun} on {verdict.vocabulary.the_feature(feature)}"
        f"{_by(verdict)}{_with_intervals(shown)}."
    )
    if not verdict.is_found and not verdict.only_feature:
        description += " Of all features, this one came closest to a significant difference."
    return Chart(_name(verdict, "slopes", feature), f"{description} {left_out}".strip(), figure)


def ends_chart(verdict: FeatureVerdict) -> Chart:
    """Each group's outcome where the clearest feature is low, and where it is high."""
    slopes, scale = verdict.leaders[0], verdict.ends_scale
    feature = slopes["feature"].iloc[0]
    lows, highs = (slopes[f"{scale.column}_{end}"] for end in ("low", "high"))
    slopes = slopes.assign(low=lows, high=highs, rise=highs - lows)
    figure, axes, shown, left_out = _group_panel(verdict, slopes, "rise")
    heights = range(len(shown))
    low, high = ("no", "yes") if "=" in feature else ("low values", "high values")
    axes.hlines(heights, shown["low"], shown["high"], color=GREY, linewidth=1.2)
    axes.plot(shown["low"], heights, "s", color=ORANGE, mfc="white", label=low, clip_on=False)
    axes.plot(shown["high"], heights, "o", color=BLUE, label=high, clip_on=False)
    _label_outcome(axes, scale)
    figure.legend(loc="outside upper right", ncols=2, handletextpad=0, columnspacing=1)
    figure.set_figheight(figure.get_figheight() + 0.25)
    description = (
        f"{capitalised(scale.name)}{_by(verdict)}, at low and high values of "
        f"{verdict.vocabulary.the_feature(feature)}. {left_out}"
    )
    return Chart(_name(verdict, "ends", feature), description.strip(), figure)


def _features_chart(verdict: FeatureVerdict, slopes: pd.DataFrame) -> Chart:
    """The slopes of some features in a whole study, the clearest first."""
    shown = slopes[:FEATURES_DRAWN]
    figure, axes = row_panel([verdict.vocabulary.feature(name) for name in shown["feature"]])
    _draw_slopes(axes, shown)
    features = "the leading feature of each finding"
    if len(shown) < len(slopes):
        features = f"the leading features of the {len(shown)} clearest findings"
    if verdict.only_feature:
        features = verdict.vocabulary.the_feature(verdict.only_feature)
    elif not verdict.is_found:
        features = "the features that came closest to significance"
    description = f"The slope of {verdict.words.noun} on {features}{_with_intervals(shown)}."
    return Chart(_name(verdict, "slopes"), description, figure)


def _along_an_axis(verdict: TrendVerdict) -> tuple[Figure, str]:
    """The groups at their numbers, and a note. Small groups' intervals would swamp the trend."""
    values, note = verdict.values, ""
    places = values["group"].map(parse_numbers(list(values["group"]))[0]).astype(float)
    figure, axes = panel(2.0)
    if verdict.is_fine:
        areas = 60 * values["judgements"] / values["judgements"].max()
        axes.scatter(places, values["value"], areas, BLUE, linewidths=0, clip_on=False)
        note = verdict.vocabulary.reworded("A point's area shows its number of judgements.")
    else:
        axes.vlines(places, values["ci_low"], values["ci_high"], color=BLUE, linewidth=1.2)
        axes.plot(places, values["value"], "o", color=BLUE, markersize=4, clip_on=False)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlabel(axis_label(verdict.vocabulary.context(verdict.row.context)))
    axes.set_ylabel(axis_label(verdict.scale.name, 26))
    if verdict.scale.sign:
        axes.set_ylim(0, 100)
    axes.grid(axis="y")
    return figure, note


def _group_panel(
    verdict: Verdict, rows: pd.DataFrame, column: str, *, is_ordered: bool = False
) -> tuple[Figure, Axes, pd.DataFrame, str]:
    """A panel with a row for each group, the rows that it has room for, and a note on the others.

    Of too many groups it takes evenly spaced ones if they have an order, and otherwise those with
    the highest and the lowest values in `column`.
    """
    shown, choice = rows.dropna(subset=column), ""
    if len(shown) > _GROUPS_DRAWN and is_ordered:
        shown = shown.iloc[np.linspace(0, len(shown) - 1, _GROUPS_DRAWN).round().astype(int)]
        choice = " These are evenly spaced in their order."
    elif len(shown) > _GROUPS_DRAWN:
        ranked = shown.sort_values(column, ascending=False, kind="stable")
        shown = pd.concat([ranked[: _GROUPS_DRAWN // 2], ranked[-_GROUPS_DRAWN // 2 :]])
        choice = " These are the highest and lowest."
    figure, axes = row_panel([verdict.group(name) for name in shown["group"]])
    return figure, axes, shown, omission(len(shown), len(verdict.rates)) + choice


def _label_outcome(axes: Axes, scale: Scale) -> None:
    axes.set_xlabel(axis_label(scale.name, 30))
    if scale.sign:
        axes.set_xlim(0, 100)


def _draw_slopes(axes: Axes, rows: pd.DataFrame) -> None:
    axes.axvline(0, color=GREY, linewidth=0.8)
    _draw_intervals(axes, rows, "slope")
    axes.set_xlabel(_SLOPE_LABEL)


def _draw_intervals(axes: Axes, rows: pd.DataFrame, column: str) -> None:
    heights = range(len(rows))
    axes.hlines(heights, rows["ci_low"], rows["ci_high"], color=BLUE, linewidth=1.5)
    axes.plot(rows[column], heights, "o", color=BLUE, markersize=5, clip_on=False)


def _by(verdict: Verdict) -> str:
    context = verdict.row.context
    return "" if context == "all" else f", by {verdict.vocabulary.context(context)}"


def _with_intervals(rows: pd.DataFrame) -> str:
    if rows["ci_low"].isna().all():
        return ""
    where = " where they could be estimated" if rows["ci_low"].isna().any() else ""
    return f", with 95% confidence intervals{where}"


def _name(verdict: Verdict, kind: str, *more: str) -> str:
    return file_name(kind, verdict.row.study, verdict.row.context, *more)
