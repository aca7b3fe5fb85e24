"""Finding the page that a table's id means. A match is made only where exactly one page fits."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from relctx_extractors.kinds import SCREENSHOT_EXTENSIONS, TEXT_EXTENSIONS
from relctx_extractors.markup.links import PAGE_EXTENSIONS
from relctx_extractors.sources.saved import Origin, PageLocation, Problem
from relctx_extractors.urls import Url, typed_url
from relctx_files.compression import plain_name
from relctx_warehouse.judgements import Match

EXTENSION = re.compile(rf"\.(?:{'|'.join(PAGE_EXTENSIONS)}|mht|mhtml)$", re.IGNORECASE)
DOCUMENT_EXTENSION = re.compile(
    rf"\.(?:pdf|{'|'.join([*TEXT_EXTENSIONS, *SCREENSHOT_EXTENSIONS])})$", re.IGNORECASE
)
FIRST_CAPTURE = " (capture 1)"
"""The ending by which an id chooses the first of several captures, whose name has no number."""
_SOURCES_SHOWN = 3
_MOST_REDIRECTS = 20


class _Candidate(NamedTuple):
    """A stored page, or a file that failed to extract, with the match that it would give."""

    location: PageLocation
    match: Match


_Lookup = defaultdict[str, list[_Candidate]]


class NameIndex:
    """Finds pages by name, else by the end of their path, else by either without its extension.

    An id without an extension means a web page rather than a text, a PDF or a screenshot.
    """

    def __init__(self, pages: Mapping[int, PageLocation], problems: Iterable[Problem] = ()) -> None:
        self._lookups: list[_Lookup] = [defaultdict(list) for _ in range(6)]
        by_name, by_ending, by_bare_name, by_bare_ending, by_stem, by_stem_ending = self._lookups
        stored = [_Candidate(location, Match(page_id)) for page_id, location in pages.items()]
        for candidate in [*stored, *_failed(problems)]:
            location, is_page = candidate.location, candidate.match.page_id is not None
            name = _as_path(location.name)
            if _is_captured(location):
                # A URL is not split like a path. A failed capture is looked up last.
                if is_page or name != location.url:
                    (by_name if is_page else by_bare_ending)[name].append(candidate)
                for ending in _endings(_as_path(location.source.removesuffix(f"#{location.name}"))):
                    by_ending[f"{ending}#{name}"].append(candidate)
                continue
            for exact, bare, stems, keys in (
                (by_name, by_bare_name, by_stem, [name] if is_page else []),
                (by_ending, by_bare_ending, by_stem_ending, _endings(_as_path(location.source))),
            ):
                for key in keys:
                    exact[key].append(candidate)
                    plain = plain_name(key)
                    for shorter in {plain, EXTENSION.sub("", plain)} - {key}:
                        bare[shorter].append(candidate)
                    if found := DOCUMENT_EXTENSION.search(plain):
                        stems[plain[: found.start()]].append(candidate)

    def find(self, reference: str) -> Match | None:
        """Match an id by name or path. Return None if nothing has that name."""
        path = _as_path(reference.removesuffix(FIRST_CAPTURE))
        fitting = next((lookup[path] for lookup in self._lookups if path in lookup), [])
        return _sole_match(fitting, "files have this name; add its folder or archive to the id")


def find_by_former_path(
    references: Iterable[str], former_sources: Iterable[tuple[int, str]]
) -> dict[str, Match]:
    """Match ids that end a path which exactly one page had before its project moved."""
    paths = {reference: _as_path(reference) for reference in references}
    fitting: dict[str, set[int]] = {path: set() for path in paths.values() if "/" in path}
    for page_id, source in former_sources if fitting else ():
        for ending in _endings(_as_path(source)):
            for key in fitting.keys() & {ending, EXTENSION.sub("", plain_name(ending))}:
                fitting[key].add(page_id)
    sole = {path: Match(min(pages)) for path, pages in fitting.items() if len(pages) == 1}
    return {reference: sole[path] for reference, path in paths.items() if path in sole}


class UrlIndex:
    """Finds pages by their URL, else by a URL that redirects to it, else by a similar URL.

    Two URLs are similar if they have the same `Url.key`.
    """

    def __init__(
        self,
        pages: Mapping[int, PageLocation],
        urls: Mapping[int, str],
        redirects: Mapping[str, str],
        problems: Iterable[Problem] = (),
    ) -> None:
        self._pages = _UrlLookups(
            (_Candidate(page, Match(i)), urls[i]) for i, page in pages.items() if i in urls
        )
        self._failed = _UrlLookups((each, each.location.url or "") for each in _failed(problems))
        steps = [(typed_url(url), typed_url(target)) for url, target in redirects.items()]
        self._redirects = {url.href: target for url, target in steps if url and target}
        self._redirected: dict[str, list[Url]] = defaultdict(list)
        for url, _ in steps:
            if url:
                self._redirected[url.key].append(url)

    def find(self, reference: str) -> Match | None:
        """Match an id that is a URL. Return None if nothing has that URL."""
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
            originals = [each for each in fitting if each.location.origin is not Origin.RECAPTURE]
            ambiguity = "pages have this URL; name the file instead"
            if match := _sole_match(originals or fitting, ambiguity):
                return match
        return None

    def _follow(self, url: Url, index: "_UrlLookups") -> list[_Candidate]:
        """Follow redirects from the URL until one leads to a page."""
        for _ in range(_MOST_REDIRECTS):
            href = url.href.partition("#")[0]
            if found := index.exact.get(url.href) or index.exact.get(href):
                return found
            if href not in self._redirects:
                break
            url = self._redirects[href]
        return []


class _UrlLookups:
    """Candidates by their exact URL, and by its looser key."""

    def __init__(self, candidates: Iterable[tuple[_Candidate, str]]) -> None:
        self.exact: _Lookup = defaultdict(list)
        self.loose: _Lookup = defaultdict(list)
        for candidate, text in candidates:
            if url := typed_url(text):
                self.exact[url.href].append(candidate)
                self.loose[url.key].append(candidate)


def _sole_match(fitting: list[_Candidate], ambiguity: str) -> Match | None:
    """The match of the only candidate. Several give a failed match that lists them."""
    if len(fitting) < 2:
        return fitting[0].match if fitting else None
    sources = ", ".join(candidate.location.source for candidate in fitting[:_SOURCES_SHOWN])
    return Match(None, f"{len(fitting)} {ambiguity}", sources)


def _failed(problems: Iterable[Problem]) -> Iterator[_Candidate]:
    for problem in problems:
        yield _Candidate(problem.location, Match(None, f"it was not extracted ({problem.reason})"))


def _is_captured(location: PageLocation) -> bool:
    """Whether the page is a record of a web archive, and not a file of its own."""
    return location.source.endswith(f"#{location.name}") and location.origin is not Origin.FILE


def _as_path(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\\", "/").removeprefix("./")


def _endings(path: str) -> Iterator[str]:
    """Yield `a/b/c`, then `b/c`, then `c`."""
    yield path
    while path := path.partition("/")[2]:
        yield path
