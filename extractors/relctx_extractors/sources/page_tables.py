"""Pages as the rows of a JSON Lines or Parquet file, in the columns `url` and `html`.

With `--include text`, a row may have a column of plain text in place of `html`.
"""

import json
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, islice

from relctx_extractors.kinds import DocumentKind, not_included
from relctx_extractors.sources.entries import Capture, Entry, capture_location
from relctx_extractors.sources.saved import PageLocation, Problem
from relctx_extractors.sources.text_files import ID_COLUMNS, TEXT_COLUMNS
from relctx_files import limits
from relctx_files.compression import Stream
from relctx_files.databases import parquet_reader
from relctx_files.decoding import decode_table
from relctx_files.errors import Unreadable
from relctx_files.limits import UnpackLimit, check_size

_HTML = ("html", "raw_html")
_PAGE_NAMES = ("trec_id", "docno", "doc_id", "docid", "id", "url", "page", "_id")
"""The columns that name a web page, in order of preference. `page` may be only its number."""
_ROWS_SAMPLED = 1000


def read_json_lines(stream: Stream, container: PageLocation, with_text: bool) -> Iterator[Entry]:
    if stream.peek().lstrip().startswith(b"["):
        raise Unreadable("a JSON array; save it as JSON Lines, with one page on each line")
    rows = _json_rows(stream, container)
    first = []  # A crawl may begin with failures, whose rows have no html.
    names: set[str] = set()
    for position, row in islice(rows, _ROWS_SAMPLED):
        first.append((position, row))
        names.update(row if isinstance(row, dict) else ())
        if names.intersection(_HTML):
            break
    if not first:
        return
    kind = table_kind(names, with_text)
    for position, row in chain(first, rows):
        yield row if isinstance(row, Problem) else row_entry(row, container, position, kind)


def table_kind(columns: Collection[str], with_text: bool) -> DocumentKind:
    """Whether a table holds web pages or texts. Raise `Unreadable` if it cannot be read."""
    if any(name in columns for name in _HTML):
        return DocumentKind.HTML
    if not any(name in columns for name in TEXT_COLUMNS):
        wanted = f", {', '.join(TEXT_COLUMNS[:-1])} or {TEXT_COLUMNS[-1]}" if with_text else ""
        raise Unreadable(f"a table without the column html{wanted}")
    if not with_text:
        raise Unreadable(not_included("a table of texts", DocumentKind.TEXT))
    if not any(name in columns for name in ("url", *ID_COLUMNS)):
        raise Unreadable(f"a table of texts without any of the columns {', '.join(ID_COLUMNS)}")
    return DocumentKind.TEXT


def _json_rows(
    stream: Stream, container: PageLocation
) -> Iterator[tuple[str, dict[str, object] | Problem]]:
    longest = 6 * limits.PAGE_BYTES  # JSON may escape one character as six.
    for number, line in enumerate(iter(lambda: stream.readline(longest), b""), 1):
        position = f"line {number}"
        if len(line) == longest:
            while (rest := stream.readline(2**20)) and not rest.endswith(b"\n"):
                pass
            yield position, _problem(container, position, "it is far larger than the limit")
        elif not line.isspace():
            try:
                fields = json.loads(line, parse_float=str).items()  # 1.1 and 1.10 are two ids.
                yield position, {name.lower(): value for name, value in fields}
            except (ValueError, AttributeError, RecursionError):
                yield position, _problem(container, position, "it is not one JSON object")


def read_parquet(
    path: str, container: PageLocation, limit: UnpackLimit, with_text: bool
) -> Iterator[Entry]:
    with parquet_reader(path, limit) as db:
        present = {column.lower() for column in db.view("parquet").columns}
        kind = table_kind(present, with_text)
        contents = _HTML if kind is DocumentKind.HTML else TEXT_COLUMNS
        names = [name for name in ("url", "title", *contents, *ID_COLUMNS) if name in present]
        db.execute(f"SELECT {', '.join(names)} FROM parquet")
        for number, row in enumerate(iter(db.fetchone, None), 1):
            yield row_entry(dict(zip(names, row, strict=True)), container, f"row {number}", kind)


def row_entry(
    row: Mapping[str, object], container: PageLocation, position: str, kind: DocumentKind
) -> Entry:
    """Turn a row into a document, or into a problem. `position` is text such as "line 3"."""
    is_html = kind is DocumentKind.HTML
    naming, contents = (_PAGE_NAMES, _HTML) if is_html else ((*ID_COLUMNS, "url"), TEXT_COLUMNS)
    name = next(filter(None, (_text(row.get(column)) for column in naming)), None)
    if not name:
        return _problem(container, position, "it has neither a url nor an id")
    location = capture_location(container, name, _text(row.get("url")))
    given = next((row[column] for column in contents if column in row), None)
    title = None if is_html else _text(row.get("title"))
    if title:
        given = _with_title(title, given)
    if not isinstance(given, str | bytes) or not (is_html or given.strip()):
        return Problem(location, f"{position} has no {kind}")
    content = given.encode("utf-8", "replace") if isinstance(given, str) else given
    try:
        check_size(len(content))
    except Unreadable as error:
        return Problem(location, str(error))
    charset = "utf-8" if isinstance(given, str) else None
    return Capture(location, container, content, True, charset, kind=kind, title=title)


def _with_title(title: str, body: object) -> object:
    """Put a title before its text, as a block of its own, unless it is the text's first line."""
    text = decode_table(body).text if isinstance(body, bytes) else body or ""
    if not isinstance(text, str) or text.lstrip().partition("\n")[0].strip() == title:
        return text
    return f"{title}\n\n{text}" if text.strip() else title


def _text(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():  # As pandas stores ids if one is missing.
        value = int(value)
    return None if value is None else str(value).encode("utf-8", "replace").decode().strip() or None


def _problem(container: PageLocation, position: str, reason: str) -> Problem:
    return Problem(capture_location(container, position, None), reason)
