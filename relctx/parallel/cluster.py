"""A pool on a Dask cluster. If a worker is lost, Dask runs its tasks again on another."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from typing import Any

import cloudpickle
import dask
from distributed import Client, KilledWorker, Security, rpc
from distributed.client import ClosedClientError

from relctx.parallel.code import CODE
from relctx.parallel.pool import Result, Task, run_batch
from relctx_files.errors import InputError, MachineError

log = logging.getLogger("relctx")

_CONNECTING_SECONDS = 10
_MIN_PENDING = 64
"""At least this many batches are submitted, because an adaptive cluster grows with its backlog."""


@contextmanager
def connect(address: str, needed: Sequence[str]) -> Iterator["ClusterPool"]:
    """Connect to a Dask scheduler. `needed` lists the paths that every worker must see."""
    try:
        with ThreadPoolExecutor() as thread:  # In a notebook, this thread's event loop is busy.
            kind = thread.submit(asyncio.run, _kind_of_server(address)).result()
        if kind != "Scheduler":
            raise ValueError(f"it is a {kind.lower()}")
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"--scheduler {address}: no Dask scheduler answers there "
            f"({str(error) or 'no reply in time'}).\n"
            "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
        ) from None
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})
    try:
        with quiet, _without_tracebacks(), client:
            yield ClusterPool(client, needed)
    except (CancelledError, OSError, ClosedClientError) as error:
        if getattr(error, "errno", None) and not isinstance(error, ConnectionError):
            raise  # It is about a file. Dask's own timeouts have no number.
        raise MachineError(
            f"--scheduler {address}: the scheduler stopped, or cancelled the work.\n"
            "Start it again, and repeat the command."
        ) from None


async def _kind_of_server(address: str) -> str:
    """Ask what listens at the address, such as a scheduler or a worker.

    Dask's client would wait for ever on a port that speaks HTTP, such as the dashboard's.
    """
    access = Security().get_connection_args("client")
    async with asyncio.timeout(_CONNECTING_SECONDS), rpc(address, connection_args=access) as server:
        return str((await server.identity())["type"])


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Hide the tracebacks that Dask's client logs when it loses its scheduler."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    with ExitStack() as stack:
        for name in ("distributed.client", "distributed.batched"):
            logging.getLogger(name).addFilter(is_plain)
            stack.callback(logging.getLogger(name).removeFilter, is_plain)
        yield


class ClusterPool:
    """A `Pool` whose batches run on the workers of a Dask cluster."""

    def __init__(self, client: Any, needed: Sequence[str]) -> None:
        self._client = client
        self._needed = list(needed)
        if not client.nthreads():
            log.info("Waiting for the cluster's first worker.")
            client.wait_for_workers(1)
        threads = client.nthreads()
        self.max_pending = max(_MIN_PENDING, 4 * sum(threads.values()))
        log.info("Workers on the cluster: %d.", len(threads))
        try:
            client.run(version, "relctx", on_error="raise")
        except ImportError:
            raise InputError(
                "A worker of the cluster lacks relctx.\nStart the workers in its environment."
            ) from None

    def submit(self, function: Callable[[Task], Result], batch: list[Task]) -> Any:
        # The work is sent as bytes, or Dask would search it for Dask objects and rebuild it.
        work = cloudpickle.dumps((function, batch))
        return self._client.submit(_run, work, CODE, self._needed, pure=False)

    def collect(self, future: Any) -> list[Any] | None:
        try:
            return list(future.result())
        except KilledWorker:
            return None

    def abandon(self) -> None:
        """Do nothing: closing the client releases the futures."""


def _run(work: bytes, code: str, needed: list[str]) -> list[Any]:
    """Run a batch on a worker. The worker is checked each time, as it may have joined late."""
    worker = f"The worker on {socket.gethostname()}"
    if code != CODE:
        raise InputError(f"{worker} has relctx {CODE}.\nGive it {code} too, and restart it.")
    for path in needed:
        if not os.path.exists(path):
            raise InputError(
                f"{worker} cannot see {path}.\n"
                "Keep the pages and the warehouse on a file system that all the machines share."
            )
    return run_batch(*cloudpickle.loads(work))
