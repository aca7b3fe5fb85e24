"""Decide which files are pages. The rules are the same in a folder, a zip and a tar."""

import posixpath
import re
from collections.abc import Callable, Container, Iterable
from enum import Enum, auto

from relctx_extractors.markup.links import PAGE_EXTENSIONS
from relctx_files.compression import plain_name


class Kind(Enum):
    PAGE = auto()
    ASSET = auto()
    CONTAINER = auto()
    OTHER = auto()


_EXTENSIONS = {
    Kind.PAGE: f"{' '.join(PAGE_EXTENSIONS)} mht mhtml",
    Kind.ASSET: "avif bmp css eot gif ico jpeg jpg otf png svg tif tiff ttf webp woff woff2 xbm",
    Kind.CONTAINER: "arc jsonl ndjson parquet tar tbz2 tgz txz wacz warc zip",
    Kind.OTHER: "cdx cdxj download duckdb js mjs mp3 mp4 ods ogg wal webm xls xlsx",
}
_KINDS = {extension: kind for kind, listed in _EXTENSIONS.items() for extension in listed.split()}
_TABLE_OR_NOTE = re.compile("csv|json|log|md|py|qrels|r|toml|tsv|txt|xml|yaml|yml")
_HTML_START = re.compile(rb"<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_SVG_START = re.compile(rb"(?:<[?!][^>]*>\s*)*<svg", re.IGNORECASE)
_ARCHIVE_START = re.compile(rb"WARC/\d|filedesc://|PAR1\x15|.{257}ustar[\x00 ]", re.DOTALL)
_JSON_PAGE = re.compile(rb'"(?:raw_)?html"\s*:', re.IGNORECASE)
_RATINGS_INDEX = re.compile(rb"[^|<\n]+\|(?:hot|medium|cold)\|")
_ASSET_FOLDER = re.compile(r"(.+)[_.-](files|fichiers|Dateien|archivos|arquivos|bestanden|file)$")
"""Matches the name that browsers give to a page's folder of assets, in several languages."""


def extension(name: str) -> str:
    return posixpath.splitext(plain_name(name))[1][1:].lower()


def kind_by_name(name: str) -> Kind | None:
    return _KINDS.get(extension(name))


def classify(name: str, read_head: Callable[[], bytes]) -> Kind:
    """Classify a file by its extension if that is enough, or else by its first bytes."""
    kind = kind_by_name(name)
    if kind in (Kind.PAGE, Kind.CONTAINER):
        return kind
    ending, head = extension(name), read_head()
    if begins_as_html(head):  # A mirror may name a page Node.js or File:Cat.jpg.
        return Kind.PAGE
    if kind:
        return kind
    if _ARCHIVE_START.match(head) or (ending == "json" and _JSON_PAGE.search(head)):
        return Kind.CONTAINER
    is_other = _TABLE_OR_NOTE.fullmatch(ending) or is_ratings_index(name, head)
    return Kind.OTHER if is_other else Kind.PAGE


def begins_as_html(head: bytes) -> bool:
    """Return whether a file's first bytes look like HTML. NULs are dropped to allow for UTF-16."""
    head = head[:1024].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return (
        head.startswith(b"<")
        and _HTML_START.search(head) is not None
        and not _SVG_START.match(head)
    )


def is_ratings_index(name: str, head: bytes) -> bool:
    """Return whether a file is Syskill and Webert's list of ratings, kept among its pages."""
    return posixpath.basename(name) == "index" and _RATINGS_INDEX.match(head) is not None


def stems(files: Iterable[str]) -> set[str]:
    """Return the names, with and without extension, that an asset folder may be named after."""
    return {stem for name in map(plain_name, files) for stem in (name, posixpath.splitext(name)[0])}


def is_asset_folder(folder: str, stems_beside: Container[str]) -> bool:
    """Return whether a folder holds a page's assets, as `page_files` beside `page.html` does.

    HTML files in such a folder are frames, and are not counted as pages.
    """
    found = _ASSET_FOLDER.match(folder)
    return found is not None and found[1] in stems_beside
