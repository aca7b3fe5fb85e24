"""Storing analyses. One that finds the warehouse busy waits in a file beside it."""

import json
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_warehouse.bulk import insert
from relctx_warehouse.connection import transaction

Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class Run:
    command: str
    finished_at: str
    seed: int
    settings: dict[str, Any]
    versions: dict[str, str]
    input_hash: str
    tables: dict[str, Columns]
    """Rows for the tables of schema.sql, named without their `_`."""


def save_run(connection: DuckDBPyConnection, run: Run) -> int:
    """Store a run, and return its id."""
    with transaction(connection):
        [(run_id,)] = connection.execute(
            "SELECT coalesce(max(run_id), 0) + 1 FROM _runs"
        ).fetchall()
        settings, versions = json.dumps(run.settings), json.dumps(run.versions)
        connection.execute(
            "INSERT INTO _runs VALUES (?, ?, ?, ?, ?, ?, ?)",
            [run_id, run.command, run.finished_at, run.seed, settings, versions, run.input_hash],
        )
        for name, columns in run.tables.items():
            insert(connection, f"_{name}", pd.DataFrame(columns).assign(run_id=run_id))
    return int(run_id)


def set_aside(warehouse: Path, run: Run) -> Path:
    """Keep a run beside the warehouse, for `save_waiting_runs` to store."""
    path = warehouse.with_name(f"{warehouse.name}.run-{uuid.uuid4().hex[:8]}.json")
    unfinished = path.with_suffix(".part")
    unfinished.write_text(json.dumps(vars(run)), "utf-8")
    return unfinished.rename(path)


def save_waiting_runs(connection: DuckDBPyConnection, warehouse: Path) -> None:
    waiting = {
        path: Run(**json.loads(path.read_text("utf-8")))
        for path in warehouse.parent.iterdir()
        if path.name.startswith(f"{warehouse.name}.run-") and path.suffix == ".json"
    }
    for path, run in sorted(waiting.items(), key=lambda item: item[1].finished_at):
        save_run(connection, run)
        path.unlink()
