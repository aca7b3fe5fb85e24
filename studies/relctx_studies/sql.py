"""Running a user's SQL expression on a table, in a database that can reach no file."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from relctx_files.databases import OFFLINE
from relctx_files.errors import did_you_mean

_LOCKED: dict[str, Any] = OFFLINE | {
    "enable_external_access": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "memory_limit": "1GB",
    "threads": 1,  # Ties in a window function then fall the same way each time.
    "lock_configuration": True,
}
_POSITION = "_position"
_NO_COLUMN = re.compile(r'Referenced column "(.*?)" (?:was )?not found')


def row_values(
    sql: str, table: pd.DataFrame, kind: str, null_columns: Collection[str] = ()
) -> pd.Series:
    """The expression's value for each row, as the SQL type `kind`. Raise `duckdb.Error` if none.

    A subquery can name the table as `judgements`.
    """
    numbered = table.assign(**{_POSITION: np.arange(len(table))})
    with _engine().cursor() as connection:
        connection.execute("SELECT setseed(0)").fetchall()
        null = duckdb.ConstantExpression(None).cast(duckdb.sqltype("VARCHAR"))
        columns = [duckdb.StarExpression(), *(null.alias(name) for name in null_columns)]
        connection.register("judgements", connection.from_df(numbered).project(*columns))
        value = duckdb.SQLExpression(sql).cast(duckdb.sqltype(kind)).alias("value")
        rows = connection.table("judgements").project(_POSITION, value).df()
    if rows.shape != (len(table), 2) or not rows[_POSITION].is_unique:
        raise duckdb.InvalidInputException("it must give one value for each row.")
    return rows.sort_values(_POSITION)["value"].set_axis(table.index)


@cache
def _engine() -> duckdb.DuckDBPyConnection:
    """Starting an engine takes longer than most expressions. Each has its own connection to it."""
    return duckdb.connect(config=_LOCKED)


def unknown_column(error: duckdb.Error, columns: Iterable[str]) -> str | None:
    """A sentence on the column that an error misses. DuckDB sees only those that the SQL names."""
    found = _NO_COLUMN.search(str(error))
    return found and f'there is no column "{found[1]}".{did_you_mean(found[1], columns)}'
