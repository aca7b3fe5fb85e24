"""Opening the warehouse file, for as short a time as the work allows."""

import errno
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from relctx_files.errors import InputError
from relctx_files.paths import PathLike, printable
from relctx_warehouse import migrations, moves, side_files

PATIENCE_SECONDS = 5.0
"""How long to wait for another process to close the file."""

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": "v1.0.0",  # Lets older DuckDB clients read the file.
    "autoinstall_known_extensions": False,  # Never use the network.
}
if hasattr(os, "sched_getaffinity"):  # DuckDB would start a thread for each of the machine's cores.
    _CONFIG["threads"] = min(8, len(os.sched_getaffinity(0)))
_LOCK_MESSAGES = ("Could not set lock on file", "File is already open in")
"""DuckDB's own words. The operating system's part of the message is in the user's language."""
_FIRST_STEPS = "Run `relctx extract FOLDER` and `relctx import FILE` first, or try `relctx demo`."


class WarehouseError(InputError):
    """The warehouse cannot be opened, read or written."""


def locate(db: PathLike | None) -> Path:
    """The warehouse's path: `db`, else the variable RELCTX_DB, else relctx.duckdb."""
    path = Path(db or os.environ.get("RELCTX_DB") or "relctx.duckdb")
    for whole in (str(path.absolute()), os.path.realpath(path)):
        if printable(whole) != whole:
            raise WarehouseError(
                f"{printable(whole)}: this path is not UTF-8, so DuckDB cannot open it.\n"
                "Rename the file or its folder, or give --db a file elsewhere."
            )
    return path


@contextmanager
def reading(path: Path) -> Iterator[DuckDBPyConnection]:
    """Open the warehouse read-only. An older format is upgraded in a temporary copy."""
    if not _holds_data(path):
        raise _no_warehouse(path)
    with _connect(path, read_only=True) as connection:
        version = _stored_format(connection, path)
        if version == 0:
            raise WarehouseError(f"{path}: the warehouse is empty.\n{_FIRST_STEPS}")
        if version == migrations.FORMAT_VERSION:
            yield connection
        else:
            with _upgraded_copy(path) as copy:
                yield copy


@contextmanager
def writing(path: Path, *, create: bool = True) -> Iterator[DuckDBPyConnection]:
    """Open the warehouse for writing.

    With `create`, a missing one is created. An older one is upgraded. If it has moved, the paths of
    the pages that came with it are updated.
    """
    if not _holds_data(path):
        if not create:
            raise _no_warehouse(path)
        side_files.delete_orphans(path)
        _create(path)
    with _connect(path, read_only=False) as connection:
        _upgrade(connection, path)
        with transaction(connection):
            moves.follow_warehouse(connection, path.resolve())
        yield connection


@contextmanager
def transaction(connection: DuckDBPyConnection) -> Iterator[None]:
    """Commit the block's changes together, or roll them all back if it raises."""
    connection.begin()
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):  # A failed write may have ended the transaction already.
            connection.rollback()
        raise
    connection.commit()


def _upgrade(connection: DuckDBPyConnection, path: Path) -> None:
    """Bring an empty or older warehouse to the current format, in one transaction."""
    version = _stored_format(connection, path)
    if version == migrations.FORMAT_VERSION:
        return
    try:
        with transaction(connection):
            migrations.migrate(connection, version)
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.IntegrityError) as error:
        raise WarehouseError(
            f"{path}: the warehouse cannot be upgraded from format {version}, and is unchanged. "
            f"{error}\nIf this names a table or view of your own, rename it and try again."
        ) from None


@contextmanager
def _upgraded_copy(path: Path) -> Iterator[DuckDBPyConnection]:
    """Open a temporary, upgraded copy of an older warehouse, read-only.

    The caller holds the original open, so that no writer changes it while it is copied. Work that a
    killed writer committed may still be in the write-ahead log, so the log is copied too. The
    warehouse comes last, because closing any handle to a file ends a process's POSIX locks on it.
    """
    original = path.resolve()
    with tempfile.TemporaryDirectory(prefix="relctx-") as folder:
        try:
            for file in [*side_files.logs(original), original]:
                shutil.copyfile(file, Path(folder, file.name))
        except OSError as error:
            raise WarehouseError(
                f"{path}: an older warehouse is read from a temporary copy, which failed: {error}."
                "\nSet TMPDIR to a folder with enough free space."
            ) from None
        copy = Path(folder, original.name)
        with _connect(copy, read_only=False) as connection:
            _upgrade(connection, path)
        with _connect(copy, read_only=True) as connection:
            yield connection


