"""Recognising the files that `--include text` reads, by their names and first bytes."""

import posixpath
import re

from relctx_extractors.sources.sniffing import as_ascii, first_element

TEXT_COLUMNS = ("text", "passage", "contents", "body", "segment")
ID_COLUMNS = ("trec_id", "docno", "pid", "doc_id", "docid", "id", "page", "_id")
"""In order of preference. MS MARCO's passages have a `pid`, and their document's `docid` too."""
TABLE_EXTENSIONS = ("csv", "tsv", "json", "ods", "xls", "xlsx")

_HEADER_LINES = 10
_CELL = re.compile(rb"[^,;|\t\r\n\"]+")
_JSON_KEY = re.compile(rb'"(\w+)"\s*:')
_MS_MARCO_ID = re.compile(rb"[^\s\d]*\d\S*\t")
_MS_MARCO_FORMS = {
    ("id", "text"): re.compile(_MS_MARCO_ID.pattern + rb"[^\t ]* [^\t]*"),
    ("id", "url", "title", "text"): re.compile(_MS_MARCO_ID.pattern + rb"http\S+\t[^\t]*\t[^\t]*"),
}
_QUERIES = re.compile(r"(?:.*[._-])?queries[._-]|topics\.", re.IGNORECASE)


def is_trec_collection(head: bytes) -> bool:
    """Whether the first element is a `<DOC>` with a number, and not one that Markdown quotes."""
    name, text_before = first_element(head)
    return name == "doc" and b"`" not in text_before and b"<docno" in as_ascii(head).lower()


def ms_marco_columns(head: bytes) -> tuple[str, ...]:
    """The columns of a TSV file of texts that has no header, or none for any other file.

    The first line shows them, or else half of the first lines do, since a text may hold tabs.
    """
    text = as_ascii(head)
    lines = text.splitlines()[:_HEADER_LINES] if _MS_MARCO_ID.match(text) else []
    for columns, form in _MS_MARCO_FORMS.items():
        fits = [form.fullmatch(line) is not None for line in lines]
        if fits and (fits[0] or 2 * sum(fits) >= len(fits)):
            return columns
    return ()


def is_text_table(ending: str, head: bytes) -> bool:
    """Whether a table's first bytes name a column of text, and one of ids or URLs."""
    text = as_ascii(head).lower()
    if text.startswith((b"{", b"[")):
        names = _JSON_KEY.findall(text)
    elif ending in ("csv", "tsv"):
        names = _CELL.findall(b"\n".join(text.splitlines()[:_HEADER_LINES]))
    else:
        return False
    headers = {name.decode("latin-1").strip().replace(" ", "_") for name in names}
    if "docid" not in headers:  # Except in TREC RAG's tables, a segment is a group of people.
        headers.discard("segment")
    has_columns = headers.intersection(TEXT_COLUMNS) and headers.intersection(("url", *ID_COLUMNS))
    return bool(has_columns or (ending == "tsv" and ms_marco_columns(head)))


def holds_queries(name: str) -> bool:
    """Whether a file is named as BEIR, MS MARCO and Anserini name their queries."""
    return _QUERIES.match(posixpath.basename(name)) is not None
