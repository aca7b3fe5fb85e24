"""Extract the features of one saved page. This is the task that worker processes run."""

from collections import Counter
from dataclasses import dataclass, replace

from relctx_extractors.assets import Store, content_digest
from relctx_extractors.catalogue import PAGE_FEATURES, Category, measure
from relctx_extractors.documents.document import Document
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.optional import add_appearance, add_reading
from relctx_extractors.page import Page, read_page
from relctx_extractors.records import (
    STORED_TEXT,
    Fingerprint,
    OptionalRecord,
    PageRecord,
    Result,
    Unchanged,
    link_record,
)
from relctx_extractors.rendering.renderer import Renderer
from relctx_extractors.sources.httrack import before_mirroring
from relctx_extractors.sources.opening import open_page
from relctx_extractors.sources.saved import OpenedPage, Problem, SavedPage
from relctx_extractors.stored_text import stored_text
from relctx_files.decoding import binary_kind, decode
from relctx_files.errors import InputError, Unreadable
from relctx_files.paths import read_file


@dataclass(frozen=True)
class Task:
    """One page to extract, with its fingerprint from an earlier run, if any."""

    page: SavedPage
    url: str | None = None
    """The page's URL, if a table has given it."""
    stored: Fingerprint | None = None
    renderer: Renderer | None = None
    categories: frozenset[Category] = frozenset()
    """The optional categories that the page is to have. `appearance` needs the renderer."""
    stored_categories: frozenset[Category] = frozenset()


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


def _extract(task: Task, store: Store) -> Result:
    location, kind = task.page.location, task.page.kind
    saved = read_file(location.file) if task.page.content is None else task.page.content
    opened = open_page(task.page, saved, store)
    digest = content_digest(opened.content)
    fingerprint = Fingerprint(
        location.name, opened.url, opened.charset, digest, {}, False, kind=kind
    )
    is_unchanged = _is_unchanged(task, fingerprint, opened)
    of_text = set() if kind is DocumentKind.SCREENSHOT else {Category.READING, STORED_TEXT}
    wanted = of_text & (
        task.categories - task.stored_categories if is_unchanged else task.categories
    )
    if is_unchanged and not wanted:
        return Unchanged(location)

    document, optional = _read(opened, kind), OptionalRecord()
    if Category.READING in wanted:
        add_reading(optional, document, kind)
    if STORED_TEXT in wanted:
        optional.text = stored_text(document, task.page.title)
    if is_unchanged:
        return Unchanged(location, optional)
    if isinstance(document, Page):
        return _page_record(task, fingerprint, opened, document, optional)
    if kind is DocumentKind.SCREENSHOT:
        add_appearance(optional, opened.content, kind)
    hrefs = dict(Counter(document.hrefs))
    return PageRecord(
        location=location,
        fingerprint=fingerprint,
        encoding=document.encoding,
        hrefs=hrefs,
        features=measure(PAGE_FEATURES, document, kind),
        links=link_record(hrefs, None, opened.url or task.url, kind),
        optional=optional,
        page_count=document.page_count,
    )


def _is_unchanged(task: Task, fingerprint: Fingerprint, opened: OpenedPage) -> bool:
    """Whether the page is stored as it is now, with all that a renderer would add."""
    stored = task.stored
    if stored is None:
        return False
    if task.renderer and stored.kind is DocumentKind.HTML:
        lacking = task.categories - task.stored_categories
        if not stored.is_rendered or Category.APPEARANCE in lacking:
            return False
    is_same = stored == replace(fingerprint, assets=stored.assets, is_rendered=stored.is_rendered)
    return is_same and opened.assets.match(stored.assets)


def _read(opened: OpenedPage, kind: DocumentKind) -> Page | Document:
    """Parse a document. The libraries for Markdown and PDF load only when they are needed."""
    data, charset, _, assets = opened
    if kind is DocumentKind.SCREENSHOT:
        return Document()
    if kind is DocumentKind.PDF:
        from relctx_extractors.documents.pdf_process import read_pdf_in_time

        return read_pdf_in_time(data)
    if description := binary_kind(data, charset):
        raise Unreadable(f"not {'HTML' if kind is DocumentKind.HTML else 'text'} but {description}")
    if kind is DocumentKind.HTML:
        return read_page(data, assets, charset)
    from relctx_extractors.documents.texts import read_markdown, read_text

    source = decode(data, charset)
    return read_markdown(source) if kind is DocumentKind.MARKDOWN else read_text(source)


def _page_record(
    task: Task, fingerprint: Fingerprint, opened: OpenedPage, page: Page, optional: OptionalRecord
) -> PageRecord:
    """Finish a web page: render it if that is asked for, and compute its features."""
    assets, kind, shortfalls = opened.assets, DocumentKind.HTML, []
    estimates = measure(PAGE_FEATURES, page, kind) if task.renderer else None
    if task.renderer:
        try:
            page, screenshot = task.renderer.render(
                page, assets, with_screenshot=Category.APPEARANCE in task.categories
            )
        except Unreadable as error:
            shortfalls.append(f"its layout is estimated, because {error}")
        else:
            if screenshot:
                add_appearance(optional, screenshot, kind)
    shortfalls += (f"{name} is left out: {reason}" for name, reason in assets.refused.items())
    mirrored_from, hrefs = before_mirroring(opened.content, page.markup.hrefs, assets)
    stated_url = mirrored_from or page.stated_url
    return PageRecord(
        location=task.page.location,
        fingerprint=replace(fingerprint, assets=assets.stamps, is_rendered=page.is_rendered),
        encoding=page.source.encoding,
        hrefs=hrefs,
        features=measure(PAGE_FEATURES, page, kind),
        links=link_record(hrefs, page.markup.base, opened.url or task.url or stated_url, kind),
        optional=optional,
        stated_url=stated_url,
        base_href=page.markup.base,
        estimates=estimates,
        shortfalls=shortfalls,
    )
