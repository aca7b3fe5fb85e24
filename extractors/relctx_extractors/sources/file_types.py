"""Decide what each file is. The rules are the same in a folder, a zip and a tar.

A file is a page only if its content or its extension says so. To add a type of file, name it in
`_EXTENSIONS` or `_SIGNATURES`.
"""

import posixpath
import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from relctx_extractors.kinds import TEXT_EXTENSIONS, DocumentKind, Kinds, not_included
from relctx_extractors.markup.links import PAGE_EXTENSIONS
from relctx_extractors.sources import httrack
from relctx_extractors.sources.mhtml import is_mhtml
from relctx_extractors.sources.singlefile import is_self_extracting
from relctx_extractors.sources.sniffing import (
    as_ascii,
    begins_as_html,
    foreign_text,
    has_html_tags,
    is_pdf,
)
from relctx_extractors.sources.text_files import holds_queries, is_text_table, is_trec_collection
from relctx_files.compression import plain_name
from relctx_files.decoding import binary_kind


class Kind(Enum):
    PAGE = auto()
    ASSET = auto()
    """An image, a stylesheet or a font."""
    CONTAINER = auto()
    OTHER = auto()
    """A file that nobody would take for a page, such as a script or a table. It is skipped."""
    TEXT = auto()
    """Text without tags. It is a problem, unless it is numbered among pages."""
    FOREIGN = auto()
    """Any other file, such as a presentation. It is a problem."""


class FileType(NamedTuple):
    kind: Kind
    reason: str = ""
    """Why the file is not a page. A file of the kind `OTHER` has one if it may hold text."""
    document: DocumentKind = DocumentKind.HTML


def _foreign(description: str) -> FileType:
    return FileType(Kind.FOREIGN, f"not HTML but {description}")


_PAGE = FileType(Kind.PAGE)
_ASSET = FileType(Kind.ASSET)
_CONTAINER = FileType(Kind.CONTAINER)
_OTHER = FileType(Kind.OTHER)

TABLE_OR_NOTE = "a note, or a table in which no columns of ids and texts were seen"
_TABLE = FileType(Kind.OTHER, TABLE_OR_NOTE)
_BY_NAME = "by its name; give the file itself to read it"

_EXTENSIONS = {
    "htm html mht mhtml shtml webarchive xhtml": _PAGE,
    "apng avif bmp cur gif ico jpeg jpg png svg svgz tif tiff webp xbm": _ASSET,
    "css eot otf ttf woff woff2": _ASSET,
    "arc har jsonl ndjson parquet tar tbz2 tgz txz wacz warc zip": _CONTAINER,
    "arff ods sav xls xlsx": _TABLE,
    "cdx cdxj download duckdb wal whtt": _OTHER,
    "js jsx map mjs mp3 mp4 ogg ts vue wasm webm": _OTHER,
    "doc docx odt": _foreign("a word processor's document"),
    "odp ppt pptx": _foreign("a presentation"),
    "eml msg": _foreign("an e-mail"),
    "pdf": _foreign("a damaged PDF"),
    "epub": _foreign("an e-book"),
    "url webloc": _foreign("a shortcut, which holds only the page's address"),
}
_TYPES = {ending: type_ for listed, type_ in _EXTENSIONS.items() for ending in listed.split()}

_SIGNATURES = {
    rb"WARC/\d|filedesc://|PAR1\x15|.{257}ustar[\x00 ]": _CONTAINER,
    rb"(?:bplist00|.{0,200}<plist).*WebMainResource": _PAGE,
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftypavif|wOF[F2]": _ASSET,
    rb"\s*(?:/\*|@(?:charset|font-face|import|media)\b|[\w.#:*][^{<(=]{0,200}\{\s*[\w-]+\s*:)": (
        _ASSET
    ),
    rb"\s*(?:[!(;]*function\b|[\"']use strict|(?:var|let|const) [\w$]+ ?=|window\.\w)": _OTHER,
}
"""How files begin: archives, Safari's archives, images and fonts, stylesheets, and scripts."""

_TABLE_OR_NOTE = re.compile("csv|json|log|md|py|qrels|r|toml|tsv|txt|xml|yaml|yml")
_NOTE_NAMES = ("authors", "changelog", "copying", "licence", "license", "notice", "readme")
_NO_DOCUMENTS = (*_NOTE_NAMES, "hts-log", "robots")
_RATINGS_INDEX = re.compile(rb"[^|<\n]+\|(?:hot|medium|cold)\|")
_DUCKDB = re.compile(rb".{8}DUCK..\x00{6}", re.DOTALL)
_JSON_PAGE = re.compile(rb'"(?:raw_)?html"\s*:', re.IGNORECASE)
_HAR_START = re.compile(rb'\{\s*"log"\s*:\s*\{.*"(?:creator|startedDateTime|pageref)"', re.DOTALL)
_QUERY = re.compile(r"\?|%3F|@(?=[^@]*=)")
"""Matches where a query begins in a file name. On Windows, wget writes `@` for `?`."""
_COPY_NUMBER = re.compile(r"\.\d+$")
"""Matches the number that wget adds to the name of a file that it has saved before."""


