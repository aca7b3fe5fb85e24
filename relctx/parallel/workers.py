"""Where tasks run: `--jobs` and `--scheduler`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from relctx.parallel.pool import Pool, Result, Task, stream
from relctx_files.errors import InputError, MachineError
from relctx_files.extras import require_extra


@dataclass(frozen=True)
class Workers:
    """The choice between this process, `jobs` local processes, and a Dask `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        from relctx.arguments import require_at_least  # This would load pandas in every worker.

        require_at_least(1, jobs=self.jobs)
        if self.scheduler is not None and self.jobs is not None:
            raise InputError(
                "--jobs is for this machine, and --scheduler for a cluster.\nGive one."
            )
        if self.scheduler is not None and not self.scheduler.strip():
            raise InputError("--scheduler is empty.\nGive an address such as tcp://10.0.0.5:8786.")
        if self.scheduler:
            require_extra("cluster", "--scheduler")

    def run(
        self,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        *,
        min_tasks_per_process: int = 1,
    ) -> Iterator[Result]:
        """Yield the result of each task, in order.

        Unless `jobs` is given, each process gets at least `min_tasks_per_process` tasks, because
        starting one takes time.
        """
        if not self.scheduler and self._processes(len(tasks), min_tasks_per_process) == 1:
            yield from map(function, tasks)
            return
        with self.pool(len(tasks), min_tasks_per_process) as pool:
            yield from stream(pool, function, ([task] for task in tasks), _raise_killed)

    def prepare(self, function: Callable[[None], object], wanted: int) -> bool:
        """Start about `wanted` local processes, and do not wait while each calls `function`.

        Return whether any were started. None are if the tasks would not run in local processes.
        """
        processes = self._processes(wanted, 1)
        if self.scheduler or processes == 1:
            return False
        with self.pool(processes, 1) as pool:
            for _ in range(processes):
                pool.submit(function, [None])
        return True

    def pool(
        self, tasks: int, min_tasks_per_process: int, needed: Sequence[str] = ()
    ) -> AbstractContextManager[Pool]:
        """Open a pool of other processes, even for one task. They must see the paths `needed`."""
        if self.scheduler:
            from relctx.parallel.cluster import connect  # Dask is optional, and slow to load.

            return connect(self.scheduler, needed)
        from relctx.parallel.local import LocalPool  # A short analysis has no need of loky.

        return nullcontext(LocalPool(self._processes(tasks, min_tasks_per_process)))

    def _processes(self, tasks: int, min_tasks_per_process: int) -> int:
        wanted = min(self.jobs or tasks // min_tasks_per_process, tasks)
        if self.jobs or wanted <= 1:
            return max(1, wanted)
        from relctx.parallel.local import usable_cores

        return min(wanted, usable_cores())


def _raise_killed(_: object) -> Any:
    raise MachineError(
        "A worker process was killed twice on the same work, perhaps for lack of memory.\n"
        "Lower --jobs, or give the run more memory."
    )
