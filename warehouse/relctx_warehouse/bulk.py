"""Inserting and deleting many rows in one statement, far faster than DuckDB does row by row."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd
from duckdb import DuckDBPyConnection


def insert(
    connection: DuckDBPyConnection, table: str, rows: pd.DataFrame | Sequence[Mapping[str, object]]
) -> None:
    """Insert by column name. None and NaN become NULL."""
    if len(rows):
        _with_incoming(connection, f"INSERT INTO {table} BY NAME FROM incoming", pd.DataFrame(rows))


def delete(
    connection: DuckDBPyConnection, tables: Iterable[str], column: str, values: Iterable[object]
) -> None:
    """Delete from each table the rows whose `column` holds one of `values`."""
    if listed := list(values):
        statements = (f"DELETE FROM {table} WHERE {column} IN (FROM incoming);" for table in tables)
        _with_incoming(connection, "".join(statements), pd.DataFrame({column: listed}))


def _with_incoming(connection: DuckDBPyConnection, sql: str, rows: pd.DataFrame) -> None:
    """Run SQL in which the table `incoming` stands for `rows`."""
    connection.register("incoming", rows)
    connection.execute(sql)
    connection.unregister("incoming")
