"""The section on the held-out gain of each group."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.stats import mannwhitneyu

from relctx.contexts.gains.analysis import GAINS
from relctx.contexts.protocol.gain_tests import ALPHA
from relctx.contexts.protocol.modelling import POOLED_MODEL, takes_bins
from relctx.contexts.protocol.results import COMBINED
from relctx.output.chart_style import BLUE, GREY, ORANGE
from relctx.output.text import counted
from relctx.report.charts import Chart, file_name, group_axes
from relctx.report.evidence import GROUP, Evidence
from relctx.report.gain_rows import (
    chart_parts,
    count_groups,
    feature_values,
    leading_features,
    modelled,
)
from relctx.report.section import Content, Finding, Section

_GROUPS_NAMED = 8
_CLEAR_AUC = 0.1
"""How far from 0.5 a feature's AUC must be for a finding to state its direction."""
_FOLDED = {"content": "identical pages", "host": "the pages of one host"}
_AODE = "AODE (Webb, Boughton and Wang, 2005)"


def _content(evidence: Evidence) -> Content | None:
    gains = modelled(evidence.rows["context_gains"])
    if gains.empty:
        return None
    limits = (min(gains["ci_low"].min(), -5) - 2, max(gains["ci_high"].max(), 5) + 2)
    charts = [
        Chart(file_name("gains", *words), f"Held-out gains of {study}", _intervals(rows, limits))
        for study, words, rows in chart_parts(gains)
    ]
    return Content(
        "The best category is named on the right. It is the best of several, so its interval can "
        "miss zero by chance. A filled mark is significant even so.",
        charts,
    )


def _findings(evidence: Evidence, study: str) -> list[Finding]:
    all_gains = evidence.of_study("context_gains", study)
    gains = modelled(all_gains)
    if all_gains.empty:
        return []
    if gains.empty:
        return [Finding("No group could be modelled.", [all_gains["note"].iloc[0]])]
    # A single category tells a reader more than `combined` does, so prefer it.
    ranked = gains[gains["significant"]].assign(is_combined=lambda g: g["category"] == COMBINED)
    ranked = ranked.sort_values(["is_combined", "gain"], ascending=[True, False])
    best = ranked.drop_duplicates(GROUP)
    named = best.nlargest(_GROUPS_NAMED, "gain").sort_index()
    details = [_gain_sentence(evidence, row) for row in named.itertuples()]
    if len(best) > len(named):
        details.append(f"The tables give {counted(len(best) - len(named), 'more such group')}.")
    others = gains[~gains.groupby(GROUP)["significant"].transform("any")]
    if detectable := list(others["detectable_gain"].dropna().round()):
        low, high = min(detectable), max(detectable)
        size = f"{low:.0f} points"
        if low < high:
            size = f"{low:.0f} to {high:.0f} points, depending on the group,"
        where = f"the other {counted(count_groups(others), 'group')}" if len(best) else "each group"
        details.append(
            f"In {where}, no category is significantly better than chance. Only a gain of about "
            f"{size} was likely to be detected, so a smaller one may exist."
        )
    if unmodelled := count_groups(all_gains) - count_groups(gains):
        details.append(f"{counted(unmodelled, 'group')} could not be modelled.")
    if best.empty:
        return [Finding("Relevance is not shown to be predictable in any group.", details)]
    share = f"{len(best)} of {counted(count_groups(gains), 'group')}"
    return [Finding(f"Relevance can be predicted in {share}.", details)]


def _gain_sentence(evidence: Evidence, row: Any) -> str:
    where = "In the whole study"
    if row.context != "all":
        where = f"Where {row.context} is “{row.group}”"
    source = "all categories together"
    if row.category != COMBINED:
        source = f"the {row.category} features"
    sentence = (
        f"{where}, {source} are {row.gain:.1f} points more accurate than chance "
        f"(95% interval {row.ci_low:.1f} to {row.ci_high:.1f})."
    )
    leading = leading_features(evidence)
    is_own = leading[[*GROUP, "category"]] == [row.study, row.context, row.group, row.category]
    if features := list(leading["feature"][is_own.all(axis="columns")]):
        sentence += f" The feature most often selected is {features[0]}"
        if direction := _direction(evidence, row, features[0]):
            sentence += f", which tends to be {direction} for relevant pages"
        sentence += "."
    if row.ci_low <= row.averaging_gain:
        sentence += (
            " But this may only show how often a page was judged: with these features shuffled "
            f"among the judgements, their averages still gain {row.averaging_gain:.1f} points."
        )
    if row.q_value > ALPHA:
        sentence += f" This does not survive a correction over all groups (q = {row.q_value:.2g})."
    return sentence


def _direction(evidence: Evidence, row: Any, feature: str) -> str | None:
    """Whether a feature is clearly "higher" or "lower" for the group's relevant documents."""
    context = evidence.contexts[row.study, row.context]
    values, labels, is_nominal = feature_values(context, row.group, feature)
    relevant, others = values[labels == 1], values[labels == 0]
    if is_nominal or not len(relevant) or not len(others):
        return None
    auc = (
        mannwhitneyu(relevant, others, method="asymptotic").statistic / len(relevant) / len(others)
    )
    if abs(auc - 0.5) < _CLEAR_AUC:
        return None
    return "higher" if auc > 0.5 else "lower"


