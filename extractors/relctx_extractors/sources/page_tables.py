"""Pages as the rows of a JSON Lines or Parquet file, in the columns `url` and `html`."""

import glob
import json
from collections.abc import Iterator, Mapping
from itertools import chain, count, islice

from relctx_extractors.sources.entries import Capture, Entry, capture_location
from relctx_extractors.sources.saved import PageLocation, Problem
from relctx_files import limits
from relctx_files.compression import Stream
from relctx_files.errors import Unreadable
from relctx_files.limits import UnpackLimit, check_size

_HTML = ("html", "raw_html")
_IDS = ("trec_id", "docno", "doc_id", "docid", "id")
_NO_PAGES = "a table without the column html"
_ROWS_AT_ONCE = 16
_ROWS_SAMPLED = 1000


def read_json_lines(stream: Stream, container: PageLocation) -> Iterator[Entry]:
    if stream.peek().lstrip().startswith(b"["):
        raise Unreadable("a JSON array; save it as JSON Lines, with one page on each line")
    rows = _json_rows(stream, container)
    first = []  # A crawl may begin with failures, whose rows have no html.
    for position, row in islice(rows, _ROWS_SAMPLED):
        first.append((position, row))
        if isinstance(row, dict) and any(name in row for name in _HTML):
            break
    else:
        if first:
            raise Unreadable(_NO_PAGES)
    for position, row in chain(first, rows):
        yield row if isinstance(row, Problem) else _entry(row, container, position)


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


def read_parquet(path: str, container: PageLocation, limit: UnpackLimit) -> Iterator[Entry]:
    import duckdb  # Workers load this module, and have no need of it.

    literal = [glob.escape(path)]
    try:
        with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as db:
            sizes = "SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata(?)"
            limit.spend(db.execute(sizes, literal).fetchall()[0][0])
            table = "read_parquet(?, hive_partitioning = false)"
            columns = db.execute(f"FROM {table} LIMIT 0", literal).description
            present = {column[0].lower() for column in columns}
            if not present.intersection(_HTML):
                raise Unreadable(_NO_PAGES)
            names = [name for name in ("url", *_HTML, *_IDS) if name in present]
            db.execute(f"SELECT {', '.join(names)} FROM {table}", literal)
            numbers = count(1)
            while rows := db.fetchmany(_ROWS_AT_ONCE):
                for row in rows:
                    cells = dict(zip(names, row, strict=True))
                    yield _entry(cells, container, f"row {next(numbers)}")
    except duckdb.Error as error:
        raise Unreadable(f"it is damaged or cut short ({str(error).splitlines()[0]})") from None


def _entry(row: Mapping[str, object], container: PageLocation, position: str) -> Entry:
    """Turn a row into a page, or into a problem. `position` is text such as "line 3"."""
    url = _text(row.get("url"))
    name = next(filter(None, (_text(row.get(column)) for column in _IDS)), url)
    if not name:
        return _problem(container, position, "it has neither a url nor an id")
    location = capture_location(container, name, url)
    html = next((row[column] for column in _HTML if column in row), None)
    if not isinstance(html, str | bytes):
        return Problem(location, f"{position} has no html")
    content = html.encode("utf-8", "replace") if isinstance(html, str) else html
    try:
        check_size(len(content))
    except Unreadable as error:
        return Problem(location, str(error))
    return Capture(location, container, content, True, "utf-8" if isinstance(html, str) else None)


def _text(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():  # As pandas stores ids if one is missing.
        value = int(value)
    return None if value is None else str(value).encode("utf-8", "replace").decode().strip() or None


def _problem(container: PageLocation, position: str, reason: str) -> Problem:
    return Problem(capture_location(container, position, None), reason)
