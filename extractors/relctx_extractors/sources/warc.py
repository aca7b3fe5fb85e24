"""The records of a WARC or ARC file.

warcio parses each record's headers. Its iterator is not used, because it takes a file that is cut
short for a whole one, and refuses one that was compressed in a single piece.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from relctx_extractors.sources.bodies import decode_body
from relctx_extractors.sources.bundles import web_url
from relctx_extractors.sources.entries import Capture, Entry, capture_location
from relctx_extractors.sources.responses import (
    SUBRESOURCE_TYPES,
    Response,
    check_length,
    response_entry,
)
from relctx_extractors.sources.saved import PageLocation, Problem
from relctx_files.compression import Stream, failed_checksum
from relctx_files.errors import Unreadable
from relctx_files.limits import UnpackLimit, check_size

_LONGEST_LINE = 2**20
_LENGTH = re.compile(r"[0-9]{1,20}")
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
    if not web_url(url) or record.rec_type not in ("response", "revisit", "resource"):
        return None
    trec_id = header("WARC-TREC-ID", "").strip()
    try:
        http = _final_headers(record, loader, url)
    except EOFError:
        return Problem(capture_location(container, trec_id or url, url), "its record is empty")

    is_revisit = record.rec_type == "revisit"
    record_type = "" if is_revisit else record.content_type or ""
    # The digest of a "not modified" answer may be that of its own empty body.
    is_not_modified = "server-not-modified" in header("WARC-Profile", "")
    response = Response(
        container,
        url,
        status=http.get_statuscode() if http else "200",
        content_type=_sent(http, "Content-Type") if http else record_type,
        moved_to=_sent(http, "Location"),
        is_subresource=header("WARC-Resource-Type", "").lower() in SUBRESOURCE_TYPES,
        trec_id=trec_id,
        digest=None if is_not_modified else header("WARC-Payload-Digest"),
        revisits=header("WARC-Refers-To-Target-URI", url).strip("<>") if is_revisit else None,
    )
    return response_entry(response, partial(_body, record, http, limit))


def _body(record: Any, http: Any, limit: UnpackLimit) -> bytes:
    header = record.rec_headers.get_header
    if header("WARC-Truncated") or header("WARC-Segment-Number"):
        raise Unreadable("the crawler saved only part of it")
    check_size(record.raw_stream.limit)
    body = record.raw_stream.read()
    content = decode_body(body, _sent(http, "Transfer-Encoding"), _sent(http, "Content-Encoding"))
    limit.spend(max(0, len(content) - len(body)))
    if content is body and _LENGTH.fullmatch(promised := _sent(http, "Content-Length").strip()):
        check_length(body, int(promised))
    return content


def _sent(http: Any, name: str) -> str:
    """Return an HTTP header, or empty text if the response or the header is missing."""
    return str(http.get_header(name, "")) if http else ""


def _final_headers(record: Any, loader: Any, url: str) -> Any:
    """Return the HTTP headers after any `100 Continue`, or None for a resource record."""
    while True:
        http = loader.load_http_headers(
            record.rec_type, url.lower(), record.raw_stream, record.length
        )
        if not (http and http.get_statuscode().startswith("1") and record.raw_stream.limit):
            return http
