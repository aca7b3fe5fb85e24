"""Reading the titles of a few pages from their saved files. It serves where no text is stored."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd
from lxml import etree

from relctx_extractors.assets import content_digest
from relctx_extractors.sources.containers import unpack
from relctx_extractors.sources.entries import Capture, Member
from relctx_extractors.sources.opening import unbundled
from relctx_extractors.sources.saved import PageLocation
from relctx_files.compression import inflate
from relctx_files.decoding import binary_kind, decode
from relctx_files.errors import Unreadable
from relctx_files.paths import read_file

_LARGEST_ARCHIVE = 100 * 2**20
"""Bytes. An archive is read from its start, which for a larger one takes too long for a title."""


def read_titles(files: pd.DataFrame) -> dict[int, str]:
    """The titles of some rows of `judged_page_files`, by page id.

    A page is left out if it has no title, or if its file is gone or no longer holds it.
    """
    titles = {}
    for file, pages in files.groupby("file"):
        wanted = set(pages["content_hash"])
        with suppress(OSError, Unreadable):
            for content in _contents(file, is_archive=pages["source"].iloc[0] != file):
                digest = content_digest(content)
                for page in pages[pages["content_hash"] == digest].itertuples():
                    charset = page.sent_charset if isinstance(page.sent_charset, str) else None
                    titles[page.Index] = _title(content, charset)
                wanted.discard(digest)
                if not wanted:
                    break
    return {page_id: title for page_id, title in titles.items() if title}


def _contents(file: str, *, is_archive: bool) -> Iterator[bytes]:
    """The HTML of each page in a file."""
    if not os.path.isfile(file):
        return
    if not is_archive:
        yield _html(read_file(file))
    elif os.path.getsize(file) <= _LARGEST_ARCHIVE:
        with tempfile.TemporaryDirectory(prefix="relctx-") as scratch:
            for entry in unpack(PageLocation(file, file, os.path.basename(file)), Path(scratch)):
                if isinstance(entry, Member | Capture) and entry.content:
                    yield _html(entry.content)


def _html(saved: bytes) -> bytes:
    """A saved file's HTML. A damaged file gives bytes that are no stored page's."""
    try:
        content = inflate(saved)
        bundle = unbundled(content)
    except Unreadable:
        return saved
    return bundle.content if bundle else content


def _title(content: bytes, charset: str | None) -> str:
    if binary_kind(content, charset):
        return ""
    text = decode(content, charset).text.encode(errors="replace")
    root = etree.fromstring(text or b" ", etree.HTMLParser(encoding="utf-8"))
    if root is None:
        return ""
    return str(root.xpath("normalize-space(//title[not(ancestor::svg)])"))
