"""The flag that says whether PageRank and the judgements' matches are up to date.

Extraction commits pages in batches, so that an interrupted run keeps its work. PageRank and the
matches depend on all pages together. They are updated only at the end, and must not be analysed
before that.
"""

from duckdb import DuckDBPyConnection

from relctx_warehouse.connection import WarehouseError
from relctx_warehouse.study_steps import note_changed_data

UNFINISHED_EXTRACTION = (
    "The last extraction did not finish, so PageRank and the judgements' pages are out of date.\n"
    "Run the same `relctx extract` again; it skips the pages that are done."
)


def set_linked(connection: DuckDBPyConnection, linked: bool) -> None:
    """Every change of the pages or the judgements ends here."""
    connection.execute("UPDATE _state SET settled = ?", [linked])
    note_changed_data(connection)


def is_linked(connection: DuckDBPyConnection) -> bool:
    return connection.execute("SELECT settled FROM _state").fetchall() == [(True,)]


def require_linked(connection: DuckDBPyConnection) -> None:
    """Refuse to go on if the last extraction did not finish."""
    if not is_linked(connection):
        raise WarehouseError(UNFINISHED_EXTRACTION)