def _intervals(gains: pd.DataFrame, limits: tuple[float, float]) -> Figure:
    """Each group's best category and `combined`, with their intervals."""
    figure, axes, heights = group_axes(gains, 0.28)
    axes.axvline(0, color=GREY, linewidth=0.8)
    for height, (_, rows) in zip(heights, gains.groupby(GROUP, sort=False), strict=True):
        [combined] = rows[rows["category"] == COMBINED].itertuples()
        categories = rows[rows["category"] != COMBINED].itertuples()
        best = max(categories, key=lambda row: (row.significant, row.gain))
        for row, shift, color, marker in ((best, -0.17, BLUE, "o"), (combined, 0.17, ORANGE, "s")):
            y, fill = height + shift, color if row.significant else "white"
            axes.plot([row.ci_low, row.ci_high], [y, y], color=color, linewidth=1.2)
            axes.plot(row.gain, y, marker, color=color, markersize=5, markerfacecolor=fill)
        axes.annotate(
            best.category,
            (1, height),
            (6, 0),
            axes.get_yaxis_transform(),
            "offset points",
            va="center",
            color=BLUE,
            weight="bold" if best.significant else "normal",
        )
    axes.set(xlim=limits, xlabel="Held-out gain in points, with its 95% interval")
    axes.grid(axis="x", color="#e8e8e8")
    axes.set_axisbelow(True)
    keys = [
        Line2D([], [], color=BLUE, marker="o", markerfacecolor="white", label="best category"),
        Line2D([], [], color=ORANGE, marker="s", markerfacecolor="white", label="combined"),
        Line2D([], [], color="black", marker="o", linestyle="", label="filled: significant"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def _method(evidence: Evidence) -> Iterator[str]:
    """The cross-validation, which other analyses use too. Its numbers are those of the gains' runs,
    if there are any."""
    settings = [each for each in evidence.runs["settings"] if "folds" in each]
    if not settings:
        return
    of_gains = list(evidence.runs["settings"][evidence.runs["command"] == GAINS.command])
    kept = " or, in some runs, ".join(dict.fromkeys(_FOLDED[each["fold_by"]] for each in settings))
    yield (
        "To measure how well relevance can be predicted, a page took the majority of its "
        "judgements in each group, and ties were discarded. The documents were split by stratified "
        f"{_values(of_gains or settings, 'folds')}-fold cross-validation, in "
        f"{_values(of_gains or settings, 'repeats')} repeats, with {kept} kept in one fold. The "
        "held-out gain is the balanced accuracy on the test folds, in percent, minus 50. It was "
        "tested with Nadeau and Bengio's (2003) corrected t, two-sided at 5%, with Holm's "
        "correction over the group's categories; intervals are not corrected. A group's "
        "detectable gain is the one that this test would find with 80% power, in the median "
        "category."
    )
    if any(each["model"] == POOLED_MODEL for each in settings):
        yield (
            "The pooled model is a logistic regression on the normal scores of all of a category's "
            "features. A group's slopes were shared slopes plus its own deviation, with ridge "
            "penalties chosen by the marginal likelihood of each training fold. The two classes "
            "had equal weight in each group, and a test page was in no group's training data."
        )
    if selecting := [each for each in settings if each["model"] != POOLED_MODEL]:
        yield _selection([each for each in of_gains if each in selecting] or selecting)


def _selection(settings: list[dict[str, Any]]) -> str:
    models = dict.fromkeys(each["model"] for each in settings)
    model = " or ".join(_AODE if name == "aode" else f"the model {name}" for name in models)
    return (
        "Models with selection follow chapter 8 of Masegosa's thesis (University of Granada, "
        "2009), with features chosen inside each training fold. That fold was balanced by dropping "
        "documents at random, and its numeric features were "
        f"{_preparation(list(models), _values(settings, 'bins'))}. For each feature category, a "
        f"forward best-first search then chose the features on which {model} was most accurate in "
        f"an inner {_values(settings, 'inner_folds')}-fold cross-validation. The thesis gain uses "
        "the features chosen in at least 50%, 80% or 90% of all splits, and keeps the best of the "
        "three. It is optimistic, and is given only for comparison with the literature."
    )


def _values(settings: list[dict[str, Any]], name: str) -> str:
    """The values that a setting has in some runs, as in "5 or 10"."""
    return " or ".join(dict.fromkeys(str(each[name]) for each in settings))


def _preparation(models: list[str], bins: str) -> str:
    """What was done to numeric features. Only a model that needs nominal ones gets bins."""
    binned = f"cut into up to {bins} equal-frequency bins"
    unbinned = [name for name in models if not takes_bins(name)]
    if not unbinned:
        return binned
    if unbinned == models:
        return "used as they are"
    return f"used as they are for {' and '.join(unbinned)}, and otherwise {binned}"


_SETTINGS = ("model", "folds", "repeats", "inner_repeats", "fold_by", "shuffle_labels")
SECTION = Section(
    "gains", "Held-out gains in each group", _content, _findings, _method, GAINS, _SETTINGS
)
