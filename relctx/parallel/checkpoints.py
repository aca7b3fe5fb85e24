"""Saving the results of a long run's tasks, so that the run can resume after an interruption."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from relctx.parallel.code import CODE
from relctx.parallel.pool import Task
from relctx.parallel.progress import with_progress
from relctx.parallel.workers import Workers
from relctx_warehouse import side_files

log = logging.getLogger("relctx")


class Checkpoints:
    """Saved results of tasks, one file for each, in a hidden folder beside the warehouse.

    They are kept outside the warehouse so that it need not be locked while the tasks run.
    """

    def __init__(self, warehouse: Path) -> None:
        self._folder = side_files.checkpoints(warehouse)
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
        """Run the tasks that have no saved result, and return all results in order.

        `tasks` holds pairs of a description and a task. The description must include everything
        that decides the result. Descriptions and results must be serialisable as JSON.
        """
        names = (json.dumps([CODE, label, description]) for description, _ in tasks)
        self._files = [self._folder / hashlib.sha256(name.encode()).hexdigest() for name in names]
        results = list(map(_read, self._files))
        missing = [number for number, result in enumerate(results) if result is None]
        if done := len(tasks) - len(missing):
            log.info("Resuming: %d of %d parts were done before.", done, len(tasks))
        to_run = [tasks[number][1] for number in missing]
        computed = workers.run(function, to_run, min_tasks_per_process=min_tasks_per_process)
        for result, number in zip(
            with_progress(computed, label, len(to_run)), missing, strict=True
        ):
            results[number] = result
            _write(self._files[number], result)
        return results

    def clear(self) -> None:
        """Delete the saved results of the latest call of `run`."""
        with suppress(OSError):
            for file in self._files:
                file.unlink(missing_ok=True)
            self._folder.rmdir()  # This fails if another unfinished run has files there.


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):  # The task is not done, or its file is incomplete.
        return None


def _write(file: Path, result: object) -> None:
    """Save a result if possible. A run that cannot save its results must still finish."""
    with suppress(OSError):
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(result), "utf-8")
