"""Warnings about the data that an analysis leaves out, and errors if no data is left."""

import logging

import numpy as np
from duckdb import DuckDBPyConnection

from relctx.contexts.data.assumptions import participants_note
from relctx.contexts.data.corpus import CUSTOM
from relctx.contexts.data.folding import HOST
from relctx.contexts.data.votes import Votes
from relctx_extractors.optional_catalogue import OPTIONAL
from relctx_files.errors import InputError
from relctx_studies.grouping.groups import Group
from relctx_warehouse.judgements import Study
from relctx_warehouse.pages import page_locations

log = logging.getLogger("relctx")

_MANY_MISSING = 0.2
"""A group that lacks more than this share of its pages gets a warning of its own."""


def check_coverage(
    connection: DuckDBPyConnection, studies: list[tuple[Study, list[Group]]]
) -> None:
    """Warn about judgements that lack a participant, value or page, and fail if none has a page.

    Each study is paired with its groups, of which the first is the undivided study.
    """
    if not any(study.is_pageless or study.has_pages for study, _ in studies):
        raise _nothing_matches(connection, studies[0][0])
    for study, groups in studies:
        if assumed := participants_note(study):
            log.info("%s: %s", study.name, assumed)
        for group in groups:
            if group.values is None:
                log.warning(
                    f"{study.name}: judgements left out for lack of a value of "
                    f"{group.label['context']}: {len(group.rows)}."
                )
        if study.is_pageless:
            log.warning(
                f"{study.name}: no judged page is stored, so only its own features are used."
            )
        else:
            _warn_of_missing([group for group in groups if group.values is not None])


def check_pages(study: Study, votes: Votes, fold_by: str) -> None:
    """Warn of judged pages that lack features, or whose hosts are unknown."""
    corpus, judged = votes.corpus, np.unique(votes.pages)
    pages = corpus.pages.iloc[judged]
    for category in map(str, OPTIONAL):
        if category in corpus.categories and (lacking := ~pages[category].to_numpy(bool)).any():
            log.warning(
                f"{study.name}: {lacking.sum()} of {len(pages)} judged pages have no {category} "
                f"features, such as {pages['name'][lacking].iloc[0]}. See `relctx extract --with`."
            )
    if custom := [column for column, name in enumerate(corpus.categories) if name == CUSTOM]:
        lacking = np.isnan(corpus.values)[judged][:, custom].all(axis=1)
        if lacking.any():
            log.warning(
                f"{study.name}: {lacking.sum()} of {len(pages)} judged pages have no row in "
                f"--page-features, such as {pages['name'][lacking].iloc[0]}."
            )
    if fold_by == HOST and (without_url := pages["url"].isna().sum()):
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
            f"{whole.study}: {missing(whole)} of {whole.page_count} judged pages are missing, "
            "and left out. `relctx status` says why."
        )
    shares = [missing(group) / max(1, group.page_count) for group in groups]
    if affected := sum(share > _MANY_MISSING for share in shares):
        worst = groups[np.argmax(shares)]
        log.warning(
            "Many pages are missing, so the gains describe only those that were saved: over "
            f"{_MANY_MISSING:.0%} in {affected} of the groups, and {missing(worst)} of "
            f"{worst.page_count} in {', '.join(worst.label.values())}."
        )


def _nothing_matches(connection: DuckDBPyConnection, study: Study) -> InputError:
    names = [location.name for location in page_locations(connection).values()]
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
