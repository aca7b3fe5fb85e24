"""Pages that have been found or opened, and files that cannot be read as pages."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple, Protocol

from relctx_extractors.assets import Assets, Store
from relctx_extractors.kinds import DocumentKind

HTML_TYPES = ("text/html", "application/xhtml+xml")
_CAPTURE_NUMBER = re.compile(r" \(capture \d+\)$")


def without_capture_number(name: str) -> str:
    """Return the name or source of the first capture, given that of any."""
    return _CAPTURE_NUMBER.sub("", name) if name.endswith(")") else name


class Origin(StrEnum):
    """How a page got its name."""

    FILE = auto()
    """The page is named by its path in a folder, a zip or a tar."""
    CAPTURE = auto()
    """The page is named by its TREC id or URL in a web archive or a table."""
    RECAPTURE = auto()
    """The page's archive has an earlier page with the same name and other content."""


@dataclass(frozen=True)
class PageLocation:
    """Where a page is saved, and what it is called."""

    source: str
    """A unique id: `/pages/a.html`, `/pages.zip/a.html` or `/crawl.warc#http://example.org/`."""
    file: str
    """The path of the page's file, or of the container that holds it."""
    name: str
    origin: Origin = Origin.FILE
    url: str | None = None
    """The page's URL, if its archive gives one."""


class AssetSource(Protocol):
    """A store that can be sent to a worker, which opens it."""

    def open(self) -> AbstractContextManager[Store]: ...


@dataclass(frozen=True)
class SavedPage:
    location: PageLocation
    asset_source: AssetSource
    path: str | None
    """The page's key in `asset_source`, or None if its assets are found by URL."""
    charset: str | None = None
    """The charset in the page's HTTP header."""
    content: bytes | None = None
    """The page's bytes, or None for a file outside any container, which the worker reads."""
    kind: DocumentKind = DocumentKind.HTML
    title: str | None = None
    """The title that a table or a collection gives beside a text."""


class OpenedPage(NamedTuple):
    """A page's HTML, the charset and URL that its archive gives, and its assets."""

    content: bytes
    charset: str | None
    url: str | None
    assets: Assets


@dataclass(frozen=True)
class Problem:
    """Something that should have been a page, and the reason why it cannot be read."""

    location: PageLocation
    reason: str


class Skipped(NamedTuple):
    """A table or a text that is passed over. Among pages it is usually a note, and no problem."""

    location: PageLocation
    reason: str
