"""Whether what depends on all pages together is up to date.

Extraction commits pages in batches, so that an interrupted run keeps its work. PageRank and the
judgements' matches are brought up to date only at the end, and must not be analysed before.
"""

from duckdb import DuckDBPyConnection

from relctx_warehouse.connection import WarehouseError

UNFINISHED_EXTRACTION = (
    "The last extraction did not finish, so PageRank and the judgements' pages are out of date.\n"
    "Run the same `relctx extract` again; it skips the pages that are done."
)


def set_linked(connection: DuckDBPyConnection, settled: bool) -> None:
    connection.execute("UPDATE _state SET settled = ?", [settled])


def is_linked(connection: DuckDBPyConnection) -> bool:
    return connection.execute("SELECT settled FROM _state").fetchall() == [(True,)]


def require_linked(connection: DuckDBPyConnection) -> None:
    if not is_linked(connection):
        raise WarehouseError(UNFINISHED_EXTRACTION)