def _create(path: Path) -> None:
    """Create an empty database file.

    The file is written under another name first, so that a kill or a full disk cannot leave a
    half-written header at `path`.
    """
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        with _connect(draft, read_only=False, shown=path):
            pass
        if path.is_file() and not _holds_data(path):
            path.unlink(missing_ok=True)  # An empty file, such as `mktemp` leaves.
        try:
            os.link(draft, path)  # Unlike renaming, this cannot replace another process's new file.
        except OSError:  # Another process was first, or the file system has no hard links.
            if not path.exists():
                draft.rename(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _holds_data(path: Path) -> bool:
    """Whether the file exists and is not empty. A file that is not a DuckDB database is refused.

    DuckDB itself would not refuse a CSV file, but open it as a database in memory.
    """
    try:
        with path.open("rb") as file:
            header = file.read(12)
    except FileNotFoundError:
        return False
    except OSError as error:
        if _is_held_on_windows(path, "rb"):
            return True
        raise WarehouseError(f"{path}: {error.strerror}.\nGive --db a warehouse file.") from None
    if header and header[8:] != b"DUCK":
        raise _not_a_warehouse(path)
    return bool(header)


def _is_held_on_windows(path: Path, mode: str) -> bool:
    """Whether the file is denied although its permissions allow `mode`.

    This is how Windows refuses a file that another program has open.
    """
    try:
        path.open(mode).close()
    except OSError as error:
        access = os.R_OK if mode == "rb" else os.R_OK | os.W_OK
        return error.errno == errno.EACCES and path.is_file() and os.access(path, access)
    return False


@contextmanager
def _connect(
    path: Path, *, read_only: bool, shown: Path | None = None
) -> Iterator[DuckDBPyConnection]:
    """Open a connection, and report DuckDB's file errors under the name `shown` or `path`."""
    try:
        with _connect_when_free(path, read_only) as connection:
            yield connection
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # How DuckDB reports Ctrl-C.
            raise KeyboardInterrupt from None
        raise
    except duckdb.OutOfMemoryException as error:
        raise MemoryError(str(error)) from None
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise WarehouseError(
            f"{shown or path}: {error}\n"
            "Check that its folder exists, can be written and has free space."
        ) from None


def _connect_when_free(path: Path, read_only: bool) -> DuckDBPyConnection:
    """Connect, waiting up to `PATIENCE_SECONDS` for another process to close the file."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    was_unexplained = False
    while True:
        try:
            return duckdb.connect(path.absolute(), read_only=read_only, config=_CONFIG)
        except duckdb.ConnectionException:  # This process has it open, so waiting cannot help.
            break
        except duckdb.IOException as error:
            is_locked = any(words in str(error) for words in _LOCK_MESSAGES)
            if is_locked or _is_held_on_windows(path, "rb" if read_only else "r+b"):
                if time.monotonic() >= deadline:
                    break
                time.sleep(0.2)
                _holds_data(path)  # The header may have been unreadable until now.
            elif was_unexplained:
                raise
            else:  # The other program may have closed the file a moment ago, so try once more.
                was_unexplained = True
    raise WarehouseError(
        f"{path}: another program, such as a notebook or another relctx, has the warehouse open.\n"
        "Close its connection, or let it finish, and try again."
    )


def _stored_format(connection: DuckDBPyConnection, path: Path) -> int:
    """The warehouse's format version, or 0 if it has no tables. A newer format is refused."""
    try:
        [(version,)] = connection.execute("SELECT max(version) FROM _format").fetchall()
    except duckdb.CatalogException:
        if not connection.execute("SELECT 1 FROM duckdb_tables() LIMIT 1").fetchall():
            return 0
        raise _not_a_warehouse(path) from None
    if version > migrations.FORMAT_VERSION:
        raise WarehouseError(
            f"{path}: the warehouse has format {version}, which is newer than this relctx's format "
            f"{migrations.FORMAT_VERSION}.\nUpgrade relctx to open it. The file is unchanged."
        )
    return int(version)


def _no_warehouse(path: Path) -> WarehouseError:
    return WarehouseError(
        f"{path}: there is no warehouse here.\n{_FIRST_STEPS} For another file, give --db."
    )


def _not_a_warehouse(path: Path) -> WarehouseError:
    return WarehouseError(f"{path}: this is not a relctx warehouse.\nGive --db another file.")
