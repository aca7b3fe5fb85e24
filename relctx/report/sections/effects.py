"""The section on what each context changes, from `relctx effects`."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.effects.correction import significant_slopes
from relctx.output import effect_wording as wording
from relctx.output.chart_style import BLUE, GREY
from relctx.report.charts import Chart, file_name, panel, shortened
from relctx.report.evidence import Evidence
from relctx.report.paper_tables import PaperTable, formatted, labelled
from relctx.report.section import Content, Finding, Section

_FEATURES_DRAWN = 2
_FEATURES_LISTED = 3
_GROUPS_DRAWN = 16
_CONTEXT = ["study", "context"]


def _content(evidence: Evidence) -> Content | None:
    summary = evidence.rows["effect_summary"]
    if summary.empty:
        return None
    rates, named = evidence.rows["effect_rates"], significant_slopes(evidence.rows["effect_slopes"])
    charts = []
    for row in summary.dropna(subset="p_value").itertuples():
        if row.question == "rate":
            charts.append(_rate_chart(_of(rates, row), wording.p_text(row.p_adjusted)))
        else:
            features = list(_of(named, row).groupby("feature", sort=False))[:_FEATURES_DRAWN]
            charts += (_slope_chart(slopes) for _, slopes in features)
    tables = [_summary_table(evidence, summary), _rates_table(evidence, rates)]
    if len(named):
        tables.append(_slopes_table(evidence, named))
    introduction = (
        "Each bar is a 95% interval. A slope is the change in the log odds of a relevant judgement "
        "for one standard deviation of a feature. Slopes are shown for the significant features."
    )
    return Content(introduction, charts, tables, has_panels=True)


def _findings(evidence: Evidence, study: str) -> Iterator[Finding]:
    named = significant_slopes(evidence.rows["effect_slopes"])
    summary = evidence.of_study("effect_summary", study)
    for row in summary.sort_values("significant", ascending=False, kind="stable").itertuples():
        details = []
        if row.significant and row.question == "rate":
            rates, contrasts = (
                _of(evidence.rows[f"effect_{n}"], row) for n in ("rates", "contrasts")
            )
            details.append(wording.rate_sentence(rates, contrasts))
        elif row.significant:
            slopes = _of(named, row)
            first = slopes[slopes["feature"] == slopes["feature"].iloc[0]]
            details += [wording.named_features(slopes), *wording.slope_sentences(first)]
        if pd.notna(row.note):
            details.append(row.note)
        yield Finding(wording.verdict(row), details)


def _of(rows: pd.DataFrame, row: object) -> pd.DataFrame:
    """The rows of the same study and context as `row`."""
    return rows[(rows[_CONTEXT] == [getattr(row, name) for name in _CONTEXT]).all(axis="columns")]


def _rate_chart(rates: pd.DataFrame, evidence: str) -> Chart:
    study, context = rates[_CONTEXT].iloc[0]
    figure, axes = panel(f"Rate by {context}", f"{study}; {evidence}")
    _draw_intervals(axes, rates, "rate")
    axes.set(xlim=(0, 100), xlabel="% judged relevant")
    return Chart(file_name("rates", study, context), f"Rate of relevance by {context}", figure)


def _slope_chart(slopes: pd.DataFrame) -> Chart:
    study, context, feature = slopes[[*_CONTEXT, "feature"]].iloc[0]
    figure, axes = panel(feature, study if context == "all" else f"{study}, by {context}")
    axes.axvline(0, color=GREY, linewidth=0.8)
    _draw_intervals(axes, slopes, "slope")
    axes.set(xlabel="Slope, in log odds")
    return Chart(file_name("slopes", study, context, feature), f"Slopes of {feature}", figure)


def _draw_intervals(axes: Axes, rows: pd.DataFrame, column: str) -> None:
    """A row for each group, with its estimate and interval."""
    shown = rows[:_GROUPS_DRAWN]
    labels = [shortened(group, 16) for group in shown["group"]]
    if shown["context"].iloc[0] == "all":
        labels = ["whole study"]
    heights = range(len(shown))
    axes.hlines(heights, shown["ci_low"], shown["ci_high"], color=BLUE, linewidth=1.5)
    axes.plot(shown[column], heights, "o", color=BLUE, markersize=5, clip_on=False)
    axes.set_yticks(heights, labels, size=9 if len(shown) <= 8 else 6.5)
    axes.set_ylim(len(shown) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color="#e8e8e8")
    axes.set_axisbelow(True)
    if len(shown) < len(rows):
        axes.set_ylabel(f"first {len(shown)} of {len(rows)} groups", size=8)


def _summary_table(evidence: Evidence, data: pd.DataFrame) -> PaperTable:
    found = data["significant"].map({True: "yes", False: "not shown"})
    columns = {
        "Question": data["question"],
        "Judgements": formatted(data["judgements"], "{:,}"),
        "Participants": formatted(data["participants"].where(data["participants"] > 0), "{:,.0f}"),
        "Pages": formatted(data["pages"], "{:,}"),
        "p": formatted(data["p_value"], "{:.3g}"),
        "Adjusted p": formatted(data["p_adjusted"], "{:.3g}"),
        "Effect": found.where(data["p_value"].notna(), "not tested"),
    }
    caption = (
        "Association asks whether any feature goes with relevance, rate whether the groups' rates "
        "differ, and preference whether any feature's slope differs among the groups. Each p "
        "allows for the features, and the adjusted p also for the contexts."
    )
    shown = labelled(evidence, data, columns)
    return PaperTable("effects", "Tests of effects", caption, data, shown, ("Question", "Effect"))


def _rates_table(evidence: Evidence, data: pd.DataFrame) -> PaperTable:
    columns = {
        "Judgements": formatted(data["judgements"], "{:,}"),
        "Relevant (%)": _intervals(data, "rate", ".1f"),
    }
    if data["mean_grade"].notna().any():
        columns["Mean grade"] = formatted(data["mean_grade"], "{:.2f}")
    caption = "Each group's observed rate, with its 95% interval."
    return PaperTable("effect-rates", "Rates", caption, data, labelled(evidence, data, columns))


def _slopes_table(evidence: Evidence, named: pd.DataFrame) -> PaperTable:
    places = named.groupby(_CONTEXT)["feature"].transform(lambda names: names.factorize()[0])
    data = named[places < _FEATURES_LISTED].sort_index()
    columns = {
        "Feature": data["feature"].mask(data.duplicated([*_CONTEXT, "feature"]), ""),
        "In group": data["group"],
        "Slope": _intervals(data, "slope", "+z.2f"),
        "Relevant if low (%)": formatted(data["rate_low"], "{:.0f}"),
        "Relevant if high (%)": formatted(data["rate_high"], "{:.0f}"),
    }
    caption = (
        f"Slopes with their 95% intervals, for up to {_FEATURES_LISTED} significant features of "
        "each context. Low and high are the feature's outer thirds. These features were chosen for "
        "their size, which a new study would probably find smaller."
    )
    shown = labelled(evidence, data[_CONTEXT], columns)
    return PaperTable("effect-slopes", "Slopes", caption, named, shown, ("Feature", "In group"))


def _intervals(rows: pd.DataFrame, column: str, form: str) -> pd.Series:
    values = rows[[column, "ci_low", "ci_high"]].to_numpy(float)
    texts = [wording.interval_text(value, low, high, form) for value, low, high in values]
    return pd.Series(texts, rows.index, object).str.replace("-", "\N{MINUS SIGN}")


def _method(evidence: Evidence) -> Iterator[str]:
    if evidence.rows["effect_summary"].empty:
        return
    yield (
        "What a context changes was tested on single judgements. Features were turned into normal "
        "scores. Each question was a score test in a logistic model, with a set of intercepts for "
        "each threshold if the outcome was the grade. Its null distribution came from flipping the "
        "signs of whole participants, of whole pages, and of any further clusters, and the "
        "largest of the p-values counted. The maximum over the features corrected for their "
        "number, and Holm's method for the contexts. Slopes are marginal: each comes from a "
        "logistic regression on one feature in one group. Intervals use the multiway "
        "cluster-robust variance, and are not corrected for multiple comparisons."
    )


SECTION = Section(
    "effects",
    "What each context changes",
    _content,
    _findings,
    _method,
    EFFECTS,
    ("outcome", "adjust", "cluster", "resamples"),
)
