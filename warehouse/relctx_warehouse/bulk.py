"""Writing and reading many rows at once, far faster than DuckDB does row by row."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection

_VECTORS_AT_ONCE = 64
"""A vector of DuckDB has 2,048 rows."""


def insert(
    connection: DuckDBPyConnection, table: str, rows: pd.DataFrame | Sequence[Mapping[str, object]]
) -> None:
    """Insert by column name. None and NaN become NULL."""
    if len(rows):
        _with_incoming(connection, f"INSERT INTO {table} BY NAME FROM incoming", pd.DataFrame(rows))


def insert_with_list(
    connection: DuckDBPyConnection,
    table: str,
    rows: pd.DataFrame,
    name: str,
    items: pd.DataFrame,
    kind: str = "VARCHAR",
) -> None:
    """Insert `rows` as `insert` does. Each row's column `name` is the list of its `items`.

    `kind` is the items' SQL type. DuckDB builds the lists, which as Python objects would take most
    of the time and memory.
    """
    names = [f"_item_{position}" for position in range(len(items.columns))]
    listed = ", ".join(f"{each}::{kind}" for each in names)
    selected = ", ".join([*rows.columns, f"[{listed}]::{kind}[] AS {name}"])
    incoming = pd.concat([rows, items.set_axis(names, axis="columns")], axis="columns")
    sql = f"INSERT INTO {table} BY NAME SELECT {selected} FROM incoming"
    _with_incoming(connection, sql, incoming)


def delete(
    connection: DuckDBPyConnection, tables: Iterable[str], column: str, values: Iterable[object]
) -> None:
    """Delete from each table the rows whose `column` holds one of `values`."""
    if listed := list(values):
        statements = (f"DELETE FROM {table} WHERE {column} IN (FROM incoming);" for table in tables)
        _with_incoming(connection, "".join(statements), pd.DataFrame({column: listed}))


def batches(
    connection: DuckDBPyConnection, sql: str, parameters: Sequence[object]
) -> Iterator[pd.DataFrame]:
    """Yield a query's rows in batches. The connection can run nothing else until the last one."""
    connection.execute(sql, parameters)
    while len(batch := connection.fetch_df_chunk(_VECTORS_AT_ONCE)):
        yield batch


@contextmanager
def small_cache(connection: DuckDBPyConnection, rows: int, columns: int) -> Iterator[None]:
    """Limit DuckDB's memory while the block scans a table of numbers that has this shape.

    DuckDB would otherwise keep all that it reads, beside the caller's own copy.
    """
    megabytes = 64 + columns // 2  # Each thread holds a few vectors of whole rows.
    if 8 * rows * columns < megabytes * 10**6:
        yield
        return
    with suppress(duckdb.OutOfMemoryException):  # Another connection needs more than this.
        connection.execute(f"SET memory_limit = '{megabytes}MB'")
    try:
        yield
    finally:
        with suppress(duckdb.Error):  # An error in the block may have ended the transaction.
            connection.execute("RESET memory_limit")


def _with_incoming(connection: DuckDBPyConnection, sql: str, rows: pd.DataFrame) -> None:
    """Run SQL in which the table `incoming` stands for `rows`."""
    connection.register("incoming", rows)
    connection.execute(sql)
    connection.unregister("incoming")
