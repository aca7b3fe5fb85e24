"""Load a table's file: decompress it, and decode it if it is text."""

import io
import os
import re
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO

from relctx_files.archives import zip_files
from relctx_files.compression import decompressed, read_within_limit
from relctx_files.databases import open_file
from relctx_files.decoding import Decoded, binary_kind, decode_table
from relctx_files.errors import InputError, Unreadable
from relctx_files.limits import UnpackLimit, UnpackLimitExceeded
from relctx_files.paths import PathLike, is_hidden, printable
from relctx_files.tables.sizes import check_bytes

FORMS = "CSV, TSV, Excel, Parquet or JSON Lines"
PARQUET_START = b"PAR1"
SPSS_STARTS = (b"$FL2", b"$FL3")
STATA_STARTS = (
    b"<stata_dta>",
    # Up to Stata 12, a file starts with its format's number, its byte order and a 1.
    *(bytes([number, order, 1]) for number in range(104, 116) for order in (1, 2)),
)
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_OTHER_SCRIPT = re.compile(rb"[^\x00-\x7f\x85\x91-\x97\xa0]{4}")
"""Four bytes in a row that Windows-1252 reads as neither ASCII, quotes, dashes nor an ellipsis.
Western words have no such run, and nearly every word of another script has."""


@dataclass(frozen=True)
class TableFile:
    """A table's file name, its decompressed bytes, and the sheet that the user named, if any."""

    name: str
    data: bytes
    sheet: str | None = None

    @cached_property
    def is_text(self) -> bool:
        return not binary_kind(self.data) and not self.data.startswith(
            (PARQUET_START, *SPSS_STARTS, *STATA_STARTS)
        )

    @property
    def text(self) -> str:
        if kind := binary_kind(self.data):
            raise InputError(f"{self.name}: this is {kind}, not a table.\nSave it as {FORMS}.")
        return self._decoded.text

    @property
    def encoding_notes(self) -> list[str]:
        encoding = self._decoded.encoding
        if self.data.isascii() or encoding.startswith("utf"):
            return []
        return [f"The file is not UTF-8 and was read as {encoding}. Check its accented letters."]

    @cached_property
    def _decoded(self) -> Decoded:
        decoded = decode_table(self.data)
        if not decoded.encoding.startswith("utf") and (found := _OTHER_SCRIPT.search(self.data)):
            line = len(self.data[: found.end()].splitlines())
            raise InputError(
                f"{self.name}, line {line}: this text is neither UTF-8 nor Windows-1252.\n"
                'Save the file as UTF-8, which Excel calls "CSV UTF-8".'
            )
        return decoded


def split_sheet(path: PathLike) -> tuple[str, str | None]:
    """Split `study.xlsx#people` into a file and a sheet, unless a file has that whole name."""
    file, mark, sheet = os.fspath(path).rpartition("#")
    if mark and not os.path.exists(path) and os.path.isfile(file):
        return file, sheet
    return os.fspath(path), None


def load(path: PathLike) -> TableFile:
    """Read a table's file into memory, decompressing or unzipping it if needed."""
    name = printable(path)
    file_path, sheet = split_sheet(path)
    try:
        with open_file(file_path) as file:
            size = os.fstat(file.fileno()).st_size
            check_bytes(name, size)
            limit = UnpackLimit(size)
            with decompressed(file, limit) as stream:
                data = read_whole(stream, name)
        if data.startswith(b"PK\x03\x04"):
            data = _unzipped(data, limit, name)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}.\nGive a {FORMS} file.") from None
    except UnpackLimitExceeded as error:
        raise InputError(f"{name}: {error}.") from None
    except Unreadable as error:
        raise InputError(f"{name}: {error}.\nCopy or save the file again.") from None
    return TableFile(name, data, sheet)


def _unzipped(data: bytes, limit: UnpackLimit, name: str) -> bytes:
    """Return the only file in a zip. A workbook is also a zip, and is returned unchanged."""
    files = list(zip_files(io.BytesIO(data), limit))
    if WORKBOOK_PARTS.intersection(file.path for file in files):
        limit.spend(sum(file.size for file in files))
        return data
    files = [file for file in files if not is_hidden(file.path)]
    if len(files) != 1:
        raise InputError(
            f"{name}: the zip holds {len(files)} files.\nUnpack it, and give the table."
        )
    with files[0].open() as stream:
        return read_whole(stream, name)


def read_whole(stream: IO[bytes], name: str) -> bytes:
    """Read a table's stream to its end, unless it is past the limit."""
    return read_within_limit(stream, partial(check_bytes, name))
