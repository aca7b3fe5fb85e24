"""HTTrack's mirrors.

HTTrack keeps each host's files in a folder named after that host. It writes a page's URL in a
comment, points links at its own copies, and saves a redirect as a small page.
"""

import html
import io
import re
from collections import Counter
from collections.abc import Iterable

from relctx_extractors.assets import Assets, AssetsByPath
from relctx_extractors.urls import resolve

CACHE_FOLDER = "hts-cache"
"""The folder in which HTTrack keeps a second copy of every page."""
LOG = f"{CACHE_FOLDER}/new.txt"

_COMMENT = re.compile(rb"<!-- Mirrored from ([^\r\n<>]{1,8192}?) by HTTrack")
_BROWSER_COMMENT = re.compile(rb"saved from url=\(|with SingleFile")
_OWN_INDEX = re.compile(rb"<title>(?:Local index|List of available projects) - HTTrack")
_STUB = re.compile(
    rb'<TITLE>Page has moved</TITLE>.*?<META HTTP-EQUIV="Refresh" CONTENT="0; URL=([^"]*)"',
    re.DOTALL | re.IGNORECASE,
)
_LONGEST_STUB = 2**14
_END_BYTES = 2**15
_NOT_REWRITTEN = re.compile(r"\s*(?:[a-zA-Z][a-zA-Z0-9+.-]*:|[/#?]|$)")
_PAGE_COPY = re.compile(r"[^?#]*\.(?:s?html?|stm)(?:[?#]|$)", re.IGNORECASE)
_MIRROR_ROOT = "http://mirror.invalid/"
_HOST_FOLDER = re.compile(r"((?:[\w-]+\.)+[a-zA-Z\d-]+)(?:_(\d+))?(?=/)")
"""Matches a folder's name such as `example.org`, or `example.org_8080` with a port."""


def comment(content: bytes) -> bytes | None:
    """Return the comment that gives a page's URL, or None if HTTrack did not save the page.

    A page that a browser saved from someone else's mirror keeps the browser's URL.
    """
    found = _COMMENT.search(content)
    if found is None or _BROWSER_COMMENT.search(content, 0, found.start()):
        return None
    return found[0]


def mirrored_from(content: bytes) -> str | None:
    """Return the URL in HTTrack's comment. The comment seldom gives a scheme, so http is used."""
    if not (found := _COMMENT.match(comment(content) or b"")):
        return None
    address = found[1].decode("utf-8", "replace")
    url = resolve(address if re.match("https?://", address) else f"http://{address}")
    return url.href if url else None


def is_own_index(head: bytes) -> bool:
    """Return whether a file is HTTrack's list of the sites that it has copied."""
    return _OWN_INDEX.search(head, 0, 4096) is not None


def moved_to(head: bytes) -> str | None:
    """Return the link in a "Page has moved" stub, or None if the file is not such a stub."""
    if len(head) > _LONGEST_STUB or b"<!-- Created by HTTrack" not in head:
        return None
    found = _STUB.search(head)
    return html.unescape(found[1].decode("utf-8", "replace")) if found else None


def before_mirroring(
    content: bytes, hrefs: Iterable[str], files: Assets
) -> tuple[str | None, Counter[str]]:
    """Return a page's URL and the counts of its links, as they were before HTTrack saved it.

    Any other page has no such URL, and its links are counted as they are.
    """
    saved = Counter(hrefs)
    if not isinstance(files, AssetsByPath) or not (url := mirrored_from(content)):
        return None, saved
    original: Counter[str] = Counter()
    for href, count in saved.items():
        original[original_link(href, url, files)] += count
    return url, original


def original_link(href: str, page_url: str, files: Assets) -> str:
    """Return the URL that a link had before HTTrack pointed it at a copy.

    The copy's own comment gives that URL. Without one, the copy's folder gives at least its host.
    """
    if _NOT_REWRITTEN.match(href):
        return href
    return _url_of_copy(href, files) or _url_by_folders(href, page_url) or href


def _url_of_copy(href: str, files: Assets) -> str | None:
    """Return the URL in a copy's comment, which HTTrack writes near the page's start and end."""
    if not _PAGE_COPY.match(href) or not (copy := files.find(href)):
        return None
    try:
        with copy.open() as file:
            start = file.read(_END_BYTES)
            file.seek(-min(copy.length, _END_BYTES), io.SEEK_END)
            url = mirrored_from(start) or mirrored_from(file.read())
    except OSError:
        return None
    fragment = "".join(href.partition("#")[1:])
    return url + fragment if url else None


def _url_by_folders(href: str, page_url: str) -> str | None:
    """Return the URL of a link that climbs out of its host's folder and into another's."""
    page = resolve(page_url)
    copy = resolve(href, f"{_MIRROR_ROOT}own-host{page.path}") if page else None
    if copy is None:
        return None
    path = copy.href.removeprefix(_MIRROR_ROOT)
    if not (folder := _HOST_FOLDER.match(path)):
        return None
    host = ":".join(filter(None, folder.groups()))
    return f"http://{host}{path[folder.end() :].removesuffix('index.html')}"
