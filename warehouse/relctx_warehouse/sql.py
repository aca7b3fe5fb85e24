"""Running a user's own SQL query, which may read files but never write them."""

from contextlib import suppress
from decimal import Decimal

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from relctx_files.errors import InputError

_READING_TYPES = ("SELECT", "PRAGMA", "CALL")
_QUERY_STARTS = (b"select", b"from", b"with", b"pivot", b"unpivot", b"describe", b"summarize", b"(")
_LOG_FUNCTIONS = (b"enable_logging", b"enable_profiling")


def run_query(connection: DuckDBPyConnection, sql: str) -> pd.DataFrame:
    """Run one query on a read-only connection."""
    try:
        statements = connection.extract_statements(sql)
        if len(statements) != 1:
            raise InputError('Give one SQL query, such as "select * from features limit 5".')
        if not _only_reads(connection, statements[0]):
            raise InputError("`relctx sql` only reads.\nTo save rows, add `--format csv > FILE`.")
        result = connection.sql(_without_semicolons(sql))
        return pd.DataFrame() if result is None else _exact_frame(result)
    except duckdb.Error as error:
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


def _only_reads(connection: DuckDBPyConnection, statement: duckdb.Statement) -> bool:
    """Whether DuckDB's parser finds a statement that writes no file.

    A read-only connection protects the warehouse, but COPY, EXPORT, ATTACH and the functions that
    start a log would write other files. The type of a statement decides, except in two cases.
    EXPLAIN ANALYZE runs the statement inside it, so that one is classified. Any statement that
    holds a PIVOT has the type MULTI, so its first word decides.
    """
    text = statement.query.encode().lower()
    tokens = duckdb.tokenize(statement.query)
    first, *others = [start for start, kind in tokens if kind.name != "comment"]
    if any(text[start : start + 20].lstrip(b'"').startswith(_LOG_FUNCTIONS) for start in others):
        return False
    if text.startswith(b"explain", first):
        for start in others:
            with suppress(duckdb.ParserException):  # The options of EXPLAIN are not a statement.
                [inner] = connection.extract_statements(text[start:].decode())
                return _only_reads(connection, inner)
    if statement.type.name == "MULTI":
        return text.startswith(_QUERY_STARTS, first)
    return statement.type.name in _READING_TYPES
