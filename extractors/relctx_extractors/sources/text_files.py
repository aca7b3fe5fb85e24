"""Recognising the files that `--include text` reads, by their names and first bytes."""

import posixpath
import re

from relctx_extractors.sources.sniffing import as_ascii, first_element

TEXT_COLUMNS = ("text", "passage", "contents", "body")
ID_COLUMNS = ("trec_id", "docno", "pid", "doc_id", "docid", "id", "page", "_id")
"""In order of preference. MS MARCO's passages have a `pid`, and their document's `docid` too."""
TABLE_EXTENSIONS = ("csv", "tsv", "json", "ods", "xls", "xlsx")

_HEADER_LINES = 10
_CELL = re.compile(rb"[^,;|\t\r\n\"]+")
_JSON_KEY = re.compile(rb'"(\w+)"\s*:')
_MS_MARCO_ROW = re.compile(
    rb"[^\s\d]*\d\S*\t(?:[^\t\n]* [^\t\n]*|http\S+\t[^\t\n]*\t[^\t\n]*)(?:\n|\Z)"
)
_QUERIES = re.compile(r"(?:.*[._-])?(?:queries|topics)[._-]", re.IGNORECASE)


def is_trec_collection(head: bytes) -> bool:
    return first_element(head).name == "doc" and b"<docno" in as_ascii(head).lower()


def is_ms_marco(head: bytes) -> bool:
    """Whether a file begins without a header, as `id, passage` or `id, url, title, body`."""
    return _MS_MARCO_ROW.match(as_ascii(head)) is not None


def is_json(head: bytes) -> bool:
    return as_ascii(head).startswith((b"{", b"["))


def is_text_table(ending: str, head: bytes) -> bool:
    """Whether a table's first bytes name a column of text, and one of ids or URLs."""
    text = as_ascii(head).lower()
    if is_json(head):
        names = _JSON_KEY.findall(text)
    elif ending in ("csv", "tsv"):
        names = _CELL.findall(b"\n".join(text.splitlines()[:_HEADER_LINES]))
    else:
        return False
    headers = {name.decode("latin-1").strip().replace(" ", "_") for name in names}
    has_columns = headers.intersection(TEXT_COLUMNS) and headers.intersection(("url", *ID_COLUMNS))
    return bool(has_columns) or (ending == "tsv" and is_ms_marco(head))


def holds_queries(name: str) -> bool:
    """Whether a file is named as BEIR and MS MARCO name their queries, which look like passages."""
    return _QUERIES.match(posixpath.basename(name)) is not None
