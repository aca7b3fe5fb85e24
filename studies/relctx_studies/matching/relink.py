"""Joining pages and judgements, whichever arrived first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from duckdb import DuckDBPyConnection

from relctx_extractors.sources.saved import PageLocation
from relctx_extractors.urls import typed_url
from relctx_studies.matching.indexes import NameIndex, UrlIndex
from relctx_studies.matching.near_misses import NearMisses
from relctx_warehouse.graph import update_ranks, update_urls
from relctx_warehouse.judgements import Match, page_references, save_matches
from relctx_warehouse.pages import page_locations, page_urls, stored_problems, stored_redirects
from relctx_warehouse.state import set_linked

_Id = tuple[str, str]
"""A study, and a page as it names it."""


def relink(connection: DuckDBPyConnection) -> None:
    """Match by name, let the pages learn their URLs, match by URL, and rank the pages."""
    urls_beside: dict[_Id, Counter[str]] = defaultdict(Counter)
    for study, page, url, rows in page_references(connection):
        urls_beside[study, page].update({url: rows} if url else {})
    places = page_locations(connection) if urls_beside else {}
    names = NameIndex(places, stored_problems(connection))
    matches = {id_: match for id_ in urls_beside if (match := names.find(id_[1]))}
    matches |= dict(_namesakes(matches, urls_beside, places))

    offered: dict[int, Counter[str]] = defaultdict(Counter)
    for id_, match in matches.items():
        if match.page_id is not None and urls_beside[id_]:
            offered[match.page_id] += urls_beside[id_]
    update_urls(connection, {page_id: _commonest(urls) for page_id, urls in offered.items()})

    if rest := {id_: urls for id_, urls in urls_beside.items() if id_ not in matches}:
        matches |= _match_by_url(connection, places, rest)
    save_matches(connection, matches)
    update_ranks(connection)
    set_linked(connection, True)


def find_pages(connection: DuckDBPyConnection, ids: Iterable[str]) -> dict[str, int]:
    """The page of each id that names exactly one, by the rules for judgements."""
    places, urls = page_locations(connection), page_urls(connection)
    names = NameIndex(places)
    by_url = UrlIndex(
        ((i, places[i], url) for i, url in urls.items()), stored_redirects(connection), []
    )
    matches = {id_: names.find(id_) or by_url.find(id_) for id_ in ids}
    return {
        id_: match.page_id for id_, match in matches.items() if match and match.page_id is not None
    }


def _namesakes(
    matches: Mapping[_Id, Match],
    urls: Mapping[_Id, Counter[str]],
    places: Mapping[int, PageLocation],
) -> Iterator[tuple[_Id, Match]]:
    """A short id such as `1` can fit the end of another study's page. Their URLs show it."""
    hosts = {
        (id_, match.page_id): url.host
        for id_, match in matches.items()
        if match.page_id is not None and urls[id_] and (url := typed_url(_commonest(urls[id_])))
    }
    owners = {
        i: (study, host) for ((study, name), i), host in hosts.items() if name == places[i].name
    }
    for (id_, page_id), host in hosts.items():
        owner, own_host = owners.get(page_id, (id_[0], host))
        if owner != id_[0] and own_host != host and id_[1] != places[page_id].name:
            yield id_, Match(None, f"the only file of this name is a page of the study {owner}")


def _match_by_url(
    connection: DuckDBPyConnection,
    places: Mapping[int, PageLocation],
    ids: Mapping[_Id, Counter[str]],
) -> dict[_Id, Match]:
    """An id that names no page is a URL, or has one beside it."""
    urls = page_urls(connection)
    pages = [(i, place, urls[i]) for i, place in places.items() if i in urls]
    redirects, problems = stored_redirects(connection), stored_problems(connection)
    index = UrlIndex(pages, redirects, problems)
    # The file decides. But a page that has no name but its URL cannot contradict an id.
    nameless = [(i, place, url) for i, place, url in pages if place.name == url]
    captures = UrlIndex(nameless, redirects, problems)
    found = {
        id_: index.find(id_[1]) or (captures.find(_commonest(beside)) if beside else None)
        for id_, beside in ids.items()
    }
    known = [*(place.name for place in places.values()), *(url for _, _, url in pages)]
    near = NearMisses(known if None in found.values() else [])
    return {
        id_: match or Match(None, "no page has this name or URL", near.likely(id_[1]))
        for id_, match in found.items()
    }


def _commonest(urls: Counter[str]) -> str:
    """The first in the alphabet among equals."""
    return max(sorted(urls), key=urls.__getitem__)
