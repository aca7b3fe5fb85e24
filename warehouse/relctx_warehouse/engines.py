"""The DuckDB engines to which a warehouse is attached while it is open.

Starting an engine takes several times as long as attaching a file to it. So an engine is used
again, by one borrower at a time, and holds no file in between.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from relctx_files.databases import OFFLINE

_CONFIG: dict[str, Any] = OFFLINE | {
    "storage_compatibility_version": "v1.0.0",  # Older clients can read the file.
    "enable_external_file_cache": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}
if hasattr(os, "sched_getaffinity"):  # DuckDB would start a thread for each of the machine's cores.
    _CONFIG["threads"] = min(8, len(os.sched_getaffinity(0)))
_LOCK = """
    SET allowed_configs =
        ['temp_directory', 'memory_limit', 'enable_external_access', 'disabled_filesystems'];
    SET lock_configuration = true
"""
"""A user's SQL runs on these engines too. Only the settings that relctx changes stay open."""
_RESERVED_NAMES = ("main", "temp", "system", "memory")

_IDLE: list[DuckDBPyConnection] = []
if hasattr(os, "register_at_fork"):  # A forked process would get the engines without their threads.
    os.register_at_fork(before=_IDLE.clear)


@contextmanager
def borrowed() -> Iterator[DuckDBPyConnection]:
    """Connect to an engine that nothing else uses. What the block attaches is closed at its end."""
    try:
        engine = _IDLE.pop()
    except IndexError:
        engine = duckdb.connect(config=_CONFIG).execute(_LOCK)
    try:
        with engine.cursor() as connection:
            yield connection
    finally:
        _give_back(engine)


def attach(connection: DuckDBPyConnection, path: Path, *, read_only: bool) -> None:
    """Make a file the connection's database, under the name that any DuckDB client gives it.

    Rows that do not fit in memory are spilled to a folder beside the file.
    """
    path = path.resolve()
    name = path.name.lstrip(".").partition(".")[0]
    if not name or name.lower() in _RESERVED_NAMES:
        name += "_db"
    connection.execute(f"""
        SET temp_directory = {literal(f"{path}.tmp")};
        ATTACH {literal(str(path))} AS {identifier(name)} (TYPE duckdb, READ_ONLY {read_only});
        USE {identifier(name)}.main
    """)


def detach(connection: DuckDBPyConnection) -> None:
    """Close the connection's file before its block ends."""
    connection.execute(f"USE memory; DETACH {attached_name(connection)}")


def attached_name(connection: DuckDBPyConnection) -> str:
    """The quoted name of the connection's database."""
    [(name,)] = connection.execute("SELECT current_database()").fetchall()
    return identifier(name)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _give_back(engine: DuckDBPyConnection) -> None:
    """Close the engine's files, and keep it. If it refuses a step, it is shut down instead.

    It refuses after a failed write, once it has spilled rows, and once it may reach no file.
    """
    with ExitStack() as stack, suppress(duckdb.Error):
        stack.callback(engine.close)
        files = engine.execute("SELECT database_name FROM duckdb_databases() WHERE path NOT NULL")
        for (name,) in files.fetchall():
            engine.execute(f"DETACH {identifier(name)}")
        engine.execute("SET temp_directory = ''")
        engine.execute("RESET memory_limit")  # This returns the freed memory to the system.
        stack.pop_all()
        _IDLE.append(engine)
