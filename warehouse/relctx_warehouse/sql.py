"""Users' own queries."""

import re

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_files.errors import InputError

# A read-only connection protects the warehouse, but COPY and EXPORT would write other files.
_WRITES_FILES = re.compile(
    r"(?>(?:explain|analy[sz]e|\([^()]*\)|/\*.*?\*/|--[^\n]*|[\s;])*)(?:copy|export)\b",
    re.IGNORECASE | re.DOTALL,
)


def run_query(connection: DuckDBPyConnection, sql: str) -> pd.DataFrame:
    """Run one query on a read-only connection."""
    if _WRITES_FILES.match(sql):
        raise InputError("`relctx sql` only reads.\nTo save rows, add `--format csv > FILE`.")
    try:
        if len(connection.extract_statements(sql)) != 1:
            raise InputError('Give one SQL query, such as "select * from features limit 5".')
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
    whole = rows.columns[sums]
    return rows.astype({name: "Int64" for name in whole if not rows[name].abs().gt(2**53).any()})
