"""Running a user's own SQL, which may read files but never write, install or fetch anything.

The connection is read-only and offline, and its settings are locked. DuckDB has no setting that
lets files be read but not written. So SQL either runs as a subquery, in which DuckDB allows no
statement that writes, or it runs with all access to files turned off.
"""

from contextlib import suppress
from decimal import Decimal

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from relctx_files.errors import InputError

_NO_FILES = """
    SET temp_directory = '';
    SET enable_external_access = false;
    SET disabled_filesystems = 'LocalFileSystem'
"""
_MAY_WRITE = "json_execute_serialized_sql"
"""The function by which a subquery can run a statement of its own."""
_ONLY_READS = "`relctx sql` only reads.\nTo save rows, add `--format csv > FILE`."
_REFUSALS = ("read-only mode", "must be at the top level", "configuration has been locked")
"""How DuckDB words its refusals, other than by a `PermissionException`."""


def run_query(connection: DuckDBPyConnection, sql: str) -> pd.DataFrame:
    """Run one query on a connection of `reading`, which is of no other use afterwards."""
    try:
        if len(connection.extract_statements(sql)) != 1:
            raise InputError('Give one SQL query, such as "select * from features limit 5".')
        sql = _without_semicolons(sql.lstrip("\ufeff"))
        subquery = _as_subquery(connection, sql)
        if subquery is None or _MAY_WRITE in sql.lower():
            connection.execute(_NO_FILES)
        result = connection.sql(subquery or sql)
        if result is None:
            raise InputError(_ONLY_READS)
        return _exact_frame(result)
    except duckdb.Error as error:
        is_refusal = any(words in str(error) for words in _REFUSALS)
        if is_refusal or isinstance(error, duckdb.PermissionException):
            raise InputError(_ONLY_READS) from None
        raise InputError(
            f"The query failed. {error}\n"
            'List the views with "select view_name from duckdb_views", '
            'and their columns with "describe features".'
        ) from None


def _without_semicolons(sql: str) -> str:
    """DuckDB may use the query's text as a subquery, which cannot hold one."""
    text = bytearray(sql.encode())
    for start, _ in duckdb.tokenize(sql):
        if text.startswith(b";", start):
            text[start] = ord(" ")
    return text.decode() + "\n"


def _exact_frame(result: DuckDBPyRelation) -> pd.DataFrame:
    """Fetch the rows. 128-bit sums and decimals come as text, or DuckDB would round them."""
    converters = [_CONVERTERS.get(kind.id) for kind in result.types]
    if not any(converters):
        return result.df()
    columns = (
        duckdb.SQLExpression(f"#{number}::VARCHAR" if convert else f"#{number}").alias(name)
        for number, (name, convert) in enumerate(zip(result.columns, converters, strict=True), 1)
    )
    rows = result.project(*columns).df()
    for name, convert in zip(rows, converters, strict=True):
        if convert:
            rows[name] = convert([None if pd.isna(text) else text for text in rows[name]])
    return rows


def _integers(texts: list[str | None]) -> pd.Series:
    """64-bit integers if all fit, and otherwise Python's."""
    values = [None if text is None else int(text) for text in texts]
    fits = all(-(2**63) <= value < 2**63 for value in values if value)
    return pd.Series(values, dtype="Int64" if fits else object)


def _decimals(texts: list[str | None]) -> pd.Series:
    """Floats if they keep every digit, and otherwise `Decimal` objects."""
    values = [None if text is None else Decimal(text) for text in texts]
    fits = all(Decimal(repr(float(value))) == value for value in values if value)
    return pd.Series(values, dtype=float if fits else object)


_CONVERTERS = {"hugeint": _integers, "uhugeint": _integers, "decimal": _decimals}


def _as_subquery(connection: DuckDBPyConnection, sql: str) -> str | None:
    """The statement with its query as a subquery, or None if DuckDB's parser finds no query."""
    text = sql.encode()
    starts = [start for start, kind in duckdb.tokenize(sql) if kind.name != "comment"]
    statement = text[starts[0] :].lower()
    if statement.startswith(b"call"):
        text, starts = b"FROM" + text[starts[0] + 4 :], [0]
    # After EXPLAIN and its options, the query is the first part that is a statement by itself.
    for start in starts[1:] if statement.startswith(b"explain") else starts[:1]:
        with suppress(duckdb.ParserException):
            connection.extract_statements(text[start:].decode())
            break
    else:
        return None
    subquery = f"FROM ({text[start:].decode()})"
    try:
        connection.extract_statements(subquery)
    except duckdb.ParserException:
        return None
    return f"{text[:start].decode()} {subquery}"
