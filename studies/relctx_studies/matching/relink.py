"""Matching judgements to pages again, after either of them has changed."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from duckdb import DuckDBPyConnection

from relctx_extractors.sources.saved import PageLocation
from relctx_extractors.urls import typed_url
from relctx_studies.matching.indexes import FIRST_CAPTURE, NameIndex, UrlIndex, find_by_former_path
from relctx_studies.matching.near_misses import NearMisses
from relctx_studies.matching.query_features import update_match_features
from relctx_studies.matching.screenshots import match_screenshots
from relctx_warehouse.captures import unlike_captures
from relctx_warehouse.graph import update_ranks, update_urls
from relctx_warehouse.judgements import Match, page_references, save_matches
from relctx_warehouse.matches import has_pages_or_matches, match_nothing, matched_judgements
from relctx_warehouse.moves import former_sources
from relctx_warehouse.optional import shown_pages
from relctx_warehouse.pages import page_locations, page_urls, stored_problems, stored_redirects
from relctx_warehouse.state import set_linked

log = logging.getLogger("relctx")

_NO_PAGE = "no page has this name or URL"

_Id = tuple[str, str]
"""The name of a study, and the id by which that study names a page."""


def relink(connection: DuckDBPyConnection) -> None:
    """Match ids by name, store the URLs beside them, match the rest by URL, and rank the pages.

    An id that names the screenshot of a page means that page. Warn about the judgements that lose
    their page, or get another.
    """
    if has_pages_or_matches(connection):
        _match(connection)
    else:
        match_nothing(connection, _NO_PAGE)
    update_ranks(connection)
    update_match_features(connection)
    set_linked(connection, True)


def _match(connection: DuckDBPyConnection) -> None:
    urls_beside: dict[_Id, Counter[str]] = defaultdict(Counter)
    for study, page, url, rows in page_references(connection):
        counts = urls_beside[study, page]  # An id without a URL needs its entry too.
        if url:
            counts[url] += rows
    locations = page_locations(connection) if urls_beside else {}
    names = NameIndex(locations, stored_problems(connection))
    matches = {id_: match for id_ in urls_beside if (match := names.find(id_[1]))}
    if unnamed := [id_ for id_ in urls_beside if id_ not in matches]:
        moved = find_by_former_path((page for _, page in unnamed), former_sources(connection))
        matches |= {id_: moved[id_[1]] for id_ in unnamed if id_[1] in moved}
    matches |= dict(_pages_of_other_studies(matches, urls_beside, locations))

    offered: dict[int, Counter[str]] = defaultdict(Counter)
    for id_, match in matches.items():
        if match.page_id is not None and urls_beside[id_]:
            offered[match.page_id] += urls_beside[id_]
    update_urls(connection, {page_id: _commonest(urls) for page_id, urls in offered.items()})

    if rest := {id_: urls for id_, urls in urls_beside.items() if id_ not in matches}:
        matches |= _match_by_url(connection, locations, rest)
    matches |= _between_captures(connection, matches)
    shown = match_screenshots(connection)
    matches |= {
        id_: Match(shown[match.page_id]) for id_, match in matches.items() if match.page_id in shown
    }
    _warn_of_changes(connection, matches)
    save_matches(connection, matches)


def find_pages(connection: DuckDBPyConnection, ids: Iterable[str]) -> dict[str, int]:
    """Map each id that names exactly one page to that page, by the same rules as for judgements."""
    locations = page_locations(connection)
    names = NameIndex(locations)
    by_url = UrlIndex(locations, page_urls(connection), stored_redirects(connection))
    matches = {id_: names.find(id_) or by_url.find(id_) for id_ in ids}
    unlike = unlike_captures(connection)
    page_ids = {
        id_: match.page_id
        for id_, match in matches.items()
        if match and (match.page_id not in unlike or id_.endswith(FIRST_CAPTURE))
    }
    shown = shown_pages(connection)
    return {
        id_: shown.get(page_id, page_id) for id_, page_id in page_ids.items() if page_id is not None
    }


def _between_captures(
    connection: DuckDBPyConnection, matches: Mapping[_Id, Match]
) -> dict[_Id, Match]:
    """Reject the matches of ids that do not say which of several unlike captures they mean."""
    unlike = unlike_captures(connection)
    reason = (
        "its archive holds unlike captures of it; extract with --capture first or --capture last, "
        f'or end the id with the number, as in "{FIRST_CAPTURE.strip()}"'
    )
    return {
        id_: Match(None, reason, ", ".join(unlike[match.page_id]))
        for id_, match in matches.items()
        if match.page_id in unlike and not id_[1].endswith(FIRST_CAPTURE)
    }


def _warn_of_changes(connection: DuckDBPyConnection, matches: Mapping[_Id, Match]) -> None:
    """Warn about the judgements whose stored page is not their page in `matches`."""
    lost: dict[str, Counter[str]] = defaultdict(Counter)
    changed: dict[str, Counter[str]] = defaultdict(Counter)
    for study, page, page_id, judgements in matched_judgements(connection):
        if (new_id := matches[study, page].page_id) != page_id:
            (lost if new_id is None else changed)[study][page] = judgements
    for study, pages in lost.items():
        first = min(pages)
        log.warning(
            f"Study {study}: judgements that no longer match a page: {pages.total()}, such as "
            f'those of "{first}": {matches[study, first].reason}. `relctx status` lists them.'
        )
    for study, pages in changed.items():
        log.warning(
            f"Study {study}: judgements that now match another page than before: {pages.total()}, "
            f'such as those of "{min(pages)}".'
        )


def _pages_of_other_studies(
    matches: Mapping[_Id, Match],
    urls: Mapping[_Id, Counter[str]],
    locations: Mapping[int, PageLocation],
) -> Iterator[tuple[_Id, Match]]:
    """Reject matches in which a short id, such as `1`, fits the path of another study's page.

    Such a match is recognised because the other study names the page in full, and the two studies
    give URLs on different hosts.
    """
    hosts = {
        (id_, match.page_id): url.host
        for id_, match in matches.items()
        if match.page_id is not None and urls[id_] and (url := typed_url(_commonest(urls[id_])))
    }
    owners = {
        i: (study, host) for ((study, name), i), host in hosts.items() if name == locations[i].name
    }
    for (id_, page_id), host in hosts.items():
        study, name = id_
        owner, owners_host = owners.get(page_id, (study, host))
        if owner != study and owners_host != host and name != locations[page_id].name:
            yield id_, Match(None, f"the only file of this name is a page of the study {owner}")


def _match_by_url(
    connection: DuckDBPyConnection,
    locations: Mapping[int, PageLocation],
    ids: Mapping[_Id, Counter[str]],
) -> dict[_Id, Match]:
    """Match the ids that name no file, as URLs themselves or by the URL given beside them.

    The URL beside an id may match only a page whose name is its URL. A page with any other name
    would contradict the id.
    """
    urls = page_urls(connection)
    redirects, problems = stored_redirects(connection), stored_problems(connection)
    index = UrlIndex(locations, urls, redirects, problems)
    nameless = {i: location for i, location in locations.items() if location.name == urls.get(i)}
    captures = UrlIndex(nameless, urls, redirects, problems)
    found = {
        id_: index.find(id_[1]) or (captures.find(_commonest(beside)) if beside else None)
        for id_, beside in ids.items()
    }
    known = [location.name for location in locations.values()]
    known += (urls[i] for i in locations if i in urls)
    near = NearMisses(known if None in found.values() else [])
    return {
        id_: match or Match(None, _NO_PAGE, near.likely(id_[1])) for id_, match in found.items()
    }


def _commonest(urls: Counter[str]) -> str:
    """The most frequent URL. A tie goes to the first in alphabetical order."""
    return max(sorted(urls), key=urls.__getitem__)
