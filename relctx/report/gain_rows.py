"""Selections from the stored gains that several sections need."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.protocol.pooling import POOLED_NOTE
from relctx.contexts.protocol.results import COMBINED
from relctx.learning.arrays import Floats, Integers
from relctx.report.evidence import GROUP, Evidence

_GROUPS_PER_CHART = 32


def modelled(gains: pd.DataFrame) -> pd.DataFrame:
    """The rows of the groups that could be modelled."""
    return gains[gains["gain"].notna()]


def with_selection(gains: pd.DataFrame) -> pd.DataFrame:
    """The rows that do not come from the pooled model, which selects no features."""
    return gains[gains["note"] != POOLED_NOTE]


def count_groups(gains: pd.DataFrame) -> int:
    return len(gains.drop_duplicates(GROUP))


def pivot(gains: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row for each group and a column for each category, both in their own order."""
    groups = pd.MultiIndex.from_frame(gains[GROUP].drop_duplicates())
    categories = sorted(gains["category"].unique(), key=lambda name: name == COMBINED)
    return gains.pivot(index=GROUP, columns="category", values=column).reindex(groups)[categories]


def chart_parts(gains: pd.DataFrame) -> Iterator[tuple[str, list[str], pd.DataFrame]]:
    """Split the gains into parts that fit a chart. Yield each one's study, the words for its file
    name, and its rows."""
    for study, own in gains.groupby("study", sort=False):
        numbers = own.groupby(GROUP, sort=False).ngroup() // _GROUPS_PER_CHART + 1
        for number, rows in own.groupby(numbers):
            yield study, [study] if number == 1 else [study, str(number)], rows


def leading_features(evidence: Evidence) -> pd.DataFrame:
    """The features that at least half of the splits selected, those of the highest gain first.

    If any gain is significant, only the significant gains count.
    """
    gains = modelled(evidence.rows["context_gains"])
    gains = gains[gains["category"] != COMBINED]
    if gains["significant"].any():
        gains = gains[gains["significant"]]
    rows = evidence.rows["selected_features"].merge(gains[[*GROUP, "category", "gain"]])
    rows = rows[rows["selection_rate"] >= 0.5]
    return rows.sort_values(["gain", "selection_rate", "feature"], ascending=[False, False, True])


def feature_values(
    context: ContextGroups, group_name: str, feature: str
) -> tuple[Floats, Integers, bool]:
    """A feature's known values in a group, their documents' labels, and whether it is nominal."""
    group = next(group for group in context.groups if group.label["group"] == group_name)
    documents = context.votes.of_group(group)[0]
    column = documents.names.index(feature)
    values = documents.values[:, column]
    known = ~np.isnan(values)
    return values[known], documents.labels[known], bool(documents.is_nominal[column])
