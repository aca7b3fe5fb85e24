"""Saying what an analysis leaves out, and refusing one that has nothing to work on."""

import logging

import numpy as np
from duckdb import DuckDBPyConnection

from relctx.contexts.data.corpus import CUSTOM
from relctx.contexts.data.votes import Votes
from relctx_files.errors import InputError
from relctx_studies.grouping.groups import Group
from relctx_warehouse.judgements import Study
from relctx_warehouse.pages import page_locations

log = logging.getLogger("relctx")

_MANY_MISSING = 0.2


def check_coverage(
    connection: DuckDBPyConnection, studies: list[tuple[Study, list[Group]]]
) -> None:
    """Each study comes with its groups, the undivided one first."""
    if not any(study.is_pageless or study.has_pages for study, _ in studies):
        raise _nothing_matches(connection, studies[0][0])
    for study, groups in studies:
        for group in groups:
            if group.values is None:
                log.warning(
                    "%s: judgements left out for lack of a value of %s: %d.",
                    *(study.name, group.label["context"], len(group.rows)),
                )
        if study.is_pageless:
            log.warning(
                "%s: no judged page is stored, so only its own features are used.", study.name
            )
        else:
            _warn_of_missing([group for group in groups if group.values is not None])


def check_pages(study: Study, votes: Votes) -> None:
    corpus, judged = votes.corpus, np.unique(votes.pages)
    pages = corpus.pages.iloc[judged]
    if len(layouts := pages["layout"].value_counts()) > 1:
        log.warning(
            "%s: %d judged pages were rendered and %d were not, so their visual features do "
            "not compare. Extract them all with --render.",
            *(study.name, layouts["rendered"], layouts["estimated"]),
        )
    if is_custom := [column for column, name in enumerate(corpus.categories) if name == CUSTOM]:
        lacking = np.isnan(corpus.values[judged][:, is_custom]).all(axis=1)
        if lacking.any():
            log.warning(
                "%s: %d of %d judged pages have no row in --page-features, such as %s.",
                *(study.name, lacking.sum(), len(pages), pages["name"][lacking].iloc[0]),
            )
    if corpus.hosts is not None and (without_url := pages["url"].isna().sum()):
        if without_url == len(pages):
            raise InputError(
                f"Study {study.name}: no judged page has a URL, so their hosts are unknown.\n"
                "Give the judgements a url column, or leave out --fold-by host."
            )
        log.warning("%s: pages without a URL, each a host of its own: %d.", study.name, without_url)


def _warn_of_missing(groups: list[Group]) -> None:
    def missing(group: Group) -> int:
        return group.counts()["missing_pages"]

    whole = groups[0]
    if missing(whole):
        log.warning(
            "%s: %d of %d judged pages are missing, and left out. `relctx status` says why.",
            *(whole.study, missing(whole), len(whole.documents)),
        )
    if thinned := [
        group for group in groups if missing(group) > _MANY_MISSING * len(group.documents)
    ]:
        worst = max(thinned, key=lambda group: missing(group) / len(group.documents))
        log.warning(
            "Many pages are missing, so the gains describe only those that were saved: over "
            "%d%% in %d of the groups, and %d of %d in %s.",
            *(100 * _MANY_MISSING, len(thinned), missing(worst), len(worst.documents)),
            ", ".join(worst.label.values()),
        )


def _nothing_matches(connection: DuckDBPyConnection, study: Study) -> InputError:
    names = [place.name for place in page_locations(connection).values()]
    if not names:
        return InputError(
            "The warehouse holds no pages.\nAdd them with `relctx extract FOLDER`, or give "
            "features of your own with `relctx import --feature`."
        )
    return InputError(
        "No judgement matches a page.\n"
        f"The judgements name: {', '.join(study.rows['page'].unique()[:3])}\n"
        f"The pages are named: {', '.join(names[:3])}\n"
        "Import with --column page=NAME, or give the pages' URLs with `relctx extract --urls`."
    )
