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

_DECOMPRESSION_ERRORS = (zlib.error, lzma.LZMAError, zstd.ZstdError)
DAMAGE = (EOFError, OSError, zipfile.BadZipFile, tarfile.TarError, *_DECOMPRESSION_ERRORS)
"""The errors that decompressors and archive readers raise on bad data."""

_DECOMPRESSORS: dict[re.Pattern[bytes], Callable[[Any], Any]] = {
    re.compile(rb"\x1f\x8b\x08"): gzip.open,
    re.compile(rb"BZh\d(?:1AY&SY|\x17rE8P)"): bz2.open,
    re.compile(rb"\xfd7zXZ\x00"): lzma.open,
    re.compile(rb"\x28\xb5\x2f\xfd"): zstd.open,
}
_COMPRESSED_NAME = re.compile(r"\.(?:gz|bz2|xz|zst)$", re.IGNORECASE)
_BUFFER = 2**16


class _Guard(io.RawIOBase):
    """A stream that ends where damage begins, so that the data before it can still be read."""

    def __init__(self, source: Any, limit: UnpackLimit | None) -> None:
        self._source = source
        self._limit = limit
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
        if self._limit:
            self._limit.spend(filled)
        return filled


@contextmanager
def guarded(source: Any, limit: UnpackLimit | None) -> Iterator[Stream]:
    """Wrap a stream, counting its bytes against `limit`.

    If the stream is damaged, `Unreadable` is raised when the `with` block ends.
    """
    guard = _Guard(source, limit)
    with source, io.BufferedReader(guard, _BUFFER) as stream:
        yield stream
    if guard.failure:
        raise damaged(guard.failure)


@contextmanager
def decompressed(stream: Stream, limit: UnpackLimit) -> Iterator[Stream]:
    """Decompress a gzip, bzip2, xz or Zstandard stream. Pass any other stream through."""
    if decompressor := _decompressor(stream.peek()):
        with guarded(decompressor(stream), limit) as inner:
            yield inner
    else:
        yield stream


def failed_checksum(stream: Stream) -> bool:
    """Return whether the gzip data that was read last failed its checksum."""
    return isinstance(stream.raw, _Guard) and "CRC" in str(stream.raw.failure)


def damaged(error: Exception) -> Unreadable:
    """Turn a decompressor's error into a reason that a user can read."""
    if isinstance(error, EOFError):
        return Unreadable("it is cut short")
    return Unreadable(f"it is damaged or cut short ({error})")


def read_within_limit(stream: Any, check: Callable[[int], None] = check_size) -> bytes:
    """Read a stream to its end. `check` refuses a size, by default one past a page's limit."""
    data = io.BytesIO()
    while block := stream.read(_BUFFER):
        data.write(block)
        check(data.tell())
    return data.getvalue()


def inflate(data: bytes) -> bytes:
    """Return the bytes of a page or asset, decompressed if they are compressed."""
    if _decompressor(data) is None:
        return data
    compressed = io.BufferedReader(io.BytesIO(data))
    with decompressed(compressed, UnpackLimit(limits.PAGE_BYTES)) as stream:
        return read_within_limit(stream)


def plain_name(name: str) -> str:
    """Return a file name without `.gz`, `.bz2`, `.xz` or `.zst`."""
    return _COMPRESSED_NAME.sub("", name)


def _decompressor(head: bytes) -> Callable[[Any], Any] | None:
    return next((opener for magic, opener in _DECOMPRESSORS.items() if magic.match(head)), None)
