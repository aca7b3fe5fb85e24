"""The files and folders that belong to a warehouse, and lie beside it."""

import glob
import logging
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

log = logging.getLogger("relctx")

_LOG_ENDINGS = (".wal", ".wal.checkpoint", ".wal.recovery")
_RANDOM = "[0-9a-f]" * 8


def logs(warehouse: Path) -> list[Path]:
    """DuckDB's write-ahead logs, which hold the work that a killed writer had committed."""
    return [file for ending in _LOG_ENDINGS for file in _beside(warehouse, ending)]


def waiting_runs(warehouse: Path) -> list[Path]:
    """The runs that found the warehouse busy."""
    return _beside(warehouse, f".run-{_RANDOM}.json")


def new_waiting_run(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.name}.run-{uuid.uuid4().hex[:8]}.json")


def scratch(warehouse: Path) -> Path:
    """The folder in which an extraction caches the assets of archives."""
    return warehouse.with_name(f".{warehouse.name}.scratch")


def checkpoints(warehouse: Path) -> Path:
    """The folder with the finished parts of interrupted analyses."""
    return warehouse.with_name(f".{warehouse.name}.unfinished")


def new_draft(warehouse: Path) -> Path:
    """A name under which a file is written before it becomes the warehouse."""
    return warehouse.with_name(f".{warehouse.name}.{uuid.uuid4().hex[:8]}")


def delete_temporary_files(warehouse: Path) -> None:
    """Delete the drafts, and DuckDB's spilled rows, that killed commands left.

    The caller has just taken the write lock.
    """
    files = _beside(warehouse, ".tmp/duckdb_temp_*")
    for ending in ("", *_LOG_ENDINGS):
        files += _beside(warehouse, f".{_RANDOM}{ending}", start=".")
    for file in files:
        with suppress(OSError):  # On Windows, another command may be creating it.
            file.unlink()


def delete_unfinished_work(warehouse: Path) -> None:
    """Delete what interrupted commands left, since it may hold values of the warehouse."""
    for file in _beside(warehouse, f".run-{_RANDOM}.part"):
        file.unlink(missing_ok=True)
    for name in _names(warehouse):
        shutil.rmtree(scratch(name), ignore_errors=True)
        shutil.rmtree(checkpoints(name), ignore_errors=True)


def delete_orphans(warehouse: Path) -> None:
    """Delete what a deleted warehouse left, so that a new one of its name starts empty.

    DuckDB would replay an old log into the new file. The files are listed before the warehouse is
    looked for, so that those of a warehouse which another process has just created are kept.
    """
    files = logs(warehouse) + waiting_runs(warehouse)
    if warehouse.exists() and warehouse.stat().st_size:
        return
    for file in files:
        file.unlink(missing_ok=True)
        log.info("Deleted %s, which was left by an earlier warehouse of this name.", file.name)
    delete_unfinished_work(warehouse)


def _names(warehouse: Path) -> set[Path]:
    """The warehouse may be a symbolic link, and then has side files under both names."""
    return {warehouse.parent.resolve() / warehouse.name, warehouse.resolve()}


def _beside(warehouse: Path, ending: str, start: str = "") -> list[Path]:
    patterns = (
        (name.parent, start + glob.escape(name.name) + ending) for name in _names(warehouse)
    )
    return sorted(file for folder, pattern in patterns for file in folder.glob(pattern))
