"""SingleFile's self-extracting pages: a zip, wrapped in HTML whose script unpacks it."""

import io
import re

from relctx_extractors.sources.bundles import bundled_assets, web_url
from relctx_extractors.sources.saved import OpenedPage
from relctx_files import limits
from relctx_files.archives import zip_files
from relctx_files.errors import Unreadable
from relctx_files.limits import UnpackLimit

_WRAPPER = re.compile(rb"<html data-sfz[\s=>]")
_URL_COMMENT = re.compile(rb"SingleFileZ?\s+url: (\S+)")
_URL_IN_MANIFEST = re.compile(rb'"originalUrl":\s*"([^"]+)"')
_PAGE = re.compile(r"([\d_]+/)?index\.html")
_ZIP_END = b"PK\x05\x06"
_ZIP_END_BYTES = 22
_UNPACKED_PAGES = 4
"""The zip may unpack to this many times the limit for one page."""


def is_self_extracting(data: bytes) -> bool:
    """Return whether a file has the wrapper's root tag, which may follow the header of a PNG."""
    return _WRAPPER.search(data, 0, 1024) is not None


def read_self_extracting(data: bytes) -> OpenedPage:
    files = _unpack(data)
    page = next(filter(None, map(_PAGE.fullmatch, files)), None)
    if page is None:
        raise Unreadable("a self-extracting page without an index.html")
    folder = page[1] or ""
    parts = (([path.removeprefix(folder)], content) for path, content in files.items())
    manifest = files.get(f"{folder}manifest.json", b"")
    found = _URL_IN_MANIFEST.search(manifest) or _URL_COMMENT.search(data, 0, 2**16)
    url = web_url(found[1].decode("utf-8", "replace")) if found else None
    return OpenedPage(files[page[0]], "utf-8", url, bundled_assets(None, parts))


def _unpack(data: bytes) -> dict[str, bytes]:
    """Return the zip's files. What follows the zip is cut off, or zipfile may not find it."""
    end = data.rfind(_ZIP_END)
    if end < 0:
        raise Unreadable("a self-extracting page that is cut short")
    archived = list(zip_files(io.BytesIO(data[: end + _ZIP_END_BYTES]), UnpackLimit(len(data))))
    most = _UNPACKED_PAGES * limits.PAGE_BYTES
    if sum(file.size for file in archived) > most:
        raise Unreadable(f"it unpacks to more than the limit of {most / 2**20:g} MiB")
    return {file.path: file.read() for file in archived}
