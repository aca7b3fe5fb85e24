"""One saved file to one record: the task that runs on every core."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from relctx_extractors.assets import Assets, Stamp, unchanged
from relctx_extractors.catalogue import Basis, Value, measure
from relctx_extractors.decoding import binary_kind
from relctx_extractors.folders import PageFile, Problem
from relctx_extractors.links import sort_links
from relctx_extractors.page import read_page

EXTRACTOR_VERSION = 1
"""Raise it when a feature's value can change, so that stored pages are extracted again."""


@dataclass(frozen=True)
class Fingerprint:
    """All that a page's own features depend on."""

    name: str
    content_hash: str
    assets: dict[str, Stamp]
    extractor_version: int = EXTRACTOR_VERSION


@dataclass(frozen=True)
class Task:
    file: PageFile
    url: str | None = None
    """The page's URL, if something other than the page itself has given it."""
    stored: Fingerprint | None = None


@dataclass(frozen=True)
class LinkRecord:
    """What follows from a page's links once its URL is known, or known to be missing."""

    url: str | None
    url_key: str | None
    host: str | None
    features: dict[str, Value]
    targets: dict[str, str]


@dataclass(frozen=True)
class PageRecord:
    source: str
    fingerprint: Fingerprint
    encoding: str
    own_url: str | None
    base_href: str | None
    hrefs: dict[str, int]
    features: dict[str, Value]
    links: LinkRecord


@dataclass(frozen=True)
class Unchanged:
    source: str


Result = PageRecord | Unchanged | Problem


def extract(task: Task) -> Result:
    """Extract one page. A page that fails is reported with its reason, so the rest can go on."""
    try:
        return _extract(task)
    except OSError as error:
        return Problem(task.file.source, f"{error.filename!r} cannot be read: {error.strerror}")
    except Exception as error:
        return Problem(task.file.source, f"extraction failed: {error!r}")


def link_record(hrefs: Mapping[str, int], base_href: str | None, url: str | None) -> LinkRecord:
    links = sort_links(hrefs, base_href, url)
    key, host = (links.url.key, links.url.host) if links.url else (None, None)
    return LinkRecord(url, key, host, measure(Basis.LINKS, links), links.targets)


def _extract(task: Task) -> Result:
    file, stored = task.file, task.stored
    data = Path(file.path).read_bytes()
    digest = hashlib.sha256(data).hexdigest()
    is_same_page = stored and stored == Fingerprint(file.name, digest, stored.assets)
    if stored and is_same_page and unchanged(stored.assets):
        return Unchanged(file.source)
    if kind := binary_kind(data):
        return Problem(file.source, f"not HTML but {kind}")

    assets = Assets(file.root, file.path)
    page = read_page(data, assets)
    hrefs = Counter(page.markup.hrefs)
    own_url = page.own_url
    return PageRecord(
        source=file.source,
        fingerprint=Fingerprint(file.name, digest, assets.stamps),
        encoding=page.encoding,
        own_url=own_url,
        base_href=page.markup.base,
        hrefs=hrefs,
        features=measure(Basis.PAGE, page),
        links=link_record(hrefs, page.markup.base, task.url or own_url),
    )
