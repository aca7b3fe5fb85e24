"""Keeping a long run's finished tasks on disk, so that it can go on where it stopped."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from relctx.parallel.pool import Task
from relctx.parallel.progress import with_progress
from relctx.parallel.workers import Workers

log = logging.getLogger("relctx")


class Checkpoints:
    """One file for each task, beside the warehouse, which so needs no lock."""

    def __init__(self, warehouse: Path) -> None:
        self._folder = warehouse.with_name(f".{warehouse.name}.unfinished")
        self._files: list[Path] = []

    def run(
        self,
        function: Callable[[Task], Any],
        tasks: Sequence[tuple[object, Task]],
        *,
        workers: Workers,
        label: str,
        min_tasks_per_process: int,
    ) -> list[Any]:
        """Each task comes after a description of all that decides its result. JSON must be able to
        hold both that and the result."""
        release = version("relctx")
        names = (json.dumps([release, label, description]) for description, _ in tasks)
        self._files = [self._folder / hashlib.sha256(name.encode()).hexdigest() for name in names]
        results = list(map(_read, self._files))
        left = [number for number, result in enumerate(results) if result is None]
        if len(left) < len(tasks):
            log.info(
                "Resuming: %d of %d parts were done before.", len(tasks) - len(left), len(tasks)
            )
        fresh = workers.run(
            function, [tasks[n][1] for n in left], min_tasks_per_process=min_tasks_per_process
        )
        for result, number in zip(with_progress(fresh, label, len(left)), left, strict=True):
            results[number] = result
            _write(self._files[number], result)
        return results

    def clear(self) -> None:
        with suppress(OSError):
            for file in self._files:
                file.unlink(missing_ok=True)
            self._folder.rmdir()  # Unless another unfinished run has files in it.


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):  # Not done, or cut off as it was written.
        return None


def _write(file: Path, result: object) -> None:
    """A run that cannot keep its work still finishes."""
    with suppress(OSError):
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(result), "utf-8")
