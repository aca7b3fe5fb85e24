"""A pool of processes on this machine."""

import gc
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from typing import Any

import loky

from relctx.parallel.pool import Result, Task, run_batch

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
}
_IDLE_SECONDS = 30

# A worker that has grown by 300 MB is replaced between tasks, which loses nothing.
warnings.filterwarnings("ignore", "A worker was restarted", module="loky")


def usable_cores() -> int:
    """Within the process's affinity, its container's quota and its SLURM allocation."""
    allotted = os.environ.get("SLURM_CPUS_PER_TASK", "")
    cores: int = loky.cpu_count()
    return max(1, min(cores, int(allotted))) if allotted.isdigit() else cores


class LocalPool:
    """Its processes outlive it for a while, and serve the next pool."""

    def __init__(self, processes: int) -> None:
        self._processes = processes
        self.ahead = 4 * processes

    def submit(self, function: Callable[[Task], Result], batch: list[Task]) -> Any:
        try:
            return self._executor().submit(run_batch, function, batch)
        except BrokenExecutor as error:  # It broke in this very moment.
            future: Future[None] = Future()
            future.set_exception(error)
            return future

    def collect(self, future: Any) -> list[Any] | None:
        return None if isinstance(future.exception(), BrokenExecutor) else future.result()

    def abandon(self, futures: list[Any]) -> None:
        self._executor().shutdown(kill_workers=True)

    def _executor(self) -> Any:
        return loky.get_reusable_executor(
            self._processes,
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

    gc.set_threshold(50_000)  # A page makes thousands of objects that die with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = main_process if os.name == "posix" else os.getppid()
    threading.Thread(target=watch, daemon=True).start()
