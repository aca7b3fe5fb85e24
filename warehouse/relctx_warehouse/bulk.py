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


def insert_with_list(
    connection: DuckDBPyConnection, table: str, rows: pd.DataFrame, name: str, items: pd.DataFrame
) -> None:
    """Insert `rows` as `insert` does. Each row's column `name` is the list of its `items`, as text.

    DuckDB builds the lists, which as Python objects would take most of the time and memory.
    """
    names = [f"_item_{position}" for position in range(len(items.columns))]
    listed = ", ".join(f"{each}::VARCHAR" for each in names)
    selected = ", ".join([*rows.columns, f"[{listed}]::VARCHAR[] AS {name}"])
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


def _with_incoming(connection: DuckDBPyConnection, sql: str, rows: pd.DataFrame) -> None:
    """Run SQL in which the table `incoming` stands for `rows`."""
    connection.register("incoming", rows)
    connection.execute(sql)
    connection.unregister("incoming")
