"""Storing the runs of analyses, and reading them back.

A run that finds the warehouse busy waits in a file beside it, until the next writer stores it.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_warehouse import side_files
from relctx_warehouse.bulk import insert

Columns = dict[str, list[Any]]
"""A table as a list of values for each column, which JSON can hold."""

_DTYPES = {"BIGINT": int, "DOUBLE": float, "BOOLEAN": bool}


@dataclass(frozen=True)
class Run:
    """A finished analysis, with all that is needed to repeat it."""

    command: str
    finished_at: str
    seed: int
    settings: dict[str, Any]
    versions: dict[str, str]
    input_hash: str
    tables: dict[str, pd.DataFrame]
    """The results, by the name of their table without its leading `_`."""


def save_run(connection: DuckDBPyConnection, run: Run) -> int | None:
    """Store a run in the caller's transaction. Its id is above those of all removed runs too.

    The results of studies that were removed while it ran are left out. If those are all that it
    has, nothing is stored.
    """
    studies = [name for (name,) in connection.execute("SELECT study FROM _studies").fetchall()]
    if not run.tables["inputs"]["study"].isin(studies).any():
        return None
    [(run_id,)] = connection.execute(
        "SELECT greatest(last_run_id, (SELECT max(run_id) FROM _runs)) + 1 FROM _state"
    ).fetchall()
    settings, versions = json.dumps(run.settings), json.dumps(run.versions)
    connection.execute(
        "INSERT INTO _runs VALUES (?, ?, ?, ?, ?, ?, ?)",
        [run_id, run.command, run.finished_at, run.seed, settings, versions, run.input_hash],
    )
    for name, rows in run.tables.items():
        if len(rows):
            insert(connection, f"_{name}", rows[rows["study"].isin(studies)].assign(run_id=run_id))
    return int(run_id)


def set_aside(warehouse: Path, run: Run) -> Path:
    """Keep a run beside the warehouse, for the next writer to store."""
    path = side_files.new_waiting_run(warehouse)
    unfinished = path.with_suffix(".part")
    tables = {name: rows.to_dict("list") for name, rows in run.tables.items()}
    unfinished.write_text(json.dumps(vars(run) | {"tables": tables}), "utf-8")
    return unfinished.rename(path)


def waiting_runs(warehouse: Path) -> list[tuple[Path, Run]]:
    """The runs that were set aside, each after its file, the oldest first."""
    waiting = [(path, _read_run(path)) for path in side_files.waiting_runs(warehouse)]
    return sorted(waiting, key=lambda pair: pair[1].finished_at)


def _read_run(path: Path) -> Run:
    fields = json.loads(path.read_text("utf-8"))
    tables = {name: pd.DataFrame(columns) for name, columns in fields.pop("tables").items()}
    return Run(**fields, tables=tables)


def view_dtypes(connection: DuckDBPyConnection, view: str) -> dict[str, type]:
    """The columns of a view of results, other than `run_id`, with their types in pandas."""
    relation = connection.sql(f"SELECT * EXCLUDE (run_id) FROM {view}")
    columns = zip(relation.columns, relation.types, strict=True)
    return {name: _DTYPES.get(str(sql_type), object) for name, sql_type in columns}


def load_runs(connection: DuckDBPyConnection) -> pd.DataFrame:
    """All runs, the oldest first. Their settings and versions are dictionaries."""
    runs = connection.execute("FROM _runs ORDER BY run_id").df()
    return runs.assign(**{name: runs[name].map(json.loads) for name in ("settings", "versions")})


def load_inputs(connection: DuckDBPyConnection) -> pd.DataFrame:
    """The digest of what each run read for each context. Later runs come later."""
    return connection.execute("FROM _inputs ORDER BY run_id, rowid").df()


def result_contexts(connection: DuckDBPyConnection, view: str) -> list[tuple[int, str, str]]:
    """The run, study and context of each result in a view, in the order in which it was stored."""
    rows = connection.execute(f"SELECT run_id, study, context FROM {view}").fetchall()
    return list(dict.fromkeys(rows))


def load_results(connection: DuckDBPyConnection, view: str, run_ids: list[int]) -> pd.DataFrame:
    """The rows of a view that belong to some runs."""
    sql = f"FROM {view} WHERE run_id IN (SELECT unnest(?::BIGINT[]))"
    return connection.execute(sql, [run_ids]).df()
