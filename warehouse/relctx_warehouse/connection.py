"""Opening the warehouse file, for as short a time as the work allows.

Only DuckDB opens the file, and only if this process does not have it open already, since closing
any handle to a file ends a process's POSIX locks on it.
"""

import errno
import logging
import os
import stat
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from relctx_files.databases import is_open_here
from relctx_files.errors import InputError
from relctx_files.paths import PathLike, printable
from relctx_warehouse import engines, erasure, migrations, moves, runs, side_files

log = logging.getLogger("relctx")

PATIENCE_SECONDS = 5.0
"""How long to wait for another process to close the file."""

_LOCK_MESSAGES = ("Could not set lock on file", "File is already open in")
_HELD_HERE = "Unique file handle conflict"
_NOT_A_DATABASE = "not a valid DuckDB database"
"""DuckDB's own words. The operating system's part of the message is in the user's language."""
_TURNS: dict[Path, threading.RLock] = {}
"""A lock for each file, so that a thread waits while another one has it open."""
_FIRST_STEPS = "Run `relctx extract FOLDER` and `relctx import FILE` first, or try `relctx demo`."


class WarehouseError(InputError):
    """The warehouse cannot be opened, read or written."""


class NoWarehouse(WarehouseError):
    """The warehouse does not exist yet, or has no tables."""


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
            raise NoWarehouse(f"{path}: the warehouse is empty.\n{_FIRST_STEPS}")
        if version == migrations.FORMAT_VERSION:
            yield connection
        else:
            with _upgraded_copy(connection, path) as copy:
                yield copy


@contextmanager
def writing(path: Path, *, create: bool = True) -> Iterator[DuckDBPyConnection]:
    """Open the warehouse for writing.

    With `create`, a missing one is created. An older one is upgraded. If it has moved, the paths of
    the pages that came with it are updated. Waiting runs are stored. What the block removes is
    erased at its end.
    """
    if not _holds_data(path):
        if not create:
            raise _no_warehouse(path)
        side_files.delete_orphans(path)
        _create(path)
    with _connect(path, read_only=False) as connection:
        _upgrade(connection, path)
        side_files.delete_temporary_files(path)
        with transaction(connection):
            moves.follow_warehouse(connection, path.resolve())
        for file, run in runs.waiting_runs(path):
            with transaction(connection):
                runs.save_run(connection, run)
            file.unlink()
        earlier_removals = erasure.unerased_removals(connection)
        try:
            yield connection
        except InputError:  # Such as the repeat of a removal that was killed after its commit.
            _erase(connection, path, earlier_removals)
            raise
        _erase(connection, path, earlier_removals)


def _erase(connection: DuckDBPyConnection, path: Path, earlier_removals: int) -> None:
    """Erase what was removed. A failure stops only a command that removed something itself."""
    if not (removals := erasure.unerased_removals(connection)):
        return
    try:
        erasure.erase(connection, path)
    except (duckdb.Error, OSError) as error:
        message = (
            f"{path}: the change is stored, but removed values are still in the file, because a "
            f"fresh copy of it could not be made: {error}\nFree as much space as the file takes, "
            "or drop your own table if one is at fault. The next command that writes erases them."
        )
        if removals > earlier_removals:
            raise WarehouseError(message) from None
        log.warning(message)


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
def _upgraded_copy(original: DuckDBPyConnection, path: Path) -> Iterator[DuckDBPyConnection]:
    """Open a temporary, upgraded copy of an older warehouse, read-only."""
    with tempfile.TemporaryDirectory(prefix="relctx-") as folder:
        copy = Path(folder, path.resolve().name)
        try:
            erasure.copy_database(original, copy)
            original.execute("CHECKPOINT _relctx_copy; DETACH _relctx_copy")
        except duckdb.Error as error:
            raise WarehouseError(
                f"{path}: an older warehouse is read from a temporary copy, which failed: {error}."
                "\nSet TMPDIR to a folder with enough free space, or upgrade the file with a "
                "command that writes, such as `relctx import`."
            ) from None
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
    draft = side_files.new_draft(path)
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
    """Whether the file exists and is not empty."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise WarehouseError(f"{path}: {error.strerror}.\nGive --db a warehouse file.") from None
    if not stat.S_ISREG(status.st_mode):
        raise _not_a_warehouse(path)
    return status.st_size > 0


def _is_held_on_windows(path: Path, mode: str) -> bool:
    """Whether the file is denied although its permissions allow `mode`.

    This is how Windows refuses a file that another program has open. Its locks belong to their
    handles, so opening the file ends none.
    """
    if os.name != "nt":
        return False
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
        turn = _TURNS.setdefault(path.resolve(), threading.RLock())
        with turn, engines.borrowed() as connection:
            _attach_when_free(connection, path, read_only)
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


def _attach_when_free(connection: DuckDBPyConnection, path: Path, read_only: bool) -> None:
    """Open the file, waiting up to `PATIENCE_SECONDS` for another process to close it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    has_failed = False
    while not is_open_here(path):  # If this process has it open, waiting cannot help.
        try:
            return engines.attach(connection, path, read_only=read_only)
        except duckdb.Error as error:
            if _HELD_HERE in str(error):
                break
            is_locked = any(words in str(error) for words in _LOCK_MESSAGES)
            if is_locked or _is_held_on_windows(path, "rb" if read_only else "r+b"):
                if time.monotonic() >= deadline:
                    break
                time.sleep(0.2)
            elif not has_failed:  # The other program may have closed the file a moment ago.
                has_failed = True
            elif _NOT_A_DATABASE in str(error):
                raise _not_a_warehouse(path) from None
            else:
                raise
    raise WarehouseError(
        f"{path}: another program, such as a notebook or another relctx, has the warehouse open.\n"
        "Close its connection, or let it finish, and try again."
    )


def _stored_format(connection: DuckDBPyConnection, path: Path) -> int:
    """The warehouse's format version, or 0 if it has no tables. A newer format is refused."""
    try:
        [(version,)] = connection.execute("SELECT max(version) FROM _format").fetchall()
    except duckdb.CatalogException:
        if not connection.execute("FROM duckdb_tables()").fetchall():
            return 0
        raise _not_a_warehouse(path) from None
    if version > migrations.FORMAT_VERSION:
        raise WarehouseError(
            f"{path}: the warehouse has format {version}, which is newer than this relctx's format "
            f"{migrations.FORMAT_VERSION}.\nUpgrade relctx to open it. The file is unchanged."
        )
    return int(version)


def _no_warehouse(path: Path) -> WarehouseError:
    return NoWarehouse(
        f"{path}: there is no warehouse here.\n{_FIRST_STEPS} For another file, give --db."
    )


def _not_a_warehouse(path: Path) -> WarehouseError:
    return WarehouseError(f"{path}: this is not a relctx warehouse.\nGive --db another file.")
