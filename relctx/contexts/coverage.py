"""Saying what an analysis leaves out, and refusing one that has nothing to work on."""

import logging

from duckdb import DuckDBPyConnection

from relctx.errors import InputError
from relctx_studies.groups import Group
from relctx_warehouse.judgements import load_study
from relctx_warehouse.pages import page_files

log = logging.getLogger("relctx")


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


def _nothing_matches(connection: DuckDBPyConnection, study: str) -> InputError:
    names = [name for _, name, _ in page_files(connection)]
    if not names:
        return InputError("The warehouse holds no pages.\nAdd them with `relctx extract FOLDER`.")
    ids = load_study(connection, study).rows["page"].unique()
    return InputError(
        "No judgement matches a page.\n"
        f"The judgements name: {', '.join(ids[:3])}\n"
        f"The pages are named: {', '.join(names[:3])}\n"
        "Import with --column page=NAME, or give the pages' URLs with `relctx extract --urls`."
    )
