"""Users' own queries."""

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_extractors.errors import InputError

_WRITING = {"INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "ALTER", "COPY", "EXPORT", "ATTACH"}


def run_query(connection: DuckDBPyConnection, sql: str) -> pd.DataFrame:
    """Run one query on a read-only connection."""
    try:
        statements = connection.extract_statements(sql)
        if len(statements) != 1:
            raise InputError('Give one SQL query, such as "select * from features limit 5".')
        if statements[0].type.name in _WRITING:
            raise InputError(
                "`relctx sql` only reads.\nTo save a query's rows, add `--format csv > FILE`."
            )
        result = connection.execute(sql)
        # pandas would turn the 128-bit integers that sum() gives into floats.
        sums = [column[1] == "HUGEINT" for column in result.description]
        rows = result.df()
    except duckdb.Error as error:
        raise InputError(
            f"The query failed. {error}\n"
            'List the views with "select view_name from duckdb_views where not internal", '
            'and their columns with "describe features".'
        ) from None
    whole = rows.columns[sums]
    return rows.astype({name: "Int64" for name in whole if not rows[name].abs().gt(2**53).any()})
