"""The public views as Parquet files."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from relctx_files.errors import InputError
from relctx_files.paths import printable

_MARK = "relctx_view"


def export_views(connection: DuckDBPyConnection, folder: Path) -> Iterator[tuple[str, int, str]]:
    """Write each view to a Parquet file, and yield its name, number of rows and file.

    Each file is written under another name first, so that it is replaced whole or not at all.
    """
    sql = "SELECT view_name FROM duckdb_views() WHERE NOT internal ORDER BY 1"
    files = {view: folder / f"{view}.parquet" for (view,) in connection.execute(sql).fetchall()}
    if printable(folder.absolute()) != str(folder.absolute()):
        raise InputError(f"{printable(folder)}: its path is not UTF-8.\nGive another folder.")
    for file in files.values():
        if os.path.exists(file) and not _is_export(connection, file):
            raise InputError(f"{file}: relctx did not write it.\nMove it, or give another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for view, file in files.items():
            draft = file.with_name(f".{file.name}").absolute()
            options = f"FORMAT parquet, COMPRESSION zstd, KV_METADATA {{{_MARK}: '{view}'}}"
            copy = f'COPY (FROM "{view}") TO ? ({options})'
            try:
                [(rows,)] = connection.execute(copy, [str(draft)]).fetchall()
                draft.replace(file)
            finally:
                draft.unlink(missing_ok=True)
            yield view, rows, str(file)
    except (OSError, duckdb.IOException) as error:
        raise InputError(f"{folder}: {error}.\nGive a folder that can be written.") from None


def _is_export(connection: DuckDBPyConnection, file: Path) -> bool:
    """Whether the file's metadata shows that an earlier export wrote it."""
    sql = "FROM parquet_kv_metadata(?) WHERE key = encode(?)"
    try:
        return bool(connection.execute(sql, [glob.escape(str(file.absolute())), _MARK]).fetchall())
    except duckdb.Error:
        return False
