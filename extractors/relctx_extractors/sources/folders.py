"""The files of a folder. Nothing outside it is read, but the log of a mirror that holds it."""

import hashlib
import io
import os
import unicodedata
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple, Self

from relctx_extractors.assets import Asset
from relctx_extractors.kinds import HTML_ONLY, SCREENSHOT_EXTENSIONS, DocumentKind, Kinds
from relctx_extractors.sources import httrack
from relctx_extractors.sources.deferred_files import DeferredFile, settle_or_defer
from relctx_extractors.sources.file_types import (
    TABLE_OR_NOTE,
    FileType,
    Kind,
    classify,
    classify_among_others,
    extension,
)
from relctx_extractors.sources.folder_conventions import is_asset_folder, stems
from relctx_extractors.sources.saved import PageLocation, Problem, SavedPage, Skipped
from relctx_extractors.sources.text_files import TABLE_EXTENSIONS
from relctx_files.compression import decompressed
from relctx_files.databases import is_open_here
from relctx_files.errors import InputError, Unreadable
from relctx_files.limits import UnpackLimit
from relctx_files.paths import PathLike, is_hidden, is_inside, printable

_NO_PAGE = (
    "not HTML but a table or an asset; pages in a table must be JSON Lines or Parquet, texts need "
    "--include text, and screenshots need --screenshots"
)
_HEAD_BYTES = 2**16
_DATABASE_ENDINGS = (".duckdb", ".wal", ".wal.checkpoint", ".wal.recovery")


@dataclass(frozen=True)
class Folder:
    """A folder as a store of assets. Its keys are paths below `root`."""

    root: str
    visit: int = field(default_factory=lambda: uuid.uuid4().int)
    """Tells extractions apart. Within one, an asset that many pages share is examined once."""

    def open(self) -> AbstractContextManager[Self]:
        return nullcontext(self)

    def get(self, key: str) -> Asset | None:
        """Return the file at a path, whether its accents are saved composed or decomposed."""
        forms = (key, unicodedata.normalize("NFC", key), unicodedata.normalize("NFD", key))
        return next(filter(None, (_asset(self, form) for form in forms)), None)

    @cached_property
    def mirror(self) -> "Folder":
        """The HTTrack mirror of which this folder is a part, or else the folder itself."""
        above = (each for each in Path(self.root).parents if os.path.isfile(each / httrack.LOG))
        return Folder(str(next(above, self.root)), self.visit)

    def key(self, path: str) -> str:
        return path.removeprefix(self.root).lstrip(os.sep).replace(os.sep, "/")

    def location(self, path: str) -> PageLocation:
        return PageLocation(printable(path), path, printable(self.key(path)))


def _is_database(path: str) -> bool:
    """Whether a file must stay closed, because opening it could end a lock on a warehouse."""
    return path.endswith(_DATABASE_ENDINGS) or is_open_here(path)


@lru_cache(maxsize=2**14)
def _asset(folder: Folder, key: str) -> Asset | None:
    path = os.path.normpath(os.path.join(folder.root, key))
    # On Windows, even `isfile` connects to a server that the path names.
    if not is_inside(path, folder.root) or not os.path.isfile(path):
        return None
    real = os.path.realpath(path)
    if not is_inside(real, folder.root) or _is_database(real):
        return None
    return Asset(folder.key(real), os.path.getsize(real), _stamp(real), lambda: open(real, "rb"))


def _stamp(path: str) -> str:
    """Hash a file, since an edit may keep its size and its time of modification."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"


class ContainerFile(NamedTuple):
    location: PageLocation


Found = SavedPage | DeferredFile | ContainerFile | Problem | Skipped
_Classifier = Callable[[str, bytes], FileType]


def find_files(path: PathLike, included: Kinds = HTML_ONLY) -> Iterator[Found]:
    """Yield the pages and containers in a folder, by name, or the one file that `path` names."""
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file or folder.\nGive the folder of your saved pages.")
    real = os.path.realpath(path)
    if os.path.isdir(real):
        yield from _walk(real, Folder(real), partial(classify_among_others, included=included))
        return
    folder = Folder(os.path.dirname(real))
    found = _examine(real, folder, partial(classify, included=included))
    if not isinstance(found, Skipped):
        yield found or Problem(folder.location(real), _NO_PAGE)
    elif DocumentKind.TEXT in included and extension(real) in TABLE_EXTENSIONS:
        yield ContainerFile(found.location)
    else:
        yield Problem(found.location, _NO_PAGE if found.reason == TABLE_OR_NOTE else found.reason)


def find_screenshots(path: PathLike) -> list[Found]:
    """Return the images in a folder, and the problems with any of them."""
    if not os.path.isdir(path):
        raise InputError(f"{path}: no such folder.\nGive --screenshots a folder of images.")
    real = os.path.realpath(path)
    if found := list(_walk(real, Folder(real), _as_screenshot)):
        return found
    raise InputError(
        f"{path}: there are no images here.\n"
        f"Give --screenshots a folder of such files: {', '.join(SCREENSHOT_EXTENSIONS)}."
    )


def _as_screenshot(name: str, head: bytes) -> FileType:
    if extension(name) in SCREENSHOT_EXTENSIONS:
        return FileType(Kind.PAGE, document=DocumentKind.SCREENSHOT)
    return FileType(Kind.OTHER)


def _walk(path: str, folder: Folder, classifier: _Classifier) -> Iterator[Found]:
    try:
        entries = sorted(os.scandir(path), key=lambda entry: entry.name)
    except OSError as error:
        yield Problem(folder.location(path), f"the folder cannot be listed: {error.strerror}")
        return
    files = {entry.name for entry in entries if not os.path.isdir(entry.path)}
    stems_beside = stems(files) if len(files) < len(entries) else set()
    for entry in entries:
        if is_hidden(entry.name):
            continue
        if entry.name in files:
            if found := _examine(entry.path, folder, classifier):
                yield found
        elif entry.is_symlink():
            yield Problem(folder.location(entry.path), "a link to a folder, which is not followed")
        elif entry.name != httrack.CACHE_FOLDER and not is_asset_folder(entry.name, stems_beside):
            yield from _walk(entry.path, folder, classifier)


def _examine(path: str, folder: Folder, classifier: _Classifier) -> Found | None:
    """Classify one file. Return None for an asset, or for another file that is skipped."""
    head, reason = b"", None
    real = os.path.realpath(path) if os.path.islink(path) else path
    if not is_inside(real, folder.root):
        reason = "a link to a file outside the given folder"
    elif not os.path.isfile(path):
        reason = "not a regular file"
    else:
        try:
            if _is_database(real):
                return None
            head = _head(path)
        except OSError as error:
            reason = f"it cannot be read: {error.strerror}"
    file_type = classifier(os.path.basename(path), head)
    if file_type.kind in (Kind.ASSET, Kind.OTHER):
        return Skipped(folder.location(path), file_type.reason) if file_type.reason else None
    location = folder.location(path)
    if reason:
        return Problem(location, reason)
    if file_type.kind is Kind.CONTAINER:
        return ContainerFile(location)
    return settle_or_defer(SavedPage(location, folder, folder.key(path)), file_type, head)


def _head(path: str) -> bytes:
    """Return a file's first bytes, decompressed. Damage is recorded later, when it is read."""
    head = b""
    with (
        suppress(Unreadable),
        io.BufferedReader(io.FileIO(path), _HEAD_BYTES) as file,
        decompressed(file, UnpackLimit(0)) as stream,
    ):
        head = stream.peek()
    return head
