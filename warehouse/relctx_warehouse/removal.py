"""Deleting studies and runs. Their tables are found by their columns, so none is forgotten."""

import json
import logging
import re
from collections.abc import Collection

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_warehouse.bulk import delete
from relctx_warehouse.erasure import note_removal
from relctx_warehouse.schema import create_judgements_view, private_tables

log = logging.getLogger("relctx")

_REMOVED = "(removed)"
_WITHOUT_VALUES = ["study", "context", "question", "category", "feature", "outcome"]
"""The columns of results whose text never holds a value of a context."""


def forget_study(connection: DuckDBPyConnection, study: str) -> int:
    """Delete a study with its results. Return the number of its judgements."""
    sql = "SELECT count(relevant) FROM _rows WHERE study = ?"
    [(judgements,)] = connection.execute(sql, [study]).fetchall()
    _keep_ids_taken(connection)
    delete(connection, private_tables(connection, "study"), "study", [study])
    connection.execute("DELETE FROM _runs WHERE run_id NOT IN (SELECT run_id FROM _inputs)")
    create_judgements_view(connection)
    return int(judgements)


def forget_lost_values(
    connection: DuckDBPyConnection, study: str, rows: pd.DataFrame, contexts: pd.DataFrame
) -> None:
    """Prepare to replace a stored study, so that no value which it loses stays behind.

    Results name groups by their values. So those of a context that loses a value lose their texts,
    as do those of a context derived from it. Predictions lose the ids of lost pages and topics.
    """
    note_removal(connection)
    if not runs_of_study(connection, study):
        return
    sql = "SELECT contexts, topic_column, query_column FROM _studies WHERE study = ?"
    [(names, topic, query)] = connection.execute(sql, [study]).fetchall()
    columns = {name: name for name in ("page", "participant", "session")}
    columns |= {name: f"context_values[{position}]" for position, name in enumerate(names, 1)}
    lost = {}
    for name, column in columns.items():
        sql = f"SELECT DISTINCT {column} AS value FROM _rows WHERE study = ? AND value IS NOT NULL"
        old = connection.execute(sql, [study]).df()["value"]
        lost[name] = old[~old.isin(contexts.get(name, rows.get(name, [])))].tolist()
    lost = {"topic": lost.get(topic, []), "query": lost.get(query, [])} | lost
    for column, condition in (("page", "page_id IS NULL"), ("topic", "true")):
        connection.execute(
            f"UPDATE _predictions SET {column} = '{_REMOVED}' "
            f"WHERE study = ? AND {condition} AND {column} IN (SELECT unnest(?::VARCHAR[]))",
            [study, lost[column]],
        )
    _blank_results_by(connection, study, {name for name, values in lost.items() if values})


def _blank_results_by(connection: DuckDBPyConnection, study: str, columns: set[str]) -> None:
    """Blank a study's results for the contexts that are made from any of these columns.

    Their rows stay, so that a report can say how to repeat them. Their digests are blanked too,
    which makes them outdated. Their predictions go, since those hold a group's votes.
    """
    sql = """
        SELECT table_name, list(column_name) FROM duckdb_columns()
        WHERE list_contains(?, '"' || table_name || '"') AND schema_name = 'main'
            AND data_type = 'VARCHAR' AND NOT list_contains(?, column_name)
        GROUP BY ALL
    """
    tables = private_tables(connection, "context")
    changes = ["DELETE FROM _predictions"]
    for table, texts in connection.execute(sql, [tables, _WITHOUT_VALUES]).fetchall():
        blanks = (f'''"{name}" = if("{name}" IS NULL, NULL, '{_REMOVED}')''' for name in texts)
        changes.append(f"UPDATE {table} SET {', '.join(blanks)}")
    sql = "SELECT run_id, settings, list(context) FROM _inputs JOIN _runs USING (run_id) "
    sql += "WHERE study = ? GROUP BY ALL ORDER BY run_id"
    for run_id, settings, contexts in connection.execute(sql, [study]).fetchall():
        names = set(columns)
        for name, expression in json.loads(settings).get("derive", ()):
            if names.intersection(re.findall(r"\w+", expression.lower())):
                names.add(name)
        if gone := [each for each in contexts if names.intersection(re.split("[,:]", each))]:
            for change in changes:
                connection.execute(
                    f"{change} WHERE run_id = ? AND study = ? "
                    "AND list_has_any(regexp_split_to_array(context, '[,:*]'), ?)",
                    [run_id, study, list(names)],
                )
            log.info(
                "Run %d loses the names of its groups by %s, since some values are gone.",
                run_id,
                "; ".join(gone),
            )


def forget_runs(connection: DuckDBPyConnection, run_ids: Collection[int]) -> None:
    """Delete runs with all their results. Their ids stay taken."""
    _keep_ids_taken(connection)
    delete(connection, private_tables(connection, "run_id"), "run_id", run_ids)


def _keep_ids_taken(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        UPDATE _state SET
            last_run_id = greatest(last_run_id, (SELECT max(run_id) FROM _runs)),
            last_page_id = greatest(last_page_id, (SELECT max(page_id) FROM _predictions))
    """)


def known_studies(connection: DuckDBPyConnection) -> list[str]:
    """The stored studies, and those of which an earlier relctx left only the results."""
    sql = "SELECT study FROM _studies UNION SELECT study FROM _inputs ORDER BY 1"
    return [study for (study,) in connection.execute(sql).fetchall()]


def run_commands(connection: DuckDBPyConnection) -> dict[int, str]:
    """The command of each stored run, by its id."""
    return dict(connection.execute("SELECT run_id, command FROM _runs ORDER BY 1").fetchall())


def runs_of_study(connection: DuckDBPyConnection, study: str) -> list[int]:
    sql = "SELECT DISTINCT run_id FROM _inputs WHERE study = ? ORDER BY 1"
    return [run_id for (run_id,) in connection.execute(sql, [study]).fetchall()]
