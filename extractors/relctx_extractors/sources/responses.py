"""Decide what a recorded HTTP response is. The rules are the same in WARC, ARC and HAR."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from relctx_extractors.kinds import DocumentKind
from relctx_extractors.sources.entries import Capture, Entry, Redirect, capture_location
from relctx_extractors.sources.file_types import Kind, kind_by_name
from relctx_extractors.sources.saved import HTML_TYPES, PageLocation, Problem
from relctx_extractors.sources.sniffing import begins_as_html, has_html_tags, is_pdf
from relctx_extractors.urls import resolve
from relctx_files.compression import inflate
from relctx_files.decoding import binary_kind, charset_of
from relctx_files.errors import Unreadable

SUBRESOURCE_TYPES = frozenset(
    {"beacon", "cspviolationreport", "eventsource", "fetch", "font", "image", "manifest", "media"}
    | {"ping", "prefetch", "preflight", "script", "stylesheet", "texttrack", "websocket", "xhr"}
)
"""The names that browsers give to the requests that a page makes."""

_GENERIC_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream", "unknown")
_TEXT_TYPES = {"text/plain": DocumentKind.TEXT, "text/markdown": DocumentKind.MARKDOWN}
_ASSET = re.compile(r"image/|font/|text/css|application/(?:x-)?font|.*fontobject")
_UNUSED = re.compile(
    r"audio/|video/|.*(?:javascript|ecmascript|json|wasm|protobuf|mpegurl|event-stream)"
)
_NO_DOCUMENT = re.compile(r"/(?:robots\.txt|favicon\.ico)$")
_QUERY = re.compile(r"\?|%3F")


@dataclass(frozen=True)
class Response:
    """What an archive records about a response, apart from its body."""

    container: PageLocation
    url: str
    status: str
    content_type: str
    moved_to: str
    """The Location header."""
    is_subresource: bool
    """Whether a browser requested it for another page."""
    trec_id: str = ""
    digest: str | None = None
    revisits: str | None = None
    """The URL of an earlier response with the same body, if this one is stored without its own."""

    @property
    def location(self) -> PageLocation:
        return capture_location(self.container, self.trec_id or self.url, self.url)

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()


def response_entry(response: Response, read_body: Callable[[], bytes]) -> Entry | None:
    """Turn a response into a capture, a redirect or a problem. Return None if it is not needed.

    `read_body` returns the decoded body, or raises `Unreadable`.
    """
    url, status, media_type = response.url, response.status, response.media_type
    if status.startswith("3") and response.moved_to and (to := resolve(response.moved_to, url)):
        return Redirect(url, to.href)
    if (_UNUSED.match(media_type) or _NO_DOCUMENT.search(url)) and not response.trec_id:
        return None
    named_as = kind_by_name(_QUERY.split(url)[0])
    is_unlabelled_asset = named_as is Kind.ASSET and media_type in _GENERIC_TYPES
    is_asset = is_unlabelled_asset or bool(_ASSET.match(media_type))
    if status not in ("200", "203") and not (status == "304" and response.revisits):
        if is_asset or response.is_subresource or named_as in (Kind.ASSET, Kind.OTHER):
            return None
        return Problem(response.location, f"the server answered {status or 'nothing'}")

    if response.revisits:
        may_be_page = media_type in HTML_TYPES or not (media_type or named_as is Kind.OTHER)
        return _capture(response, None, may_be_page and not is_asset)
    try:
        content = read_body()
        if is_asset or (kind := _kind(response, inflate(content))) is None:
            return _capture(response, content, is_page=False)
        return _capture(response, content, is_page=True)._replace(kind=kind)
    except Unreadable as error:
        is_needed = is_asset or not response.is_subresource
        return Problem(response.location, str(error)) if is_needed else None


def check_length(body: bytes, promised: int) -> None:
    """Raise `Unreadable` if a body is shorter than the length that was promised.

    wget does not mark an interrupted download. But a crawler that changes a page's line ends or
    charset keeps the old length, so a page that ends with `</html` is accepted.
    """
    if len(body) < promised and b"</html" not in body[-1024:].lower():
        raise Unreadable(f"its download was cut short, at {len(body):,} of {promised:,} bytes")


def _capture(response: Response, content: bytes | None, is_page: bool) -> Capture:
    return Capture(
        response.location,
        response.container,
        content,
        is_page,
        charset_of(response.content_type),
        response.digest,
        response.revisits,
        response.is_subresource,
    )


def _kind(response: Response, content: bytes) -> DocumentKind | None:
    """Return a document's kind, or None for an image. Raise `Unreadable` for other content."""
    media_type = response.media_type
    if is_pdf(content, is_labelled_so=media_type == "application/pdf"):
        return DocumentKind.PDF
    if media_type in HTML_TYPES or begins_as_html(content):
        return DocumentKind.HTML
    kind = binary_kind(content)
    if kind and kind.endswith("image"):
        return None
    if not kind and (
        response.trec_id or (not media_type and has_html_tags(content, after_text=True))
    ):
        return DocumentKind.HTML
    if not kind and media_type in _TEXT_TYPES:
        return _TEXT_TYPES[media_type]
    description = (media_type in _GENERIC_TYPES and kind) or media_type or "other text"
    raise Unreadable(f"not HTML but {description}")
