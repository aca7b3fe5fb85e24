"""Running a user's own SQL query, which may read files but never write them."""

from contextlib import suppress

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection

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
        result = connection.execute(sql)
        # pandas would turn the 128-bit integers that sum() gives into floats.
        sums = [column[1] == "HUGEINT" for column in result.description]
        rows = result.df()
    except duckdb.Error as error:
        raise InputError(
            f"The query failed. {error}\n"
            'List the views with "select view_name from duckdb_views", '
            'and their columns with "describe features".'
        ) from None
    exact = [name for name in rows.columns[sums] if not rows[name].abs().gt(2**53).any()]
    return rows.astype(dict.fromkeys(exact, "Int64"))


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
