"""MHTML: one page and its assets, as the parts of a MIME message."""

import codecs
import email
import re
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from email.message import Message

from relctx_extractors.sources.bundles import bundled_assets, web_url
from relctx_extractors.sources.saved import HTML_TYPES, OpenedPage
from relctx_files.errors import Unreadable

_HEADERS = re.compile(
    rb"(?=[\w-]+:)(?:(?:[\w-]+:|[ \t])[^\n]*\n)*?(?:MIME-Version:|Content-Type:\s*multipart/)",
    re.IGNORECASE,
)
_LONGEST_HEADERS = 2**17


def is_mhtml(data: bytes) -> bool:
    return _HEADERS.match(_without_preamble(data[:_LONGEST_HEADERS])) is not None


def read_mhtml(data: bytes) -> OpenedPage:
    """Read an MHTML file. The page is its declared start part, or else its first HTML part."""
    message = email.message_from_bytes(_without_preamble(data))
    unfinished = CloseBoundaryNotFoundDefect | StartBoundaryNotFoundDefect
    if any(isinstance(defect, unfinished) for defect in message.defects):
        raise Unreadable("an MHTML file that is cut short")
    parts = [part for part in message.walk() if not part.is_multipart()]
    pages = [part for part in parts if part.get_content_type() in HTML_TYPES]
    if not pages:
        raise Unreadable("an MHTML file without an HTML part")
    start = message.get_param("start")
    page = next((part for part in pages if start and f"<{_id(part)}>" == start), pages[0])
    location = _location(page) or _location(message, "Snapshot-Content-Location")
    others = ((_urls(part), _content(part)) for part in parts if part is not page)
    assets = bundled_assets(location, others)
    return OpenedPage(_content(page), page.get_content_charset(), web_url(location), assets)


def _urls(part: Message) -> list[str]:
    """Return the URLs by which a page can refer to a part."""
    return [_location(part), f"cid:{_id(part)}"] if _id(part) else [_location(part)]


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
