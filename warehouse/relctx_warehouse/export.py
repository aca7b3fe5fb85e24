"""The public views as Parquet files."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from relctx_extractors.errors import InputError


def export_views(connection: DuckDBPyConnection, folder: Path) -> Iterator[tuple[str, int, str]]:
    """Each view's name, rows and file. A file is replaced whole, or not at all."""
    sql = "SELECT view_name FROM duckdb_views() WHERE NOT internal ORDER BY 1"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for (view,) in connection.execute(sql).fetchall():
            file = folder / f"{view}.parquet"
            draft = file.with_name(f".{file.name}").absolute()
            copy = f'COPY (FROM "{view}") TO ? (FORMAT parquet, COMPRESSION zstd)'
            try:
                [(rows,)] = connection.execute(copy, [str(draft)]).fetchall()
                draft.replace(file)
            finally:
                draft.unlink(missing_ok=True)
            yield view, rows, str(file)
    except (OSError, duckdb.IOException) as error:
        raise InputError(f"{folder}: {error}.\nGive a folder that can be written.") from None
