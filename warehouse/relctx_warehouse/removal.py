"""Deleting studies and runs. Their tables are found by their columns, so none is forgotten."""

from collections.abc import Collection

from duckdb import DuckDBPyConnection

from relctx_warehouse.bulk import delete
from relctx_warehouse.schema import create_judgements_view, private_tables


def forget_study(connection: DuckDBPyConnection, study: str) -> int:
    """Delete a study, but not its runs. Return the number of its judgements."""
    sql = "SELECT count(relevant) FROM _rows WHERE study = ?"
    [(judgements,)] = connection.execute(sql, [study]).fetchall()
    delete(connection, private_tables(connection, "study", without=["run_id"]), "study", [study])
    create_judgements_view(connection)
    return int(judgements)


def forget_runs(connection: DuckDBPyConnection, run_ids: Collection[int]) -> None:
    """Delete runs with all their results. Their ids stay taken."""
    connection.execute("""
        UPDATE _state SET
            last_run_id = greatest(last_run_id, (SELECT max(run_id) FROM _runs)),
            last_page_id = greatest(last_page_id, (SELECT max(page_id) FROM _predictions))
    """)
    delete(connection, private_tables(connection, "run_id"), "run_id", run_ids)


def run_commands(connection: DuckDBPyConnection) -> dict[int, str]:
    """The command of each stored run, by its id."""
    return dict(connection.execute("SELECT run_id, command FROM _runs ORDER BY 1").fetchall())


def runs_of_study(connection: DuckDBPyConnection, study: str) -> list[int]:
    sql = "SELECT DISTINCT run_id FROM _inputs WHERE study = ? ORDER BY 1"
    return [run_id for (run_id,) in connection.execute(sql, [study]).fetchall()]
