"""Finding the page that a table's id means. A match is made only where exactly one page fits."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from relctx_extractors.folders import Problem
from relctx_extractors.links import PAGE_EXTENSIONS
from relctx_extractors.urls import typed_url
from relctx_warehouse.judgements import Match

_EXTENSION = re.compile(rf"\.(?:{'|'.join(PAGE_EXTENSIONS)})$", re.IGNORECASE)
_NO_PAGE = Match(None, "no page has this name or URL")


class FileIndex:
    """Pages by name; else by the end of their path; else by either without its extension."""

    def __init__(
        self, pages: Iterable[tuple[int, str, str]], problems: Iterable[Problem] = ()
    ) -> None:
        """Each page comes as its id, name and source."""
        self._tiers: list[dict[str, list[Match]]] = [defaultdict(list) for _ in range(4)]
        for page_id, name, source in pages:
            self._add(Match(page_id), [_as_path(name)], source)
        for problem in problems:
            failed = Match(None, f"its file was not extracted ({problem.reason})")
            self._add(failed, [], problem.source)

    def find(self, reference: str) -> Match | None:
        path = _as_path(reference)
        fitting = next((tier[path] for tier in self._tiers if path in tier), [])
        if len(fitting) > 1:
            return Match(None, f"{len(fitting)} files have this name; add its folder to the id")
        return fitting[0] if fitting else None

    def _add(self, match: Match, names: list[str], source: str) -> None:
        by_name, by_ending, by_bare_name, by_bare_ending = self._tiers
        for exact, bare, keys in (
            (by_name, by_bare_name, names),
            (by_ending, by_bare_ending, _endings(_as_path(source))),
        ):
            for key in keys:
                exact[key].append(match)
                if extension := _EXTENSION.search(key):
                    bare[key[: extension.start()]].append(match)


class UrlIndex:
    """Pages by their URL as given; else by its looser key."""

    def __init__(self, urls: Mapping[int, str]) -> None:
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._loose: dict[str, list[int]] = defaultdict(list)
        for page_id, text in urls.items():
            if url := typed_url(text):
                self._exact[url.href].append(page_id)
                self._loose[url.key].append(page_id)

    def find(self, reference: str) -> Match:
        url = typed_url(reference)
        fitting = (self._exact.get(url.href) or self._loose.get(url.key, [])) if url else []
        if len(fitting) > 1:
            return Match(None, f"{len(fitting)} pages have this URL; name the file instead")
        return Match(fitting[0]) if fitting else _NO_PAGE


def _as_path(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\\", "/").removeprefix("./")


def _endings(path: str) -> Iterator[str]:
    yield path
    while path := path.partition("/")[2]:
        yield path
