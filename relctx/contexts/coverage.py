"""Saying what an analysis leaves out, and refusing one that has nothing to work on."""

import logging

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.errors import InputError
from relctx_studies.groups import Group
from relctx_warehouse.judgements import load_study
from relctx_warehouse.pages import page_places

log = logging.getLogger("relctx")

_MANY_MISSING = 0.2


def check_coverage(connection: DuckDBPyConnection, groups: list[Group]) -> None:
    if not any(group.documents["page_id"].notna().any() for group in groups):
        raise _nothing_matches(connection, groups[0].study)
    for group in groups:
        counts = group.counts()
        if group.values is None:
            log.warning(
                "%s: judgements left out for lack of a value of %s: %d.",
                *(group.study, group.label["context"], counts["judgements"]),
            )
        elif not group.context and counts["missing_pages"]:
            log.warning(
                "%s: %d of %d judged pages are missing, and left out. `relctx status` says why.",
                *(group.study, counts["missing_pages"], len(group.documents)),
            )
    thinned = [
        group
        for group in groups
        if group.values is not None and group.documents["page_id"].isna().mean() > _MANY_MISSING
    ]
    if thinned:
        worst = max(thinned, key=lambda group: group.documents["page_id"].isna().mean())
        log.warning(
            "Many pages are missing, so the gains describe only those that were saved: over "
            "%d%% in %d of the groups, and %d of %d in %s.",
            *(100 * _MANY_MISSING, len(thinned), worst.counts()["missing_pages"]),
            *(len(worst.documents), ", ".join(worst.label.values())),
        )


def check_layouts(features: pd.DataFrame, groups: list[Group]) -> None:
    """Rendered and estimated sizes differ by method, which a model could mistake for the page."""
    for group in groups:
        layouts = features.loc[group.documents["page_id"].dropna(), "layout"].value_counts()
        if not group.context and len(layouts) > 1:
            log.warning(
                "%s: %d judged pages were rendered and %d were not, so their visual features do "
                "not compare. Extract them all with --render.",
                *(group.study, layouts["rendered"], layouts["estimated"]),
            )


def _nothing_matches(connection: DuckDBPyConnection, study: str) -> InputError:
    names = [place.name for place in page_places(connection).values()]
    if not names:
        return InputError("The warehouse holds no pages.\nAdd them with `relctx extract FOLDER`.")
    ids = load_study(connection, study).rows["page"].unique()
    return InputError(
        "No judgement matches a page.\n"
        f"The judgements name: {', '.join(ids[:3])}\n"
        f"The pages are named: {', '.join(names[:3])}\n"
        "Import with --column page=NAME, or give the pages' URLs with `relctx extract --urls`."
    )
