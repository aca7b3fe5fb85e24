"""Take a page's HTML out of the form in which it was saved. Worker processes do this."""

from relctx_extractors.assets import AssetsByPath, AssetsByUrl, Store
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.sources.file_types import extension
from relctx_extractors.sources.folders import Folder
from relctx_extractors.sources.httrack_errors import refuse_error_page
from relctx_extractors.sources.mhtml import is_mhtml, read_mhtml
from relctx_extractors.sources.saved import OpenedPage, SavedPage
from relctx_extractors.sources.singlefile import is_self_extracting, read_self_extracting
from relctx_extractors.sources.sniffing import foreign_text, has_html_tags
from relctx_extractors.sources.webarchive import is_property_list, read_webarchive
from relctx_files.compression import inflate
from relctx_files.errors import Unreadable

_BUNDLES = (
    (is_mhtml, read_mhtml),
    (is_property_list, read_webarchive),
    (is_self_extracting, read_self_extracting),
)
"""How to recognise and to read each format that packs one page with its assets."""
_BUNDLE_NAMES = {"mht": "MHTML", "mhtml": "MHTML", "webarchive": "a Safari archive"}


def open_page(page: SavedPage, data: bytes, store: Store) -> OpenedPage:
    """Open a page whose saved bytes are `data`. Raise `Unreadable` if it is in another format."""
    data, url, is_html = inflate(data), page.location.url, page.kind is DocumentKind.HTML
    if is_html and page.path is not None:
        opened = unbundled(data) or _open_file(page.location.file, page.path, data, store)
    else:
        opened = OpenedPage(data, page.charset, url, AssetsByUrl(store, url))
    if is_html and (description := foreign_text(opened.content)):
        raise Unreadable(f"not HTML but {description}")
    return opened


def unbundled(data: bytes) -> OpenedPage | None:
    """Open a file that packs one page with its assets. Return None for any other file."""
    return next((read(data) for recognise, read in _BUNDLES if recognise(data)), None)


def _open_file(file: str, path: str, data: bytes, store: Store) -> OpenedPage:
    """Open a plain HTML file, whose key in the store is `path`."""
    if isinstance(store, Folder):
        refuse_error_page(store.mirror.key(file), data, store.mirror)
    else:
        refuse_error_page(path, data, store)
    named_as = _BUNDLE_NAMES.get(extension(path))
    if named_as and not has_html_tags(data, after_text=False):
        raise Unreadable(f"it is not {named_as}, as its name says, nor HTML")
    return OpenedPage(data, None, None, AssetsByPath(store, path))
