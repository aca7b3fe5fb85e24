"""HAR: the JSON record of a browser's requests that developer tools and Playwright save."""

import base64
import json
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from relctx_extractors.sources.bundles import web_url
from relctx_extractors.sources.entries import Capture, Entry, capture_location
from relctx_extractors.sources.responses import (
    SUBRESOURCE_TYPES,
    Response,
    check_length,
    response_entry,
)
from relctx_extractors.sources.saved import PageLocation, Problem
from relctx_files import limits
from relctx_files.archives import ArchivedFile
from relctx_files.compression import Stream, read_within_limit
from relctx_files.errors import Unreadable
from relctx_files.limits import check_size

_LARGEST_IN_PAGES = 8
"""A HAR file is parsed whole, so it may be only this many times the limit for one page."""
_BYTE_ORDER_MARK_BYTES = 3

_Json = dict[str, Any]


def read_har(
    stream: Stream, container: PageLocation, attached: Mapping[str, ArchivedFile]
) -> Iterator[Entry]:
    """Yield the entries of a HAR file. `attached` holds the bodies that are zipped beside it."""
    main_frames: dict[str, object] = {}
    for number, record in enumerate(_records(stream), 1):
        try:
            entry = _entry(record, container, attached, main_frames)
        except (AttributeError, KeyError, TypeError):
            location = capture_location(container, f"entry {number}", None)
            entry = Problem(location, "it is not a request with a response")
        if entry:
            yield entry


def _check_file_size(size: int) -> None:
    if size > (most := _LARGEST_IN_PAGES * limits.PAGE_BYTES):
        raise Unreadable(f"it is larger than the limit of {most / 2**20:g} MiB for a HAR file")


def _records(stream: Stream) -> list[Any]:
    data = read_within_limit(stream, _check_file_size)
    try:
        records = json.loads(data)["log"]["entries"]
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is damaged or cut short ({error})") from None
    except (KeyError, TypeError):
        records = None
    if not isinstance(records, list):
        raise Unreadable("it is not a HAR file, as it has no list of entries")
    return records


def _entry(
    record: _Json,
    container: PageLocation,
    attached: Mapping[str, ArchivedFile],
    main_frames: dict[str, object],
) -> Entry | None:
    """Turn one request into an entry, and note in `main_frames` which visits have their page."""
    request, answer = record["request"], record["response"]
    url = web_url(_utf8(request["url"]).decode().partition("#")[0])
    if not url or request.get("method") in ("HEAD", "OPTIONS"):
        return None
    sent, content = _headers(answer), answer.get("content") or {}
    status = str(answer.get("status") or "")
    has_body = bool(content.get("text") or content.get("_file"))
    if status == "304" and has_body:  # The browser has added the body from its cache.
        status = "200"
    response = Response(
        container,
        url,
        status,
        content_type=sent.get("content-type") or content.get("mimeType") or "",
        moved_to=answer.get("redirectURL") or sent.get("location", ""),
        is_subresource=_is_subresource(record, main_frames),
        revisits=url if status == "304" else None,
    )
    entry = response_entry(response, partial(_body, content, attached))
    if isinstance(entry, Capture) and entry.is_page and not entry.is_subresource:
        main_frames.setdefault(record.get("pageref", ""), record.get("_frameref"))
        if content.get("text") and not content.get("encoding"):
            return entry._replace(charset="utf-8")  # The browser has decoded the text.
    return entry


def _is_subresource(record: _Json, main_frames: Mapping[str, object]) -> bool:
    """Return whether a page made this request, as it does for its frames, images and data.

    Browsers name the request's destination only on secure sites, and only Chromium, Safari and
    Playwright record its type.
    """
    asked, resource_type = _headers(record["request"]), record.get("_resourceType")
    if resource_type in SUBRESOURCE_TYPES or ("x-requested-with" in asked and not resource_type):
        return True
    if destination := asked.get("sec-fetch-dest"):
        return destination != "document"
    visit, frame = record.get("pageref"), record.get("_frameref")
    if not visit or visit not in main_frames:
        return False
    if resource_type:
        return frame is None or frame != main_frames[visit]
    return "text/html" not in asked.get("accept", "text/html")


def _headers(message: _Json) -> dict[str, str]:
    return {each["name"].lower(): each["value"] for each in message.get("headers") or []}


def _body(content: _Json, attached: Mapping[str, ArchivedFile]) -> bytes:
    if file := attached.get(content.get("_file", "")):
        return file.read()
    if not content.get("text"):
        raise Unreadable("the HAR file does not hold its content; export it with content")
    body = _utf8(content["text"])
    if content.get("encoding") == "base64":
        try:
            body = base64.b64decode(body)
        except ValueError:
            raise Unreadable("its content is damaged or cut short") from None
    check_size(len(body))
    if isinstance(size := content.get("size"), int) and size > len(body) + _BYTE_ORDER_MARK_BYTES:
        check_length(body, size)  # Firefox saves only the start of a long body.
    return body


def _utf8(text: str) -> bytes:
    """Encode text from JSON, which may hold half of a surrogate pair."""
    return text.encode("utf-8", "replace")
