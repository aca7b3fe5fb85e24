"""Finding the pages among the files of a folder."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from relctx_extractors.assets import is_inside
from relctx_extractors.errors import InputError

PathLike = str | os.PathLike[str]

_ASSETS = re.compile(
    r"\.(avif|bmp|css|download|eot|gif|ico|jpe?g|m?js|otf|png|svg|tiff?|ttf|webp|woff2?|xbm"
    r"|duckdb(\.\w+)?)$",
    re.IGNORECASE,
)
_DATA = re.compile(r"\.(csv|json|jsonl|log|md|py|r|toml|tsv|txt|xlsx?|xml|ya?ml)$", re.IGNORECASE)
_CONTAINERS = re.compile(r"\.(arc|gz|mht|mhtml|tar|tgz|wacz|warc|zip)$", re.IGNORECASE)
_HTML_START = re.compile(rb"<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
# What browsers add to a page's name for the folder of its assets, in several languages.
_ASSET_FOLDER = re.compile(r"(.+)[_.-](files|fichiers|Dateien|archivos|arquivos|bestanden|file)$")


@dataclass(frozen=True)
class PageFile:
    path: str
    """Absolute."""
    root: str
    """The folder that was given, outside which nothing is read."""

    @property
    def source(self) -> str:
        return printable(self.path)

    @property
    def name(self) -> str:
        return printable(self.path.removeprefix(self.root).lstrip(os.sep).replace(os.sep, "/"))


@dataclass(frozen=True)
class Problem:
    """A file that should have been a page, and why it is not one."""

    source: str
    reason: str


def find_pages(path: PathLike) -> Iterator[PageFile | Problem]:
    """The pages in a folder, in order of name, or the one page that `path` names."""
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file or folder.\nGive the folder of your saved pages.")
    real = os.path.realpath(path)
    if os.path.isdir(real):
        yield from _walk(real, real)
    else:
        yield _checked(real, os.path.dirname(real))


def _walk(folder: str, root: str) -> Iterator[PageFile | Problem]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield Problem(printable(folder), f"the folder cannot be listed: {error.strerror}")
        return
    files = {entry.name for entry in entries if not os.path.isdir(entry.path)}
    stems = files | {os.path.splitext(name)[0] for name in files}
    for entry in entries:
        if entry.name.startswith(".") or entry.name in ("__MACOSX", "Thumbs.db", "desktop.ini"):
            continue
        if entry.name in files:
            if not _is_other_file(entry.path, root):
                yield _checked(entry.path, root)
        elif entry.is_symlink():
            yield Problem(printable(entry.path), "a link to a folder, which is not followed")
        elif not ((found := _ASSET_FOLDER.match(entry.name)) and found[1] in stems):
            yield from _walk(entry.path, root)


def _is_other_file(path: str, root: str) -> bool:
    """An asset, or a table or note that does not begin as HTML does."""
    if _ASSETS.search(path):
        return True
    if not _DATA.search(path) or _obstacle(path, root):
        return False
    try:
        with open(path, "rb") as file:
            head = file.read(1024)
    except OSError:
        return False  # Extraction meets the same error, and records it.
    return not (head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and _HTML_START.search(head))


def _checked(path: str, root: str) -> PageFile | Problem:
    obstacle = _obstacle(path, root)
    return Problem(printable(path), obstacle) if obstacle else PageFile(path, root)


def _obstacle(path: str, root: str) -> str | None:
    if os.path.islink(path) and not is_inside(os.path.realpath(path), root):
        return "a link to a file outside the given folder"
    if not os.path.isfile(path):
        return "not a regular file"
    if _CONTAINERS.search(path):
        return "an archive, which relctx does not read; give the HTML files that it holds"
    return None


def printable(path: PathLike) -> str:
    """File names need not be UTF-8, but the warehouse's text must be."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
