"""The public views as Parquet files."""

import glob
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from relctx_warehouse.engines import identifier, literal

_MARK = "relctx_view"


def view_names(connection: DuckDBPyConnection) -> list[str]:
    """The public views. A private one's name starts with an underscore."""
    sql = "SELECT view_name FROM duckdb_views WHERE NOT starts_with(view_name, '_') ORDER BY 1"
    return [view for (view,) in connection.execute(sql).fetchall()]


def write_view(connection: DuckDBPyConnection, view: str, file: Path) -> int:
    """Write a view to a Parquet file whose metadata names it. Return the number of rows."""
    options = f"FORMAT parquet, COMPRESSION zstd, KV_METADATA {{{_MARK}: {literal(view)}}}"
    sql = f"COPY (FROM {identifier(view)}) TO ? ({options})"
    try:
        [(rows,)] = connection.execute(sql, [str(file.absolute())]).fetchall()
    except duckdb.IOException as error:
        raise OSError(str(error)) from None
    return int(rows)


def is_export(connection: DuckDBPyConnection, file: Path) -> bool:
    """Whether the file's metadata shows that `write_view` wrote it, under this name.

    A program that edits the file either drops the mark, or names itself as the writer.
    """
    sql = """
        FROM parquet_kv_metadata($file), parquet_file_metadata($file)
        WHERE key = encode($key) AND value = encode($view) AND created_by LIKE 'DuckDB%'
    """
    values = {"file": glob.escape(str(file.absolute())), "key": _MARK, "view": file.stem}
    try:
        return bool(connection.execute(sql, values).fetchall())
    except duckdb.Error:
        return False
