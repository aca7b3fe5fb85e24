"""MHTML: one page and its assets, as the parts of a MIME message."""

import codecs
import email
import io
import re
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from email.message import Message
from functools import partial
from typing import NamedTuple

from relctx_extractors.assets import Asset, AssetsByUrl, content_digest, url_key
from relctx_files.errors import Unreadable

_HEADERS = re.compile(
    rb"(?=[\w-]+:)(?:(?:[\w-]+:|[ \t])[^\n]*\n)*?(?:MIME-Version:|Content-Type:\s*multipart/)",
    re.IGNORECASE,
)
_LONGEST_HEADERS = 2**17
_HTML = ("text/html", "application/xhtml+xml")


class MhtmlPage(NamedTuple):
    content: bytes
    charset: str | None
    url: str | None
    assets: AssetsByUrl


def is_mhtml(data: bytes) -> bool:
    return _HEADERS.match(_without_preamble(data[:_LONGEST_HEADERS])) is not None


def read_mhtml(data: bytes) -> MhtmlPage:
    """Read an MHTML file. The page is its declared start part, or else its first HTML part."""
    message = email.message_from_bytes(_without_preamble(data))
    unfinished = CloseBoundaryNotFoundDefect | StartBoundaryNotFoundDefect
    if any(isinstance(defect, unfinished) for defect in message.defects):
        raise Unreadable("an MHTML file that is cut short")
    parts = [part for part in message.walk() if not part.is_multipart()]
    pages = [part for part in parts if part.get_content_type() in _HTML]
    if not pages:
        raise Unreadable("an MHTML file without an HTML part")
    start = message.get_param("start")
    page = next((part for part in pages if start and f"<{_id(part)}>" == start), pages[0])
    location = _location(page) or _location(message, "Snapshot-Content-Location")

    store: dict[str, Asset] = {}
    assets = AssetsByUrl(store, location)
    for part in parts:
        names = (_location(part), _id(part) and f"cid:{_id(part)}")
        keys = [key for name in names if name and (key := url_key(name, assets.address))]
        if keys and part is not page:
            content = _content(part)
            stamp = content_digest(content)
            asset = Asset(keys[0], len(content), stamp, partial(io.BytesIO, content))
            for key in keys:
                store.setdefault(key, asset)
    url = location if location.lower().startswith(("http:", "https:")) else None
    return MhtmlPage(_content(page), page.get_content_charset(), url, assets)


def _without_preamble(data: bytes) -> bytes:
    """Undo what an editor may have done: a byte-order mark, a leading blank line, or UTF-16."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8).lstrip()


def _location(part: Message, header: str = "Content-Location") -> str:
    """Return a part's URL, joined again if it was wrapped over several lines."""
    return re.sub(r"[\r\n]+\s*", "", str(part.get(header, ""))).strip()


def _id(part: Message) -> str:
    return str(part.get("Content-ID", "")).strip("<> \r\n")


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""
