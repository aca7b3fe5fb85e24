"""The files and folders that belong to a warehouse, and lie beside it."""

import glob
import logging
import shutil
import uuid
from pathlib import Path

log = logging.getLogger("relctx")


def logs(warehouse: Path) -> list[Path]:
    """DuckDB's write-ahead logs, which hold the work that a killed writer had committed."""
    endings = (".wal", ".wal.checkpoint", ".wal.recovery")
    return [file for ending in endings for file in _beside(warehouse, ending)]


def waiting_runs(warehouse: Path) -> list[Path]:
    """The runs that found the warehouse busy."""
    return _beside(warehouse, f".run-{'[0-9a-f]' * 8}.json")


def new_waiting_run(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.name}.run-{uuid.uuid4().hex[:8]}.json")


def scratch(warehouse: Path) -> Path:
    """The folder in which an extraction caches the assets of archives."""
    return warehouse.with_name(f".{warehouse.name}.scratch")


def checkpoints(warehouse: Path) -> Path:
    """The folder with the finished parts of interrupted analyses."""
    return warehouse.with_name(f".{warehouse.name}.unfinished")


def delete_orphans(warehouse: Path) -> None:
    """Delete what a deleted warehouse left, so that a new one of its name starts empty.

    DuckDB would replay an old log into the new file. The files are listed before the warehouse is
    looked for, so that those of a warehouse which another process has just created are kept.
    """
    names = {warehouse.absolute(), warehouse.resolve()}
    files = {file for name in names for file in logs(name) + waiting_runs(name)}
    if warehouse.exists() and warehouse.stat().st_size:
        return
    for file in sorted(files):
        file.unlink(missing_ok=True)
        log.info("Deleted %s, which was left by an earlier warehouse of this name.", file.name)
    for name in names:
        shutil.rmtree(scratch(name), ignore_errors=True)
        shutil.rmtree(checkpoints(name), ignore_errors=True)


def _beside(warehouse: Path, ending: str) -> list[Path]:
    return sorted(warehouse.parent.glob(glob.escape(warehouse.name) + ending))
