"""Reading bytes that may be compressed, damaged or enormous."""

import bz2
import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from relctx_files import limits
from relctx_files.errors import Unreadable
from relctx_files.limits import UnpackLimit, check_size

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Stream: TypeAlias = "io.BufferedReader[Any]"

DAMAGE = (
    *(EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError),
    *(zipfile.BadZipFile, tarfile.TarError),
)
"""What the decompressors raise on bad data."""

_DECOMPRESSORS: dict[re.Pattern[bytes], Callable[[Any], Any]] = {
    re.compile(rb"\x1f\x8b\x08"): gzip.open,
    re.compile(rb"BZh\d(?:1AY&SY|\x17rE8P)"): bz2.open,
    re.compile(rb"\xfd7zXZ\x00"): lzma.open,
    re.compile(rb"\x28\xb5\x2f\xfd"): zstd.open,
}
_COMPRESSED_NAME = re.compile(r"\.(?:gz|bz2|xz|zst)$", re.IGNORECASE)
_BUFFER = 2**16


class _Guard(io.RawIOBase):
    """Ends the data where the damage begins, so that all before it can still be read."""

    def __init__(self, source: Any, unpack_limit: UnpackLimit | None) -> None:
        self._source = source
        self._unpack_limit = unpack_limit
        self.failure: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        filled = 0
        try:
            while filled < len(buffer) and not self.failure:
                if not (data := self._source.read1(len(buffer) - filled)):
                    break
                buffer[filled : filled + len(data)] = data
                filled += len(data)
        except DAMAGE as error:
            self.failure = error
        if self._unpack_limit:
            self._unpack_limit.spend(filled)
        return filled


@contextmanager
def guarded(source: Any, unpack_limit: UnpackLimit | None) -> Iterator[Stream]:
    """A stream that is charged to `unpack_limit`. Any damage that it met is raised on leaving."""
    guard = _Guard(source, unpack_limit)
    with source, io.BufferedReader(guard, _BUFFER) as stream:
        yield stream
    if guard.failure:
        raise damaged(guard.failure)


@contextmanager
def decompressed(stream: Stream, unpack_limit: UnpackLimit) -> Iterator[Stream]:
    """The stream itself, unless it begins as gzip, bzip2, xz or Zstandard data does."""
    if decompressor := _decompressor(stream.peek()):
        with guarded(decompressor(stream), unpack_limit) as inner:
            yield inner
    else:
        yield stream


def failed_checksum(stream: Stream) -> bool:
    """Whether gzip found the bytes that it last gave to be wrong."""
    return isinstance(stream.raw, _Guard) and "CRC" in str(stream.raw.failure)


def damaged(error: Exception) -> Unreadable:
    if isinstance(error, EOFError):
        return Unreadable("it is cut short")
    return Unreadable(f"it is damaged or cut short ({error})")


def read_within_limit(stream: Any) -> bytes:
    """All of a page or asset."""
    parts, size = [], 0
    while part := stream.read(_BUFFER):
        parts.append(part)
        size += len(part)
        check_size(size)
    return b"".join(parts)


def inflate(data: bytes) -> bytes:
    """A page or asset, decompressed if it is compressed."""
    if not is_compressed(data):
        return data
    with decompressed(
        io.BufferedReader(io.BytesIO(data)), UnpackLimit(limits.PAGE_BYTES)
    ) as stream:
        return read_within_limit(stream)


def is_compressed(head: bytes) -> bool:
    return _decompressor(head) is not None


def plain_name(name: str) -> str:
    """A file's name without the ending of its compression."""
    return _COMPRESSED_NAME.sub("", name)


def _decompressor(head: bytes) -> Callable[[Any], Any] | None:
    return next((opener for magic, opener in _DECOMPRESSORS.items() if magic.match(head)), None)
