"""Collections of texts: TREC's `<DOC>` files, MS MARCO's TSV, and other tables."""

import html
import re
from collections.abc import Iterator

from relctx_extractors.kinds import DocumentKind
from relctx_extractors.sources.bundles import web_url
from relctx_extractors.sources.entries import Capture, Entry, capture_location
from relctx_extractors.sources.judged import Judged
from relctx_extractors.sources.page_tables import row_entry, table_kind
from relctx_extractors.sources.saved import PageLocation, Problem
from relctx_extractors.sources.text_files import ID_COLUMNS, TEXT_COLUMNS
from relctx_files import limits
from relctx_files.compression import Stream
from relctx_files.decoding import charset_of, decode, decode_table
from relctx_files.errors import InputError, Unreadable
from relctx_files.limits import check_size

_DOC_END = re.compile(rb"</DOC\s*>", re.IGNORECASE)
_DOCNO = re.compile(rb"<DOCNO>([^<]*)</DOCNO>", re.IGNORECASE)
_HTTP_HEADER_END = re.compile(rb"</DOCHDR>\s*", re.IGNORECASE)
_TEXT = re.compile(r"<TEXT\b[^<>]*>(.*?)(?:</TEXT>|\Z)", re.IGNORECASE | re.DOTALL)
_TITLE = re.compile(r"<(HEADLINE|HEAD|HL|TITLE)>(.*?)(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_PARAGRAPH_TAG = re.compile(r"</?P\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[/!]?[A-Za-z-][^<>]*>")


def read_trec(stream: Stream, container: PageLocation) -> Iterator[Entry]:
    """Yield each `<DOC>`. One that has a `<DOCHDR>` is a web page, and any other is text."""
    pending, number = bytearray(), 0
    while line := stream.readline(limits.PAGE_BYTES):
        *endings, rest = _DOC_END.split(line)
        for ending in endings:
            number += 1
            yield _trec_entry(bytes(pending + ending), container, number)
            pending.clear()
        pending += rest
        check_size(len(pending))
    if _DOCNO.search(pending):
        raise Unreadable(f"it is cut short in document {number + 1}")


def _trec_entry(record: bytes, container: PageLocation, number: int) -> Entry:
    position = f"document {number}"
    docno = _DOCNO.search(record)
    if docno is None or not docno[1].strip():
        return Problem(capture_location(container, position, None), "it has no <DOCNO>")
    name, body = docno[1].decode("utf-8", "replace").strip(), record[docno.end() :]
    if header_end := _HTTP_HEADER_END.search(body):
        header = body[: header_end.start()].decode("utf-8", "replace")
        url = next(filter(None, map(web_url, header.replace(">", " ").split())), None)
        location = capture_location(container, name, url)
        return Capture(location, container, body[header_end.end() :], True, charset_of(header))
    if _DOCNO.search(body):
        return Problem(capture_location(container, name, None), f"{position} has no </DOC>")
    marked_up = decode(body).text
    titles: list[str] = []
    if texts := _TEXT.findall(marked_up):
        titles = [title for _, title in _TITLE.findall(_TEXT.sub("", marked_up))]
        marked_up = "\n\n".join(titles + texts)
    row = {"docno": name, "text": _without_tags(marked_up)}
    entry = row_entry(row, container, position, DocumentKind.TEXT)
    if isinstance(entry, Capture) and titles:
        return entry._replace(title=_without_tags(titles[0]))
    return entry


def _without_tags(marked_up: str) -> str:
    return html.unescape(_TAG.sub(" ", _PARAGRAPH_TAG.sub("\n\n", marked_up))).strip()


def read_ms_marco(
    stream: Stream, container: PageLocation, columns: tuple[str, ...], judged: Judged | None
) -> Iterator[Entry]:
    """Yield the rows of a TSV file without a header or quoting. The last cell may hold tabs."""
    for number, line in enumerate(iter(lambda: stream.readline(limits.PAGE_BYTES), b""), 1):
        check_size(len(line) + 1)
        if line.isspace():
            continue
        if judged and "url" not in columns:  # Most rows can be passed over before they are decoded.
            name = line.partition(b"\t")[0].strip()
            if name.isascii() and name.decode() not in judged.names:
                continue
        cells = decode_table(line).text.removesuffix("\n").split("\t", len(columns) - 1)
        position = f"line {number}"
        if len(cells) == len(columns):
            row = dict(zip(columns, cells, strict=True))
            yield row_entry(row, container, position, DocumentKind.TEXT)
        else:
            reason = f"it has {len(cells)} cells, but a row needs {len(columns)}"
            yield Problem(capture_location(container, position, None), reason)


def read_text_table(stream: Stream, container: PageLocation) -> Iterator[Entry]:
    """Yield the rows of any table that `relctx import` could read."""
    from relctx_files.tables import TableFile, parse_table  # Workers have no need of pandas.
    from relctx_files.tables.files import read_whole

    try:
        file = TableFile(container.source, read_whole(stream, container.source))
        table = parse_table(file, ("url", "title", *ID_COLUMNS, *TEXT_COLUMNS))
    except InputError as error:
        cause = str(error).removeprefix(container.source).lstrip(":, ")
        raise Unreadable(" ".join(cause.splitlines()).removesuffix(".")) from None
    kind = table_kind(table.cells.columns, with_text=True)
    for line, reason in table.bad_rows:
        yield Problem(capture_location(container, f"line {line}", None), reason)
    for line, *cells in table.cells.itertuples():
        row = dict(zip(table.cells.columns, cells, strict=True))
        yield row_entry(row, container, f"line {line}", kind)
