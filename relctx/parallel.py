"""Running independent tasks on every core. A task that kills its worker takes no other with it."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from typing import Any, TypeVar

import loky

from relctx.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
}
_IDLE_SECONDS = 30
_BATCHES_AHEAD = 4
"""For each worker. Tasks are drawn no faster than they are done, so they may be streamed."""


def usable_cores() -> int:
    """Within the process's affinity, its container's quota and its SLURM allocation."""
    allotted = os.environ.get("SLURM_CPUS_PER_TASK", "")
    cores: int = loky.cpu_count()
    return max(1, min(cores, int(allotted))) if allotted.isdigit() else cores


def workers_for(tasks: int, jobs: int | None, worth_a_process: int) -> int:
    return max(1, min(jobs or usable_cores(), tasks // worth_a_process))


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    jobs: int | None,
    worth_a_process: int = 1,
) -> Iterator[Result]:
    """Results in the order of `tasks`. No process starts for under `worth_a_process` tasks."""
    workers = workers_for(len(tasks), jobs, worth_a_process)
    if workers == 1:
        return map(function, tasks)
    return run_in_workers(function, ([task] for task in tasks), workers, _give_up)


def run_in_workers(
    function: Callable[[Task], Result],
    batches: Iterable[list[Task]],
    workers: int,
    on_crash: Callable[[Task], Result],
) -> Iterator[Result]:
    """Results in order. `on_crash` gives that of a task which kills a worker all by itself."""
    pending: deque[tuple[list[Task], Future[list[Result]]]] = deque()

    def submit(batch: list[Task]) -> Future[list[Result]]:
        try:
            future: Future[list[Result]] = _pool(workers).submit(_run_batch, function, batch)
        except BrokenExecutor as error:  # It broke in this very moment.
            future = Future()
            future.set_exception(error)
        return future

    def alone(task: Task) -> Result:
        try:
            return submit([task]).result()[0]
        except BrokenExecutor:
            _pool(workers).submit(int).result()  # Raises if workers die whatever they are given.
            return on_crash(task)

    def oldest() -> list[Result]:
        if not isinstance(pending[0][1].exception(), BrokenExecutor):
            return pending.popleft()[1].result()
        # A crash fails every batch under way. Doing their tasks one by one finds the culprit.
        done = [(batch, None if each.exception() else each.result()) for batch, each in pending]
        pending.clear()
        return [result for batch, results in done for result in results or map(alone, batch)]

    try:
        for batch in batches:
            pending.append((batch, submit(batch)))
            if len(pending) > _BATCHES_AHEAD * workers:
                yield from oldest()
        while pending:
            yield from oldest()
    finally:
        if pending:
            _pool(workers).shutdown(kill_workers=True)


def _pool(workers: int) -> Any:
    return loky.get_reusable_executor(
        workers,
        timeout=_IDLE_SECONDS,
        env=_ONE_THREAD,
        initializer=_start_worker,
        initargs=(os.getpid(),),
    )


def _start_worker(main_process: int) -> None:
    """Ctrl-C reaches every process of the terminal, and the main one ends the workers. If it is
    killed before it can, they leave by themselves."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = main_process if os.name == "posix" else os.getppid()
    threading.Thread(target=watch, daemon=True).start()


def _run_batch(function: Callable[[Task], Result], batch: list[Task]) -> list[Result]:
    return [function(task) for task in batch]


def _give_up(_: object) -> Any:
    raise InputError(
        "A worker process was killed twice on the same work, perhaps for lack of memory.\n"
        "Lower --jobs, or give the run more memory."
    )
