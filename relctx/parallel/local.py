"""A pool of processes on this machine."""

import atexit
import gc
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import Any

import loky
import psutil

from relctx.parallel.pool import Result, Task, run_batch

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
}
_IDLE_SECONDS = 30

# loky replaces a worker that has grown by 300 MB. It does so between tasks, so no work is lost.
warnings.filterwarnings("ignore", "A worker was restarted", module="loky")


def usable_cores() -> int:
    """Count the cores allowed by the CPU affinity, the container's quota and SLURM."""
    allotted = os.environ.get("SLURM_CPUS_PER_TASK", "")
    cores: int = loky.cpu_count()
    return max(1, min(cores, int(allotted))) if allotted.isdigit() else cores


class LocalPool:
    """A `Pool` of local processes. They stay alive for a while, so the next pool can reuse them."""

    def __init__(self, processes: int) -> None:
        self._processes = processes
        self.max_pending = 4 * processes

    def submit(self, function: Callable[[Task], Result], batch: list[Task]) -> Any:
        try:
            return self._executor().submit(run_batch, function, batch)
        except BrokenExecutor as error:  # A worker died just before this call.
            future: Future[None] = Future()
            future.set_exception(error)
            return future

    def collect(self, future: Any) -> list[Any] | None:
        return None if isinstance(future.exception(), BrokenExecutor) else future.result()

    def abandon(self) -> None:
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
    """Prepare a worker process.

    A worker ignores Ctrl-C, because the main process receives it too and ends the workers. If the
    main process is killed first, the worker notices that and exits.
    """

    def exit_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(main_process)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    gc.set_threshold(50_000)  # A page makes thousands of short-lived objects.
    atexit.register(gc.freeze)  # The main process waits while Python cleans up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
