"""Opening the warehouse file, for as short a time as the work allows."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_warehouse import schema

PATIENCE_SECONDS = 5.0
"""How long to wait for another process to let go of the file."""

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": "v1.0.0",  # Lets older DuckDB clients read the file.
    "autoinstall_known_extensions": False,  # Never use the network.
}
if hasattr(os, "sched_getaffinity"):  # DuckDB would start a thread for each of the machine's cores.
    _CONFIG["threads"] = min(8, len(os.sched_getaffinity(0)))
_FIRST_STEPS = "Run `relctx extract FOLDER` and `relctx import FILE` first, or try `relctx demo`."


class WarehouseError(InputError):
    """The warehouse cannot be opened, read or written."""


def locate(db: PathLike | None) -> Path:
    return Path(db or os.environ.get("RELCTX_DB") or "relctx.duckdb")


@contextmanager
def reading(path: Path) -> Iterator[DuckDBPyConnection]:
    if not _holds_data(path):
        raise WarehouseError(
            f"{path}: there is no warehouse here.\n{_FIRST_STEPS} For another file, give --db."
        )
    with _connect(path, read_only=True) as connection:
        if _is_blank(connection):
            raise WarehouseError(f"{path}: the warehouse is empty.\n{_FIRST_STEPS}")
        _check_format(connection, path)
        yield connection


@contextmanager
def writing(path: Path) -> Iterator[DuckDBPyConnection]:
    """Open the warehouse, creating it if there is none."""
    if not _holds_data(path):
        _create(path)
    with _connect(path, read_only=False) as connection:
        if _is_blank(connection):
            with transaction(connection):
                schema.create(connection)
        _check_format(connection, path)
        yield connection


@contextmanager
def transaction(connection: DuckDBPyConnection) -> Iterator[None]:
    connection.begin()
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):  # A failed write may have ended the transaction already.
            connection.rollback()
        raise
    connection.commit()


def _create(path: Path) -> None:
    """Under another name first, so that a kill or a full disk leaves no half-written header."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        with _connect(draft, read_only=False, shown=path):
            pass
        if path.is_file() and not _holds_data(path):
            path.unlink(missing_ok=True)  # An empty file, such as `mktemp` leaves.
        try:
            os.link(draft, path)  # Unlike renaming, this cannot replace another process's new file.
        except OSError:  # That process was first, or the file system has no links.
            if not path.exists():
                draft.rename(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _holds_data(path: Path) -> bool:
    """Checked here because DuckDB would open a CSV file as a database in memory."""
    try:
        with path.open("rb") as file:
            header = file.read(12)
    except FileNotFoundError:
        return False
    except OSError as error:
        raise WarehouseError(f"{path}: {error.strerror}.\nGive --db a warehouse file.") from None
    if header and header[8:] != b"DUCK":
        raise _foreign(path)
    return bool(header)


@contextmanager
def _connect(
    path: Path, *, read_only: bool, shown: Path | None = None
) -> Iterator[DuckDBPyConnection]:
    try:
        with _wait_for(path, read_only) as connection:
            yield connection
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # How DuckDB reports Ctrl-C.
            raise KeyboardInterrupt from None
        raise
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise WarehouseError(
            f"{shown or path}: {error}\n"
            "Check that its folder exists, can be written and has free space."
        ) from None


def _wait_for(path: Path, read_only: bool) -> DuckDBPyConnection:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return duckdb.connect(path.absolute(), read_only=read_only, config=_CONFIG)
        except duckdb.ConnectionException:  # This very process has it open.
            break
        except duckdb.IOException as error:
            if not any(sign in str(error) for sign in ("set lock", "another process")):
                raise
        if time.monotonic() >= deadline:
            break
        time.sleep(0.2)
    raise WarehouseError(
        f"{path}: another program, such as a notebook or another relctx, has the warehouse open.\n"
        "Close its connection, or let it finish, and try again."
    )


def _is_blank(connection: DuckDBPyConnection) -> bool:
    return not connection.execute("SELECT 1 FROM duckdb_tables() LIMIT 1").fetchall()


def _check_format(connection: DuckDBPyConnection, path: Path) -> None:
    try:
        [(version,)] = connection.execute("SELECT max(version) FROM _format").fetchall()
    except duckdb.CatalogException:
        raise _foreign(path) from None
    if version > schema.FORMAT_VERSION:
        raise WarehouseError(
            f"{path}: the warehouse has format {version}, which is newer than this relctx's "
            f"format {schema.FORMAT_VERSION}.\nUpgrade relctx to open it. The file is unchanged."
        )


def _foreign(path: Path) -> WarehouseError:
    return WarehouseError(f"{path}: this is not a relctx warehouse.\nGive --db another file.")
