"""Storing a finished analysis with all that is needed to repeat it."""

import hashlib
import json
import logging
import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.impact.shuffling import assignment_digest
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.split import BINS, INNER_FOLDS
from relctx.learning.search.best_first import PATIENCE
from relctx_warehouse.connection import WarehouseError, writing
from relctx_warehouse.runs import Columns, Run, save_run, save_waiting_runs, set_aside

log = logging.getLogger("relctx")

_PACKAGES = ("relctx", "numpy", "scipy", "numba", "duckdb", "lxml")


def describe(
    by: str | Sequence[str], all_contexts: bool, study: str | None, settings: Settings
) -> dict[str, Any]:
    choice = {"by": [by] if isinstance(by, str) else list(by), "all": all_contexts, "study": study}
    fixed = {"bins": BINS, "inner_folds": INNER_FOLDS, "patience": PATIENCE}
    return choice | asdict(settings) | fixed


def input_digest(command: str, division: ContextGroups) -> str:
    """A hash of all that the command's result for a context depends on."""
    return division.digest() + (assignment_digest(division) if command == "impact" else "")


def record(
    path: Path,
    command: str,
    seed: int,
    settings: dict[str, Any],
    divisions: Sequence[ContextGroups],
    tables: Mapping[str, Columns],
) -> None:
    """A finished analysis is returned even if it cannot be stored."""
    inputs = [
        division.label | {"digest": input_digest(command, division)} for division in divisions
    ]
    run = Run(
        command=command,
        finished_at=datetime.now(UTC).replace(tzinfo=None).isoformat(),
        seed=int(seed),
        settings=settings,
        versions={"python": platform.python_version()}
        | {name: version(name) for name in _PACKAGES},
        input_hash=hashlib.sha256(json.dumps(inputs).encode()).hexdigest(),
        tables={**tables, "inputs": {name: [row[name] for row in inputs] for name in inputs[0]}},
    )
    try:
        with writing(path) as connection:
            save_waiting_runs(connection, path)
            run_id = save_run(connection, run)
    except WarehouseError as error:
        log.warning("%s", str(error).splitlines()[0])
        try:
            log.warning("The run waits in %s. The next analysis stores it.", set_aside(path, run))
        except OSError:
            log.warning("The run could not be stored. Keep this output.")
    else:
        log.info("Stored as run %d in %s.", run_id, path)
