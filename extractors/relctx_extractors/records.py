"""What an extraction returns for each page, and the warehouse stores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from relctx_extractors.assets import Stamp
from relctx_extractors.catalogue import LINK_FEATURES, Category, Value, measure
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.markup.links import count_links
from relctx_extractors.sources.saved import PageLocation, Problem

EXTRACTOR_VERSION = 3
"""Increase this when a feature's value can change, so that stored pages are extracted again."""

STORED_TEXT = Category.TEXT
"""Among the optional categories of a page, this says that its title and main text are stored."""


@dataclass(frozen=True)
class Fingerprint:
    """Everything that a page's own features depend on. If it is unchanged, the page is skipped."""

    name: str
    archive_url: str | None
    charset: str | None
    content_hash: str
    assets: dict[str, Stamp]
    is_rendered: bool
    extractor_version: int = EXTRACTOR_VERSION
    kind: DocumentKind = DocumentKind.HTML


@dataclass(frozen=True)
class LinkRecord:
    """The link features of a page and the URLs that it links to, given its URL or lack of one."""

    url: str | None
    url_key: str | None
    host: str | None
    features: dict[str, Value]
    targets: dict[str, str]


class StoredText(NamedTuple):
    """A document's title, if it has one, and its main text, with a line for each block."""

    title: str | None
    text: str


@dataclass
class OptionalRecord:
    """The features of the optional categories that were measured on a page."""

    features: dict[Category, dict[str, Value]] = field(default_factory=dict)
    thumbnail: bytes | None = None
    """The first screen as a small JPEG file, if its appearance was measured."""
    text: StoredText | None = None
    shortfalls: list[str] = field(default_factory=list)
    """Messages about what could not be measured fully, although the page is stored."""


@dataclass(frozen=True)
class PageRecord:
    """Everything that the warehouse stores about an extracted page."""

    location: PageLocation
    fingerprint: Fingerprint
    encoding: str
    hrefs: dict[str, int]
    features: dict[str, Value]
    links: LinkRecord
    optional: OptionalRecord
    stated_url: str | None = None
    base_href: str | None = None
    page_count: int | None = None
    estimates: dict[str, Value] | None = None
    """A rendered page's features as they are without the browser."""
    shortfalls: list[str] = field(default_factory=list)
    """Messages about what could not be measured fully, although the page is stored."""


@dataclass(frozen=True)
class Unchanged:
    """The result for a page that is already stored with the same fingerprint."""

    location: PageLocation
    optional: OptionalRecord = field(default_factory=OptionalRecord)
    """The categories that it lacked until now."""


Result = PageRecord | Unchanged | Problem


def link_record(
    hrefs: Mapping[str, int], base_href: str | None, url: str | None, kind: DocumentKind
) -> LinkRecord:
    links = count_links(hrefs, base_href, url)
    key, host = (links.url.key, links.url.host) if links.url else (None, None)
    return LinkRecord(url, key, host, measure(LINK_FEATURES, links, kind), links.targets)
