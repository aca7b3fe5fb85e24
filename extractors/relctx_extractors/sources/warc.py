"""The records of a WARC or ARC file.

warcio parses each record's headers. Its iterator is not used, because it takes a file that is cut
short for a whole one, and refuses one that was compressed in a single piece.
"""

import re
from collections.abc import Iterator
from typing import Any

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from relctx_extractors.sources.bodies import decode_body
from relctx_extractors.sources.entries import Capture, Entry, Redirect, capture_location
from relctx_extractors.sources.file_types import Kind, begins_as_html, kind_by_name
from relctx_extractors.sources.saved import PageLocation, Problem
from relctx_extractors.urls import resolve
from relctx_files.compression import Stream, failed_checksum, inflate
from relctx_files.decoding import binary_kind, charset_of
from relctx_files.errors import Unreadable
from relctx_files.limits import UnpackLimit, check_size

_LONGEST_LINE = 2**20
_HTML = ("text/html", "application/xhtml+xml")
_GENERIC_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream", "unknown")
_ASSET = re.compile(r"image/|font/|text/css|application/(?:x-)?font|.*fontobject")
_UNUSED = re.compile(
    r"audio/|video/|.*(?:javascript|ecmascript|json|wasm|protobuf|mpegurl|event-stream)"
)
_NO_DOCUMENT = re.compile(r"/(?:robots\.txt|favicon\.ico)$")
_QUERY = re.compile(r"\?|%3F")
_ARC_2_FIELDS = re.compile(r" \S+ \d{14} .*")  # warcio leaves them in the URL.


class _Lines:
    """A stream with a limit on the length of a line."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self.read = stream.read

    def readline(self, limit: int = _LONGEST_LINE) -> bytes:
        return self._stream.readline(min(limit, _LONGEST_LINE))

    def next_non_blank(self) -> bytes:
        while (line := self.readline()).isspace():
            pass
        return line


def read_warc(stream: Stream, container: PageLocation, limit: UnpackLimit) -> Iterator[Entry]:
    """Yield the entries of a web archive.

    A record is yielded only after the data that follows it shows that it was complete.
    """
    lines, loader = _Lines(stream), ArcWarcRecordLoader(verify_http=False, arc2warc=False)
    line, number, form = lines.next_non_blank(), 0, None
    while line:
        number += 1
        try:
            record = loader.parse_record_stream(lines, line, form, no_record_parse=True)
        except ArchiveLoadFailed:
            record = None
        if record is None or record.length is None:
            raise Unreadable(f"it is damaged or cut short at record {number}")
        form = record.format
        entry = _entry(record, loader, container, limit)
        while record.raw_stream.read(_LONGEST_LINE):
            pass
        if record.raw_stream.limit:
            yield from _as_problem(entry, "its archive ends in the middle of it")
            raise Unreadable(f"it is cut short in record {number}")
        line = lines.next_non_blank()
        if not line and failed_checksum(stream):
            yield from _as_problem(entry, "its record is damaged")
        elif form == "warc" and not b"WARC/".startswith(line[:5]):
            yield from _as_problem(entry, "its record is longer than it says")
            while line and not line.startswith(b"WARC/"):
                line = lines.next_non_blank()
        elif entry:
            yield entry


def _as_problem(entry: Entry | None, reason: str) -> Iterator[Problem]:
    """Yield a problem in place of a damaged record's entry. Redirects and skipped records give
    none.
    """
    if isinstance(entry, Capture | Problem):
        yield Problem(entry.location, reason)


def _entry(record: Any, loader: Any, container: PageLocation, limit: UnpackLimit) -> Entry | None:
    """Turn a record into a capture, a redirect or a problem. Return None if it is not needed."""
    header = record.rec_headers.get_header
    url = header("WARC-Target-URI") or _ARC_2_FIELDS.sub("", header("uri", ""))
    is_web = url.lower().startswith(("http:", "https:"))
    if not is_web or record.rec_type not in ("response", "revisit", "resource"):
        return None
    trec_id = header("WARC-TREC-ID", "").strip()
    location = capture_location(container, trec_id or url, url)
    try:
        http = _final_headers(record, loader, url)
    except EOFError:
        return Problem(location, "its record is empty")

    sent = http.get_header if http else lambda _, default: default
    status = http.get_statuscode() if http else "200"
    moved_to = sent("Location", "")
    if status.startswith("3") and moved_to and (target := resolve(moved_to, url)):
        return Redirect(url, target.href)
    content_type = sent("Content-Type", "") if http else record.content_type or ""
    media_type = content_type.partition(";")[0].strip().lower()
    named_as = kind_by_name(_QUERY.split(url)[0])
    is_unlabelled_asset = named_as is Kind.ASSET and media_type in _GENERIC_TYPES
    is_asset = is_unlabelled_asset or bool(_ASSET.match(media_type))
    is_unused = _UNUSED.match(media_type) or _NO_DOCUMENT.search(url)
    if is_unused and not trec_id:
        return None
    if status not in ("200", "203"):
        if is_asset or named_as in (Kind.ASSET, Kind.OTHER):
            return None
        return Problem(location, f"the server answered {status or 'nothing'}")

    charset, digest = charset_of(content_type), header("WARC-Payload-Digest")
    if record.rec_type == "revisit":
        original = header("WARC-Refers-To-Target-URI", url).strip("<>")
        is_page = media_type in (*_HTML, "")
        return Capture(location, container, None, is_page, None, digest, original)
    try:
        if header("WARC-Truncated") or header("WARC-Segment-Number"):
            raise Unreadable("the crawler saved only part of it")
        check_size(record.raw_stream.limit)
        body = record.raw_stream.read()
        content = decode_body(body, sent("Transfer-Encoding", ""), sent("Content-Encoding", ""))
        limit.spend(max(0, len(content) - len(body)))
        if content is body:
            _check_length(body, sent("Content-Length", "").strip())
        is_page = not is_asset and _is_page(media_type, inflate(content), bool(trec_id))
    except Unreadable as error:
        return Problem(location, str(error))
    return Capture(location, container, content, is_page, charset, digest)


def _final_headers(record: Any, loader: Any, url: str) -> Any:
    """Return the HTTP headers after any `100 Continue`, or None for a resource record."""
    while True:
        http = loader.load_http_headers(
            record.rec_type, url.lower(), record.raw_stream, record.length
        )
        if not (http and http.get_statuscode().startswith("1") and record.raw_stream.limit):
            return http


def _check_length(body: bytes, promised: str) -> None:
    """Raise `Unreadable` if a body is shorter than its Content-Length, `promised`.

    wget does not mark an interrupted download. But a crawler that changes a page's line ends or
    charset keeps the old length, so a page that ends with `</html` is accepted.
    """
    if promised.isdigit() and len(body) < int(promised) and b"</html" not in body[-1024:].lower():
        raise Unreadable(f"its download was cut short, at {len(body):,} of {int(promised):,} bytes")


def _is_page(media_type: str, content: bytes, has_trec_id: bool) -> bool:
    """Return True for a page and False for an image. Raise `Unreadable` for other content."""
    if media_type in _HTML or begins_as_html(content):
        return True
    kind = binary_kind(content)
    if kind and kind.endswith("image"):
        return False
    if not kind and (has_trec_id or not media_type):
        return True
    raise Unreadable(f"not HTML but {(media_type in _GENERIC_TYPES and kind) or media_type}")
