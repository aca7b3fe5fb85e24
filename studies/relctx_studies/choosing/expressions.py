"""The SQL of `--where` and `--derive`, evaluated on a study's judgements."""

import re
from collections.abc import Collection
from contextlib import suppress

import duckdb
import pandas as pd

from relctx_files.errors import InputError
from relctx_studies.sql import row_values, unknown_column
from relctx_studies.values import parse_numbers

_LARGEST_EXACT = 2**53


def evaluate(
    option: str, sql: str, judgements: pd.DataFrame, other_columns: Collection[str], kind: str
) -> pd.Series:
    """The expression's value for each judgement, as the SQL type `kind`.

    A column that holds only numbers is a number in the expression, so that 9 is less than 10. If
    the expression cannot work like that, as `topic LIKE '4%'` cannot, the columns stay text.
    `other_columns` belong to other studies, and are NULL.
    """
    columns = [*judgements, *other_columns]
    if "*" not in sql:  # Only the columns that the expression may name need to be converted.
        judgements = judgements[[name for name in judgements if name in sql.lower()]]
    typed = pd.DataFrame(
        {name: _as_numbers(cells) for name, cells in judgements.items()}, judgements.index
    )
    try:
        return row_values(sql, typed, kind, other_columns)
    except duckdb.Error as error:
        if isinstance(error, duckdb.BinderException | duckdb.ConversionException):
            with suppress(duckdb.Error):
                return row_values(sql, judgements, kind, other_columns)
        raise _explained(option, error, columns) from None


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


def _explained(option: str, error: duckdb.Error, columns: Collection[str]) -> InputError:
    message = " ".join(str(error).partition("\n\nLINE")[0].split())
    cause = unknown_column(error, columns) or message
    advice = (
        "Write one SQL expression on the columns of the view `judgements`, with text in 'single "
        "quotes'. If a column holds some text, compare its numbers with try_cast(NAME as double)."
    )
    if isinstance(error, duckdb.PermissionException):
        advice = "This SQL can read no file. Import the file's columns with --join."
    return InputError(f"{option}: {cause}\n{advice}")