@lru_cache(maxsize=1)  # Each step that classifies a file asks for it.
def extension(name: str) -> str:
    """Return the extension that tells a file's type: `js` for `app.js?ver=1.2` or `app.js.1`."""
    whole = posixpath.basename(name)
    last, before_query = _last_extension(whole), _last_extension(_QUERY.split(whole)[0])
    if _TYPES.get(last) == _PAGE or (last in _TYPES and before_query not in _TYPES):
        return last
    return before_query


def kind_by_name(name: str) -> Kind | None:
    type_ = _TYPES.get(extension(name))
    return type_.kind if type_ else None


def classify(name: str, head: bytes, included: Kinds) -> FileType:
    """Classify a file by its name and its first bytes, which have been decompressed.

    A document of a kind that is not `included` gets a reason that names the option for it.
    """
    if is_pdf(head, is_labelled_so=extension(name) == "pdf"):
        if DocumentKind.PDF in included:
            return FileType(Kind.PAGE, document=DocumentKind.PDF)
        return FileType(Kind.FOREIGN, not_included("a PDF", DocumentKind.PDF))
    as_web = _as_part_of_the_web(name, head)
    if as_web.kind in (Kind.PAGE, Kind.CONTAINER):
        return as_web
    description, as_text = _as_text(name, head, as_web)
    if not description or DocumentKind.TEXT in included:
        return as_text
    reason = not_included(description, DocumentKind.TEXT)
    if as_web.kind is Kind.TEXT:
        reason += "; if it is a page, add .html to its name"
    return FileType(as_web.kind, reason)


def classify_among_others(name: str, head: bytes, included: Kinds) -> FileType:
    """Classify a file of a folder or archive. Notes and queries are not among its texts."""
    ending = extension(name)
    if holds_queries(name) and is_text_table(ending, head):
        return FileType(Kind.OTHER, f"a table of queries, {_BY_NAME}")
    is_note = ending in TEXT_EXTENSIONS and _stem(name) in _NO_DOCUMENTS
    if is_note and not begins_as_html(head):
        return FileType(Kind.OTHER, f"a note, {_BY_NAME}")
    return classify(name, head, included)


def _stem(name: str) -> str:
    return posixpath.basename(name).lower().partition(".")[0]


def _as_text(name: str, head: bytes, as_web: FileType) -> tuple[str, FileType]:
    """Describe and classify a file that `--include text` reads. Any other keeps its type."""
    ending = extension(name)
    if is_trec_collection(head):
        return "a TREC collection", _CONTAINER
    if as_web.kind is not Kind.ASSET and is_text_table(ending, head):
        return "a table of texts", _CONTAINER
    if ending in TEXT_EXTENSIONS:
        return "text", FileType(Kind.PAGE, document=TEXT_EXTENSIONS[ending])
    if as_web.kind is Kind.TEXT and head.strip():
        return "other text", FileType(Kind.TEXT, document=DocumentKind.TEXT)
    return "", as_web


def _as_part_of_the_web(name: str, head: bytes) -> FileType:
    """Classify a file as a page, an asset, a container of those, or something else."""
    ending = extension(name)
    named = _TYPES.get(ending)
    if _DUCKDB.match(head):
        return _OTHER
    if named == _CONTAINER and not _QUERY.search(posixpath.basename(name)):
        return _CONTAINER
    if httrack.is_own_index(head):
        return _OTHER
    # Content comes before the extension, because a mirror may name a page Node.js or File:Cat.jpg.
    if named == _PAGE or begins_as_html(head) or is_self_extracting(head):
        return _PAGE
    if named:
        return named
    if is_har(head) or (ending == "json" and _JSON_PAGE.search(head)):
        return _CONTAINER
    if _is_table_or_note(name, ending, head):
        return _CONTAINER if _by_signature(head) == _CONTAINER else _TABLE
    return _by_signature(head) or _by_content(ending, head)


def is_har(head: bytes) -> bool:
    return _HAR_START.match(as_ascii(head)) is not None


def is_ratings_index(name: str, head: bytes) -> bool:
    """Return whether a file is Syskill and Webert's list of ratings, kept among its pages."""
    return posixpath.basename(name) == "index" and _RATINGS_INDEX.match(head) is not None


def _last_extension(name: str) -> str:
    return posixpath.splitext(plain_name(_COPY_NUMBER.sub("", name)))[1][1:].lower()


def _is_table_or_note(name: str, ending: str, head: bytes) -> bool:
    is_note = posixpath.basename(name).lower() in _NOTE_NAMES
    return is_note or bool(_TABLE_OR_NOTE.fullmatch(ending)) or is_ratings_index(name, head)


def _by_signature(head: bytes) -> FileType | None:
    matching = (type_ for start, type_ in _SIGNATURES.items() if re.match(start, head, re.DOTALL))
    return next(matching, None)


def _by_content(ending: str, head: bytes) -> FileType:
    """Classify a file that has neither a known extension nor a known signature."""
    if description := binary_kind(head) or foreign_text(head):
        return _ASSET if description.endswith("image") else _foreign(description)
    names_another_format = ending.isalpha() and ending not in PAGE_EXTENSIONS
    if has_html_tags(head, after_text=not names_another_format):
        return _PAGE
    if is_mhtml(head) and b"multipart/related" in as_ascii(head).lower():
        return _PAGE
    return FileType(Kind.TEXT, "" if head.strip() else "it is empty")
