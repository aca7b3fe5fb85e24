"""A page that has been found but not yet read, or the reason why something is no page."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Protocol

from relctx_extractors.assets import Store


class Origin(StrEnum):
    FILE = auto()
    """Named by its path in a folder, a zip or a tar."""
    CAPTURE = auto()
    """Named by its TREC id or URL in a web archive or a table."""
    RECAPTURE = auto()
    """Its archive has an earlier page of the same name, with other content."""


@dataclass(frozen=True)
class PageLocation:
    source: str
    """Unique: `/pages/a.html`, `/pages.zip/a.html` or `/crawl.warc#http://example.org/`."""
    file: str
    """The file on disk that it is, or that holds it."""
    name: str
    origin: Origin = Origin.FILE
    url: str | None = None
    """As its archive gives it."""


class AssetSource(Protocol):
    """A store that can be sent to a worker, which opens it."""

    def open(self) -> AbstractContextManager[Store]: ...


@dataclass(frozen=True)
class SavedPage:
    location: PageLocation
    asset_source: AssetSource
    path: str | None
    """Its key in the asset source, if its assets are found by path and not by URL."""
    charset: str | None = None
    """From its HTTP header."""
    content: bytes | None = None
    """None for a loose file, which the worker reads."""


@dataclass(frozen=True)
class Problem:
    location: PageLocation
    reason: str
