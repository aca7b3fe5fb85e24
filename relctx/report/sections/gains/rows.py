"""Selections from the stored gains that several sections need."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.protocol.modelling import POOLED_MODEL
from relctx.contexts.protocol.results import COMBINED
from relctx.learning.arrays import Floats, Integers
from relctx.output.charts import omission
from relctx.report.evidence.gathering import GROUP, Evidence

MARKS = (
    "* Significant at 5% after Holm's correction over the group's categories, with a false "
    "discovery rate (q) of at most 5% over the study's groups. † Significant only within its group."
)
_GROUPS_PER_CHART = 32


def best_categories(gains: pd.DataFrame) -> pd.DataFrame:
    """Each group's best row of `Evidence.gains`, in their order.

    A single category tells a reader more than `combined`, so it wins if its verdict is as good.
    """
    ranked = gains.assign(is_single=gains["category"] != COMBINED)
    ranked = ranked.sort_values(["holds", "significant", "is_single", "gain"], ascending=False)
    return gains.loc[ranked.drop_duplicates(GROUP).index].sort_index()


def marks(gains: pd.DataFrame) -> pd.Series:
    """The sign that follows each gain. `MARKS` explains them."""
    return gains["significant"].map({True: "†", False: ""}).mask(gains["holds"], "*")


def with_selection(evidence: Evidence, gains: pd.DataFrame) -> pd.DataFrame:
    """The rows that do not come from the pooled model, which selects no features."""
    is_pooled = [settings.get("model") == POOLED_MODEL for settings in evidence.runs["settings"]]
    return gains[~gains["run_id"].isin(evidence.runs["run_id"][is_pooled])]


def count_groups(gains: pd.DataFrame) -> int:
    return len(gains.drop_duplicates(GROUP))


def pivot(gains: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row for each group and a column for each category, both in their own order."""
    groups = pd.MultiIndex.from_frame(gains[GROUP].drop_duplicates())
    categories = sorted(gains["category"].unique(), key=lambda name: name == COMBINED)
    return gains.pivot(index=GROUP, columns="category", values=column).reindex(groups)[categories]


def chart_parts(
    evidence: Evidence, gains: pd.DataFrame
) -> Iterator[tuple[list[str], pd.DataFrame, str]]:
    """Split the gains into parts that fit a chart. Yield the words for each one's file name, its
    rows, and its note on the groups that it omits."""
    for study, of_study in gains.groupby("study", sort=False):
        total = count_groups(evidence.of_study("context_gains", study))
        numbers = of_study.groupby(GROUP, sort=False).ngroup() // _GROUPS_PER_CHART + 1
        for number, rows in of_study.groupby(numbers):
            note = omission(count_groups(rows), total)
            if too_small := total - count_groups(of_study):
                note += f" {too_small:,} could not be modelled."
            yield [study] if number == 1 else [study, str(number)], rows, note


def leading_features(evidence: Evidence) -> pd.DataFrame:
    """The features that at least half of the splits selected, those of the highest gain first.

    If any gain holds, only those that do count.
    """
    gains = evidence.gains
    gains = gains[gains["category"] != COMBINED]
    if gains["holds"].any():
        gains = gains[gains["holds"]]
    rows = evidence.rows["selected_features"].merge(gains[[*GROUP, "category", "gain", "holds"]])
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
