"""Evaluating a user's SQL expression on judgements, in a database that can reach no file."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from relctx_files.databases import OFFLINE
from relctx_files.errors import InputError
from relctx_studies.values import parse_numbers

_LOCKED: dict[str, Any] = OFFLINE | {
    "enable_external_access": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "memory_limit": "1GB",
    "threads": 1,  # Ties in a window function then fall the same way each time.
    "lock_configuration": True,
}
_POSITION = "_position"
_LARGEST_EXACT = 2**53


def evaluate(
    option: str, sql: str, judgements: pd.DataFrame, other_columns: Collection[str], kind: str
) -> pd.Series:
    """The expression's value for each judgement, as the SQL type `kind`.

    A column that holds only numbers is a number in the expression, so that 9 is less than 10. If
    the expression cannot work like that, as `topic LIKE '4%'` cannot, the columns stay text.
    `other_columns` belong to other studies, and are NULL.
    """
    judgements = judgements.assign(**{_POSITION: np.arange(len(judgements))})
    if "*" not in sql:  # Only the columns that the expression may name need to be converted.
        named = [name for name in judgements if name in sql.lower() or name == _POSITION]
        judgements = judgements[named]
    typed = pd.DataFrame({name: _as_numbers(cells) for name, cells in judgements.items()})
    try:
        rows = _run(sql, typed, other_columns, kind)
    except duckdb.Error as error:
        rows = None
        if isinstance(error, duckdb.BinderException | duckdb.ConversionException):
            with suppress(duckdb.Error):
                rows = _run(sql, judgements, other_columns, kind)
        if rows is None:
            raise _explained(option, error) from None
    if rows.shape != (len(judgements), 2) or not rows[_POSITION].is_unique:
        raise InputError(f"{option} must give one value for each judgement.\nCorrect the SQL.")
    return rows.sort_values(_POSITION)["value"].set_axis(judgements.index)


def _run(
    sql: str, judgements: pd.DataFrame, other_columns: Collection[str], kind: str
) -> pd.DataFrame:
    with duckdb.connect(config=_LOCKED) as connection:
        connection.execute("SELECT setseed(0)").fetchall()
        null = duckdb.ConstantExpression(None).cast(duckdb.sqltype("VARCHAR"))
        nulls = (null.alias(name) for name in other_columns)
        table = connection.from_df(judgements).project(duckdb.StarExpression(), *nulls)
        table.create_view("judgements")
        value = duckdb.SQLExpression(sql).cast(duckdb.sqltype(kind)).alias("value")
        return (
            connection.table("judgements").project(duckdb.ColumnExpression(_POSITION), value).df()
        )


def _as_numbers(cells: pd.Series) -> pd.Series:
    """The column as numbers if it holds nothing else. Ids such as 007 stay text."""
    if not pd.api.types.is_string_dtype(cells.dtype):
        return cells
    numbers, other_texts = parse_numbers(cells.dropna().unique())
    is_id = any(re.match(r"0\d", text) or abs(n) > _LARGEST_EXACT for text, n in numbers.items())
    if other_texts or not numbers or is_id:
        return cells.astype("string")
    values = cells.map({text: float(number) for text, number in numbers.items()})
    is_whole = all(number == int(number) for number in numbers.values())
    return values.astype("Int64" if is_whole else "Float64")


def _explained(option: str, error: duckdb.Error) -> InputError:
    cause = " ".join(str(error).partition("\n\nLINE")[0].split())
    advice = (
        "Write one SQL expression on the columns of the view `judgements`, with text in 'single "
        "quotes'. If a column holds some text, compare its numbers with try_cast(NAME as double)."
    )
    if isinstance(error, duckdb.PermissionException):
        advice = "This SQL can read no file. Add the file's columns with `relctx import --join`."
    return InputError(f"{option}: {cause}\n{advice}")
