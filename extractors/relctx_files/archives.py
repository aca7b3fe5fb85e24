"""Read the files in a zip or tar as streams. No file is written to disk under its own name."""

import posixpath
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, BinaryIO, NamedTuple, Self

from relctx_files.compression import DAMAGE, Stream, damaged, guarded, read_within_limit
from relctx_files.errors import Unreadable
from relctx_files.limits import UnpackLimit
from relctx_files.paths import printable

_UTF8_NAME = 0x800
_ENCRYPTED = 0x1
_SINGLEFILE_FRAME = re.compile(r"(?:[\d_]+/)?frames/\d+/")
_LINK = "a link, which is not followed"


class ArchivedFile(NamedTuple):
    """One file in an archive: its path there, its unpacked size, and a function that opens it."""

    path: str
    size: int
    open: Callable[[], AbstractContextManager[Stream]]

    def read(self) -> bytes:
        """Return the file's bytes. Raise `Unreadable` if it is damaged, or too large for a page."""
        with self.open() as stream:
            return read_within_limit(stream)


def zip_files(file: BinaryIO, limit: UnpackLimit) -> Iterator[ArchivedFile]:
    """Yield the files in a zip.

    Of a WACZ, only its web archives are yielded. Of SingleFile's zip, the frames are left out.
    """
    try:
        archive = zipfile.ZipFile(file)
    except (*DAMAGE, ValueError, NotImplementedError) as error:
        raise damaged(error) from None
    names = set(archive.namelist())
    is_wacz = "datapackage.json" in names and any(name.startswith("archive/") for name in names)
    for info in archive.infolist():
        path = _inner_path(_zip_name(info))
        frame = _SINGLEFILE_FRAME.match(path)
        if frame and f"{frame[0]}manifest.json" in names:
            continue
        if not info.is_dir() and (path.startswith("archive/") or not is_wacz):
            yield ArchivedFile(path, info.file_size, partial(_open_zipped, archive, info, limit))


def tar_files(stream: Stream, limit: UnpackLimit) -> Iterator[ArchivedFile]:
    """Yield the files in a tar. Each file can be opened only until the next one is yielded."""
    try:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictHeader) as archive:
            for info in archive:
                if not info.isdir():
                    opener = partial(_open_tarred, archive, info, limit)
                    yield ArchivedFile(_inner_path(printable(info.name)), info.size, opener)
    except DAMAGE as error:
        raise damaged(error) from None
    while stream.read(2**20):  # The checksum of a compressed tar stands at its end.
        pass


class _StrictHeader(tarfile.TarInfo):
    """A tar header that reports damage, which tarfile would take for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if str(error) == "end of file header":
                raise
            raise damaged(error) from None


def _open_zipped(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo, limit: UnpackLimit
) -> AbstractContextManager[Stream]:
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable("it is protected by a password")
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Unreadable(_LINK)
    try:
        return guarded(archive.open(info), limit)
    except (*DAMAGE, ValueError, NotImplementedError) as error:
        raise damaged(error) from None


def _open_tarred(
    archive: tarfile.TarFile, info: tarfile.TarInfo, limit: UnpackLimit
) -> AbstractContextManager[Stream]:
    if not info.isfile():
        raise Unreadable(_LINK if info.islnk() or info.issym() else "not a regular file")
    return guarded(archive.extractfile(info), limit if info.issparse() else None)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Return a file's name. macOS and many Linux tools write UTF-8 names without marking them."""
    if info.flag_bits & _UTF8_NAME:
        return info.filename
    try:
        return info.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return info.filename


def _inner_path(name: str) -> str:
    """Normalise a path so that it stays inside the archive."""
    return posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/")
