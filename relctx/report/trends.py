"""How the share of relevant documents moves with a feature, in each group of a context."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.protocol.results import COMBINED
from relctx.learning.arrays import Floats, Integers
from relctx.learning.frequency_cuts import equal_frequency_cuts
from relctx.report.evidence import GROUP, Evidence

_RANGES = 5
_LEAST_DOCUMENTS = 5
"""In a range, for its share to be drawn."""
_PANELS = 8
_GROUPS = 6
_PER_GROUP = 2
_CLEAR_AUC = 0.1


@dataclass(frozen=True)
class Trend:
    study: str
    context: str
    feature: str
    ranges: list[str]
    is_nominal: bool
    shares: dict[str, Floats]
    """Percent relevant in each range, by group. NaN where there are too few documents."""


def leading_features(evidence: Evidence) -> pd.DataFrame:
    """The selections behind the significant gains, or behind all if none is, best first."""
    gains = evidence.modelled[evidence.modelled["category"] != COMBINED]
    if gains["significant"].any():
        gains = gains[gains["significant"]]
    rows = evidence.selections.merge(gains[[*GROUP, "category", "gain"]], on=[*GROUP, "category"])
    rows = rows[rows["selection_rate"] >= 0.5]
    return rows.sort_values(["gain", "selection_rate", "feature"], ascending=[False, False, True])


def trends(evidence: Evidence) -> list[Trend]:
    """Every group's first feature comes before any group's second."""
    rows = leading_features(evidence)
    rows = rows.assign(place=rows.groupby([*GROUP, "category"]).cumcount())
    rows = rows[rows["place"] < _PER_GROUP].sort_values("place", kind="stable")
    panels = list(rows.groupby(["study", "context", "feature"], sort=False)["group"])[:_PANELS]
    modelled = set(evidence.modelled[GROUP].itertuples(index=False, name=None))
    found = []
    for (study, context, feature), selecting in panels:
        division = evidence.divisions[study, context]
        names = [group.label["group"] for group in division.groups]
        others = [name for name in names if (study, context, name) in modelled]
        shown = list(dict.fromkeys([*selecting, *others]))[:_GROUPS]
        found.append(_trend(division, feature, [name for name in names if name in shown]))
    return [trend for trend in found if trend.ranges]


def direction(division: ContextGroups, group: str, feature: str) -> int:
    """1 if relevant documents clearly have higher values, -1 if lower, and otherwise 0."""
    values, labels, is_nominal = _column(division, group, feature)
    relevant, others = int(labels.sum()), int((1 - labels).sum())
    if is_nominal or not relevant or not others:
        return 0
    auc = (rankdata(values)[labels == 1].mean() - (relevant + 1) / 2) / others
    return int(np.sign(auc - 0.5)) if abs(auc - 0.5) >= _CLEAR_AUC else 0


def _column(division: ContextGroups, name: str, feature: str) -> tuple[Floats, Integers, bool]:
    """The group's documents for which the feature is known."""
    group = next(group for group in division.groups if group.label["group"] == name)
    documents = division.votes.of_group(group)[0]
    column = documents.names.index(feature)
    known = ~np.isnan(documents.values[:, column])
    return (
        documents.values[known, column],
        documents.labels[known],
        bool(documents.is_nominal[column]),
    )


def _trend(division: ContextGroups, feature: str, groups: list[str]) -> Trend:
    columns = {name: _column(division, name, feature) for name in groups}
    pooled = np.concatenate([values for values, _, _ in columns.values()])
    is_nominal = columns[groups[0]][2]
    if is_nominal:
        commonest = pd.Series(pooled).value_counts().index[:_RANGES]
        bounds = [(value, value) for value in commonest]
        ranges = [division.votes.corpus.labels[feature][int(value)] for value in commonest]
    else:
        bounds = _equal_ranges(pooled)
        ranges = [_number(low) + f"\nto {_number(high)}" * bool(high > low) for low, high in bounds]
    shares = {}
    for name, (values, labels, _) in columns.items():
        inside = [labels[(low <= values) & (values <= high)] for low, high in bounds]
        shares[name] = np.array(
            [100 * own.mean() if len(own) >= _LEAST_DOCUMENTS else np.nan for own in inside]
        )
    is_drawn = np.asarray(~np.isnan(list(shares.values())).all(axis=0))
    ranges = list(compress(ranges, is_drawn))
    shares = {name: own[is_drawn] for name, own in shares.items()}
    return Trend(
        division.label["study"], division.label["context"], feature, ranges, is_nominal, shares
    )


def _equal_ranges(values: Floats) -> list[tuple[float, float]]:
    cuts = np.unique(equal_frequency_cuts(values[:, None], _RANGES))
    bins = cuts.searchsorted(values)
    return [(values[bins == b].min(), values[bins == b].max()) for b in np.unique(bins)]


def _number(value: float) -> str:
    for least, unit, suffix in ((1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if abs(value) >= least:
            return _number(value / unit) + suffix
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
