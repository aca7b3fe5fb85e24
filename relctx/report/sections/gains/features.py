"""The section on how the share of relevant documents changes with the selected features."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.gains.analysis import GAINS
from relctx.learning.arrays import Floats
from relctx.learning.frequency_cuts import equal_frequency_cuts
from relctx.output.chart_style import BLUE, ORANGE
from relctx.output.charts import Chart, axis_label, file_name, omission, panel, wrapped
from relctx.output.vocabulary import Vocabulary
from relctx.report.evidence.gathering import GROUP, Evidence
from relctx.report.parts.section import Content, Section
from relctx.report.parts.tables import of_study
from relctx.report.sections.gains.rows import feature_values, leading_features

_RANGES = 5
_LEAST_DOCUMENTS = 5
"""A range's share is drawn only if the range holds this many of the group's documents."""
_PANELS = 8
_FEATURES_PER_CATEGORY = 2
_COLORS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#000000", "#e69f00")
_LINE_STYLES = list(zip(_COLORS, "os^DvX", cycle(["-", "--", ":", "-."])))
"""The colour, marker and dashes of each group in a panel. Further groups are not drawn."""


def _content(evidence: Evidence) -> Content | None:
    if not evidence.results(GAINS):
        return None
    leading = leading_features(evidence)
    if not (charts := list(_charts(evidence, leading))):
        return None
    text = (
        "The share of each group's documents that are relevant, over ranges of the features most "
        "often selected for the {} gains. A point needs five documents."
    )
    if leading["holds"].any():
        return Content(text.format("significant"), charts=charts)
    warning = " These gains are not significant, so the patterns may be noise."
    return Content(text.format("highest") + warning, charts=charts)


def _charts(evidence: Evidence, leading: pd.DataFrame) -> Iterator[Chart]:
    """A panel for each leading feature. Every group's first feature comes before any second."""
    vocabulary = evidence.vocabulary
    rows = leading.assign(rank=leading.groupby([*GROUP, "category"]).cumcount())
    rows = rows[rows["rank"] < _FEATURES_PER_CATEGORY].sort_values("rank", kind="stable")
    panels = list(rows.groupby(["study", "context", "feature"], sort=False)["group"])[:_PANELS]
    modelled_groups = set(evidence.gains[GROUP].itertuples(index=False, name=None))
    for (study, context_name, feature), selecting_groups in panels:
        context = evidence.result(GAINS, study, context_name).groups
        names = [group.label["group"] for group in context.groups]
        others = [name for name in names if (study, context_name, name) in modelled_groups]
        shown = list(dict.fromkeys([*selecting_groups, *others]))[: len(_LINE_STYLES)]
        shares = _shares(context, feature, [name for name in names if name in shown])
        if not shares.empty:
            description = (
                f"The share of {vocabulary.relevant} {vocabulary.plural('page')} over "
                f"{vocabulary.the_feature(feature)}{of_study(evidence, study)}. "
                f"{omission(len(shown), len(names))}"
            )
            name = file_name("feature", study, context_name, feature)
            yield Chart(name, description.strip(), _lines(context, feature, shares, vocabulary))


def _shares(context: ContextGroups, feature: str, groups: list[str]) -> pd.DataFrame:
    """The percentage of relevant documents, by the feature's range and the group."""
    columns = {name: feature_values(context, name, feature) for name in groups}
    pooled = np.concatenate([values for values, _, _ in columns.values()])
    if feature in context.votes.corpus.labels:
        commonest = pd.Series(pooled).value_counts().index[:_RANGES]
        bounds = [(value, value) for value in commonest]
        ranges = [context.votes.corpus.labels[feature][int(value)] for value in commonest]
    else:
        bounds = _equal_ranges(pooled)
        ranges = [
            f"{_number(low)}\nto {_number(high)}" if low < high else _number(low)
            for low, high in bounds
        ]
    shares = {}
    for name, (values, labels, _) in columns.items():
        inside = [labels[(low <= values) & (values <= high)] for low, high in bounds]
        shares[name] = [100 * y.mean() if len(y) >= _LEAST_DOCUMENTS else np.nan for y in inside]
    return pd.DataFrame(shares, ranges).dropna(how="all")


def _lines(
    context: ContextGroups, feature: str, shares: pd.DataFrame, vocabulary: Vocabulary
) -> Figure:
    is_nominal, context_name = feature in context.votes.corpus.labels, context.label["context"]
    figure, axes = panel(2.6)
    for name, (color, marker, dashes) in zip(shares, _LINE_STYLES, strict=False):
        axes.plot(
            shares[name].to_numpy(),
            color=color,
            marker=marker,
            markersize=4.5,
            linestyle="" if is_nominal else dashes,
            clip_on=False,
        )
    ranges = [wrapped(text, 9) if is_nominal else text for text in shares.index]
    axes.set_xticks(range(len(ranges)), ranges, size=7.5)
    axes.set(xlim=(-0.4, len(ranges) - 0.6), ylim=(0, 100), yticks=[0, 50, 100])
    axes.set(xlabel=axis_label(vocabulary.feature(feature)), ylabel=f"% {vocabulary.relevant}")
    axes.grid(axis="y")
    if context_name != "all":
        names = [wrapped(vocabulary.group(context_name, name), 18) for name in shares]
        ncols = 3 if max(map(len, names)) <= 9 else 2
        figure.legend(
            axes.lines, names, loc="outside lower center", ncols=ncols, fontsize=8, columnspacing=1
        )
    return figure


def _equal_ranges(values: Floats) -> list[tuple[float, float]]:
    """The lowest and highest value in each equal-frequency bin."""
    cuts = np.unique(equal_frequency_cuts(values[:, None], _RANGES))
    bins = cuts.searchsorted(values)
    return [(values[bins == b].min(), values[bins == b].max()) for b in np.unique(bins)]


def _number(value: float) -> str:
    """A number in few characters, such as 12.3k."""
    for least, unit, suffix in ((1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if abs(value) >= least:
            return _number(value / unit) + suffix
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


SECTION = Section(
    "features", "The selected features", _content, is_subsection=True, is_in_paper=False
)
