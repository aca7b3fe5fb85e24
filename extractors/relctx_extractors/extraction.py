"""Extract the features of one saved page. This is the task that worker processes run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from relctx_extractors.assets import Stamp, Store, content_digest
from relctx_extractors.catalogue import Basis, Value, measure
from relctx_extractors.markup.links import count_links
from relctx_extractors.page import read_page
from relctx_extractors.rendering.renderer import Renderer
from relctx_extractors.sources.httrack import before_mirroring
from relctx_extractors.sources.opening import open_page
from relctx_extractors.sources.saved import PageLocation, Problem, SavedPage
from relctx_files.decoding import binary_kind
from relctx_files.errors import InputError, Unreadable
from relctx_files.paths import read_file

EXTRACTOR_VERSION = 2
"""Increase this when a feature's value can change, so that stored pages are extracted again."""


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


@dataclass(frozen=True)
class Task:
    """One page to extract, with its fingerprint from an earlier run, if any."""

    page: SavedPage
    url: str | None = None
    """The page's URL, if a table has given it."""
    stored: Fingerprint | None = None
    renderer: Renderer | None = None


@dataclass(frozen=True)
class LinkRecord:
    """The link features of a page and the URLs that it links to, given its URL or lack of one."""

    url: str | None
    url_key: str | None
    host: str | None
    features: dict[str, Value]
    targets: dict[str, str]


@dataclass(frozen=True)
class PageRecord:
    """Everything that the warehouse stores about an extracted page."""

    location: PageLocation
    fingerprint: Fingerprint
    encoding: str
    own_url: str | None
    base_href: str | None
    hrefs: dict[str, int]
    features: dict[str, Value]
    links: LinkRecord
    shortfalls: list[str]
    """Messages about what could not be measured fully, although the page is stored."""


@dataclass(frozen=True)
class Unchanged:
    """The result for a page that is already stored with the same fingerprint."""

    location: PageLocation


Result = PageRecord | Unchanged | Problem


def extract(task: Task) -> Result:
    """Extract one page. A page that fails is reported with its reason, so the rest can go on."""
    location = task.page.location
    try:
        with task.page.asset_source.open() as store:
            return _extract(task, store)
    except InputError:  # Such as a browser that does not start, which is no fault of this page.
        raise
    except Unreadable as error:
        return Problem(location, str(error))
    except OSError as error:
        return Problem(location, f"{error.filename!r} cannot be read: {error.strerror}")
    except Exception as error:
        return Problem(location, f"extraction failed: {error!r}")


def link_record(hrefs: Mapping[str, int], base_href: str | None, url: str | None) -> LinkRecord:
    links = count_links(hrefs, base_href, url)
    key, host = (links.url.key, links.url.host) if links.url else (None, None)
    return LinkRecord(url, key, host, measure(Basis.LINKS, links), links.targets)


def _extract(task: Task, store: Store) -> Result:
    location, stored = task.page.location, task.stored
    saved = read_file(location.file) if task.page.content is None else task.page.content
    data, charset, url, assets = open_page(task.page, saved, store)
    digest = content_digest(data)
    fingerprint = Fingerprint(location.name, url, charset, digest, {}, is_rendered=False)
    if (
        stored
        and stored == replace(fingerprint, assets=stored.assets, is_rendered=stored.is_rendered)
        and (stored.is_rendered or not task.renderer)
        and assets.match(stored.assets)
    ):
        return Unchanged(location)
    if kind := binary_kind(data, charset):
        return Problem(location, f"not HTML but {kind}")

    page = read_page(data, assets, charset)
    shortfalls = []
    if task.renderer:
        try:
            page = task.renderer.render(page, assets)
        except Unreadable as error:
            shortfalls.append(f"its layout is estimated, because {error}")
    shortfalls += (f"{name} is left out: {reason}" for name, reason in assets.refused.items())
    mirrored_from, hrefs = before_mirroring(data, page.markup.hrefs, assets)
    own_url = mirrored_from or page.own_url
    return PageRecord(
        location=location,
        fingerprint=replace(fingerprint, assets=assets.stamps, is_rendered=page.is_rendered),
        encoding=page.source.encoding,
        own_url=own_url,
        base_href=page.markup.base,
        hrefs=hrefs,
        features=measure(Basis.PAGE, page),
        links=link_record(hrefs, page.markup.base, url or task.url or own_url),
        shortfalls=shortfalls,
    )
