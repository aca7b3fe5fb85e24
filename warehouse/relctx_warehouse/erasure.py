"""Erasing what was removed, by replacing the warehouse with a fresh copy of what is left.

DuckDB only marks deleted rows, and reuses their space without clearing it. A removal is counted in
its own transaction, and the count is reset only in the copy. So after a kill at any moment the
warehouse is whole, and the next command that writes finishes the job.
"""

import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from relctx_warehouse import side_files
from relctx_warehouse.engines import attached_name, detach, literal

_CAN_REPLACE_OPEN_FILES = os.name == "posix"


def note_removal(connection: DuckDBPyConnection) -> None:
    """Have all that is deleted erased when the warehouse is closed."""
    connection.execute("UPDATE _state SET unerased_removals = unerased_removals + 1")


def unerased_removals(connection: DuckDBPyConnection) -> int:
    [(number,)] = connection.execute("SELECT unerased_removals FROM _state").fetchall()
    return int(number)


def copy_database(connection: DuckDBPyConnection, target: Path) -> None:
    """Copy all that the database holds to a new file, the user's own tables included.

    The copy stays attached, as `_relctx_copy`, for the caller to finish and detach.
    """
    sql = "SELECT path FROM duckdb_databases() WHERE database_name = current_database()"
    [(source,)] = connection.execute(sql).fetchall()
    connection.execute(f"ATTACH {literal(str(target))} AS _relctx_copy (READ_WRITE)")
    with suppress(OSError):  # Some file systems have no permissions.
        target.chmod(os.stat(source).st_mode | 0o600)
    connection.execute(f"COPY FROM DATABASE {attached_name(connection)} TO _relctx_copy")


def erase(connection: DuckDBPyConnection, warehouse: Path) -> None:
    """Replace the file and delete its side files. The writer's `connection` loses the file."""
    side_files.delete_unfinished_work(warehouse)
    path = warehouse.resolve()
    draft = side_files.new_draft(path)
    try:
        connection.execute("CHECKPOINT")  # The old file's log must not be replayed into the new.
        copy_database(connection, draft)
        connection.execute("UPDATE _relctx_copy._state SET unerased_removals = 0")
        connection.execute("CHECKPOINT _relctx_copy")
        if _CAN_REPLACE_OPEN_FILES:
            # The copy is locked until the old file is closed, which deletes the log of that name.
            _replace_while_locked(connection, draft, path)
        else:
            connection.execute("DETACH _relctx_copy")
            detach(connection)
            draft.replace(path)  # Windows refuses this if another program has opened the file.
    finally:
        with suppress(duckdb.Error):  # It is not attached, or the engine has failed.
            connection.execute("DETACH _relctx_copy")
        for file in [draft, *side_files.logs(draft)]:
            file.unlink(missing_ok=True)


def _replace_while_locked(connection: DuckDBPyConnection, draft: Path, path: Path) -> None:
    """Rename the draft to `path`, and make the old file unusable before its lock ends.

    Another program may have opened the old file and be about to lock it. What it wrote there would
    be lost. The handle that spoils the file is closed after DuckDB's, so it ends no lock.
    """
    with suppress(OSError):
        shutil.copymode(path, draft)
        os.chown(draft, -1, path.stat().st_gid)
        os.chown(draft, path.stat().st_uid, -1)
    with ExitStack() as stack:
        folder = os.open(path.parent, os.O_RDONLY)
        stack.callback(os.close, folder)
        old = stack.enter_context(path.open("r+b", buffering=0))
        stack.callback(detach, connection)
        draft.replace(path)
        with suppress(OSError):
            os.fsync(folder)  # Otherwise a power cut could bring the spoiled file back.
            if os.fstat(old.fileno()).st_nlink == 0:  # Another hard link is the user's own copy.
                old.write(bytes(4096))
