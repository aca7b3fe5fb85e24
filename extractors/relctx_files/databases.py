"""What all code must respect about DuckDB: it stays offline, and its locks must hold.

Closing any handle to a file ends all the POSIX locks that a process has on that file. So a database
that this process has open, as a notebook may, must not be opened a second time, even to look at it.
"""

import errno
import glob
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from relctx_files.errors import Unreadable
from relctx_files.limits import UnpackLimit
from relctx_files.paths import PathLike

OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
"""The settings with which every connection starts."""

_SECTOR_BYTES = 4096
"""The size of a database is a multiple of this, which spares nearly all other files the search."""


@contextmanager
def parquet_reader(path: str, limit: UnpackLimit) -> Iterator[Any]:
    """Give a connection in which the view `parquet` is a file. Damage raises `Unreadable`."""
    import duckdb  # Workers load this module, and have no need of it.

    pattern = glob.escape(path)
    try:
        with duckdb.connect(config=OFFLINE | {"threads": 1}) as db:
            sizes = "SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata(?)"
            limit.spend(db.execute(sizes, [pattern]).fetchall()[0][0])
            db.read_parquet(pattern, hive_partitioning=False).create_view("parquet")
            yield db
    except duckdb.Error as error:
        raise Unreadable(f"it is damaged or cut short ({str(error).splitlines()[0]})") from None


def is_open_here(path: PathLike) -> bool:
    """Whether the file is a DuckDB database that this process has open, under any name.

    It is False on Windows, which has no /dev/fd, and whose locks belong to their handles.
    """
    try:
        status = os.stat(path)
        handles = [] if status.st_size % _SECTOR_BYTES else os.listdir("/dev/fd")
    except OSError:
        return False
    for handle in map(int, handles):
        with suppress(OSError):  # The handle that listed the folder is closed by now.
            if os.path.samestat(os.fstat(handle), status) and os.pread(handle, 4, 8) == b"DUCK":
                return True
    return False


def open_file(path: PathLike) -> io.BufferedReader:
    """Open a user's file for reading. Raise `OSError` for a database that this process has open."""
    if is_open_here(path):
        raise OSError(errno.EBUSY, "it is a DuckDB database that is in use", os.fspath(path))
    return open(path, "rb")
