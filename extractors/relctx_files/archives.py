"""The files in a zip or tar, as streams. None is ever written to disk under its own name."""

import posixpath
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, BinaryIO, NamedTuple, Self

from relctx_files.compression import DAMAGE, Stream, damaged, guarded
from relctx_files.errors import Unreadable
from relctx_files.limits import UnpackLimit
from relctx_files.paths import printable

_UTF8_NAME = 0x800
_ENCRYPTED = 0x1
_LINK = "a link, which is not followed"


class ArchivedFile(NamedTuple):
    path: str
    size: int
    open: Callable[[], AbstractContextManager[Stream]]


def zip_files(file: BinaryIO, unpack_limit: UnpackLimit) -> Iterator[ArchivedFile]:
    try:
        archive = zipfile.ZipFile(file)
    except (*DAMAGE, ValueError, NotImplementedError) as error:
        raise damaged(error) from None
    names = set(archive.namelist())
    is_wacz = "datapackage.json" in names and any(name.startswith("archive/") for name in names)
    for info in archive.infolist():
        path = _inner_path(_zip_name(info))
        if not info.is_dir() and (path.startswith("archive/") or not is_wacz):
            yield ArchivedFile(
                path, info.file_size, partial(_open_zipped, archive, info, unpack_limit)
            )


def tar_files(stream: Stream, unpack_limit: UnpackLimit) -> Iterator[ArchivedFile]:
    try:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictHeader) as archive:
            for info in archive:
                if not info.isdir():
                    opener = partial(_open_tarred, archive, info, unpack_limit)
                    yield ArchivedFile(_inner_path(printable(info.name)), info.size, opener)
    except DAMAGE as error:
        raise damaged(error) from None
    while stream.read(2**20):  # The checksum of a compressed tar stands at its end.
        pass


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a missing or damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if str(error) == "end of file header":
                raise
            raise damaged(error) from None


def _open_zipped(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo, unpack_limit: UnpackLimit
) -> AbstractContextManager[Stream]:
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable("it is protected by a password")
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Unreadable(_LINK)
    try:
        return guarded(archive.open(info), unpack_limit)
    except (*DAMAGE, ValueError, NotImplementedError) as error:
        raise damaged(error) from None


def _open_tarred(
    archive: tarfile.TarFile, info: tarfile.TarInfo, unpack_limit: UnpackLimit
) -> AbstractContextManager[Stream]:
    if not info.isfile():
        raise Unreadable(_LINK if info.islnk() or info.issym() else "not a regular file")
    return guarded(archive.extractfile(info), unpack_limit if info.issparse() else None)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS and many Linux tools write UTF-8 names without saying so."""
    if info.flag_bits & _UTF8_NAME:
        return info.filename
    try:
        return info.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return info.filename


def _inner_path(name: str) -> str:
    return posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/")
