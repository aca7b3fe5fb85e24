"""`--judged-only`: the documents that a judgement may name.

This errs on the side of reading. Which page an id means is decided later, among the stored ones.
"""

import copy
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Self

from relctx_extractors.kinds import DocumentKind
from relctx_extractors.sources.saved import Origin, PageLocation, without_capture_number
from relctx_extractors.urls import typed_url
from relctx_files.compression import plain_name

_SEPARATOR = re.compile(r"[/\\#]")


class Judged:
    """The names and URLs by which a warehouse's judgements refer to documents."""

    def __init__(self, ids: Iterable[str], urls_beside: Iterable[str]) -> None:
        plain = {unicodedata.normalize("NFC", without_capture_number(id_)) for id_ in ids}
        self.example = min(plain)
        endings = (id_[mark.end() :] for id_ in plain for mark in _SEPARATOR.finditer(id_))
        self.names = plain.union(endings)
        """The ids, and what follows any folder or archive in them."""
        self._urls = {url.key for url in map(typed_url, [*plain, *urls_beside]) if url}
        self._ids_like_urls = {id_ for id_ in plain if typed_url(id_)}
        self._needs_contents = False

    def among(self, locations: Iterable[PageLocation], redirects: Mapping[str, str]) -> Self:
        """A copy that follows the redirects, and knows if a judged URL is only a file's name."""
        wider = copy.copy(self)
        steps = [(typed_url(url), typed_url(target)) for url, target in redirects.items()]
        keys = [(url.key, target.key) for url, target in steps if url and target]
        while targets := {target for url, target in keys if url in wider._urls} - wider._urls:
            wider._urls = wider._urls | targets
        files = {posixpath.basename(each.name) for each in locations if each.origin is Origin.FILE}
        wider._needs_contents = not files.issuperset(self._ids_like_urls)
        return wider

    def may_name(self, location: PageLocation, kind: DocumentKind) -> bool:
        name = unicodedata.normalize("NFC", without_capture_number(location.name))
        if name in self.names:
            return True
        if location.url and (url := typed_url(location.url)) and url.key in self._urls:
            return True
        if location.source.endswith(f"#{location.name}"):
            return False
        # A saved page may give its URL itself, and a screenshot is named after any of these.
        if kind is DocumentKind.SCREENSHOT or (kind is DocumentKind.HTML and self._needs_contents):
            return True
        file = posixpath.basename(name)
        plain = plain_name(file)
        return not self.names.isdisjoint((file, plain, posixpath.splitext(plain)[0]))
