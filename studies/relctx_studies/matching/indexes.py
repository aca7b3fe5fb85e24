"""Finding the page that a table's id means. A match is made only where exactly one page fits."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from relctx_extractors.markup.links import PAGE_EXTENSIONS
from relctx_extractors.sources.saved import Origin, PageLocation, Problem
from relctx_extractors.urls import Url, typed_url
from relctx_files.compression import plain_name
from relctx_warehouse.judgements import Match

EXTENSION = re.compile(rf"\.(?:{'|'.join(PAGE_EXTENSIONS)}|mht|mhtml)$", re.IGNORECASE)
_RIVALS_SHOWN = 3
_MOST_REDIRECTS = 20


class _Candidate(NamedTuple):
    location: PageLocation
    match: Match


_Tier = defaultdict[str, list[_Candidate]]


class NameIndex:
    """Pages by name; else by the end of their path; else by either without its extension."""

    def __init__(self, pages: Mapping[int, PageLocation], problems: Iterable[Problem] = ()) -> None:
        self._tiers: list[_Tier] = [defaultdict(list) for _ in range(4)]
        by_name, by_ending, by_bare_name, by_bare_ending = self._tiers
        for candidate in (*(_Candidate(p, Match(i)) for i, p in pages.items()), *_failed(problems)):
            place, is_page = candidate.location, candidate.match.page_id is not None
            name = _as_path(place.name)
            if _is_captured(place):
                # Part of a URL is no path, and a failed capture gives way to a good one.
                if is_page or name != place.url:
                    (by_name if is_page else by_bare_ending)[name].append(candidate)
                for ending in _endings(_as_path(place.source.removesuffix(f"#{place.name}"))):
                    by_ending[f"{ending}#{name}"].append(candidate)
                continue
            for exact, bare, keys in (
                (by_name, by_bare_name, [name] if is_page else []),
                (by_ending, by_bare_ending, _endings(_as_path(place.source))),
            ):
                for key in keys:
                    exact[key].append(candidate)
                    for shorter in {plain := plain_name(key), EXTENSION.sub("", plain)} - {key}:
                        bare[shorter].append(candidate)

    def find(self, reference: str) -> Match | None:
        path = _as_path(reference)
        fitting = next((tier[path] for tier in self._tiers if path in tier), [])
        return _only(fitting, "files have this name; add its folder or archive to the id")


class UrlIndex:
    """Pages by their URL; else by where it redirects; else by the looser key of either."""

    def __init__(
        self,
        pages: Iterable[tuple[int, PageLocation, str]],
        redirects: Mapping[str, str],
        problems: Iterable[Problem],
    ) -> None:
        """Each page comes as its id, place and URL."""
        self._pages = _UrlTiers((_Candidate(place, Match(i)), url) for i, place, url in pages)
        self._failed = _UrlTiers((each, each.location.url or "") for each in _failed(problems))
        hops = [(typed_url(url), typed_url(target)) for url, target in redirects.items()]
        self._redirects = {url.href: target for url, target in hops if url and target}
        self._redirected: dict[str, list[Url]] = defaultdict(list)
        for url, _ in hops:
            if url:
                self._redirected[url.key].append(url)

    def find(self, reference: str) -> Match | None:
        url = typed_url(reference)
        if url is None:
            return None
        for index in (self._pages, self._failed):
            similar = (self._follow(each, index) for each in self._redirected.get(url.key, []))
            fitting = (
                self._follow(url, index)
                or index.loose.get(url.key)
                or list(dict.fromkeys(candidate for found in similar for candidate in found))
            )
            firsts = [each for each in fitting if each.location.origin is not Origin.RECAPTURE]
            if match := _only(firsts or fitting, "pages have this URL; name the file instead"):
                return match
        return None

    def _follow(self, url: Url, index: "_UrlTiers") -> list[_Candidate]:
        for _ in range(_MOST_REDIRECTS):
            href = url.href.partition("#")[0]
            if found := index.exact.get(url.href) or index.exact.get(href):
                return found
            if href not in self._redirects:
                break
            url = self._redirects[href]
        return []


class _UrlTiers:
    def __init__(self, candidates: Iterable[tuple[_Candidate, str]]) -> None:
        self.exact: _Tier = defaultdict(list)
        self.loose: _Tier = defaultdict(list)
        for candidate, text in candidates:
            if url := typed_url(text):
                self.exact[url.href].append(candidate)
                self.loose[url.key].append(candidate)


def _only(fitting: list[_Candidate], ambiguity: str) -> Match | None:
    if len(fitting) < 2:
        return fitting[0].match if fitting else None
    rivals = ", ".join(candidate.location.source for candidate in fitting[:_RIVALS_SHOWN])
    return Match(None, f"{len(fitting)} {ambiguity}", rivals)


def _failed(problems: Iterable[Problem]) -> Iterator[_Candidate]:
    for problem in problems:
        yield _Candidate(problem.location, Match(None, f"it was not extracted ({problem.reason})"))


def _is_captured(place: PageLocation) -> bool:
    return place.source.endswith(f"#{place.name}") and place.origin is not Origin.FILE


def _as_path(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\\", "/").removeprefix("./")


def _endings(path: str) -> Iterator[str]:
    yield path
    while path := path.partition("/")[2]:
        yield path
