"""Time and memory, as the benchmarks measure them."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import psutil

Command = list[str | Path]

RELCTX: Command = [sys.executable, "-c", "from relctx.cli.start import main; main()"]

# A program inherits its parent's peak memory, so this small process starts the measured one.
_WATCHER = """
import pathlib, resource, subprocess, sys
status = subprocess.run(sys.argv[2:]).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
pathlib.Path(sys.argv[1]).write_text(f"{used.ru_utime + used.ru_stime} {used.ru_maxrss}")
sys.exit(status)
"""


class Usage(NamedTuple):
    """The CPU seconds, wall seconds and memory that a command used."""

    cpu: float
    wall: float
    peak_mb: float
    """The peak memory of the command's largest process."""

    def __str__(self) -> str:
        return f"{self.cpu:.1f} s of CPU, {self.wall:.1f} s in all, {self.peak_mb:.0f} MB"


def cpu_seconds(work: Callable[[], object]) -> float:
    """Return the CPU time of `work`, in all threads of this process and in its live workers."""

    def used() -> float:
        workers = psutil.Process().children(recursive=True)
        return time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers)

    gc.collect()
    start = used()
    work()
    return used() - start


def measure(
    command: Sequence[str | Path],
    environment: Mapping[str, str] | None = None,
    output: IO[bytes] | None = None,
    refusal: str | None = None,
) -> Usage:
    """Run a command, and return what it and its workers used.

    Exit if the command fails, unless it refuses its input with the words `refusal`.
    """
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-c", _WATCHER, report.name, *command],
            env=os.environ | dict(environment or {}),
            stdout=output or subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        is_refused = done.returncode == 2 and refusal is not None and refusal in done.stderr
        if done.returncode and not is_refused:
            sys.exit(done.stderr)
        cpu, peak = map(float, report.read().split())
    return Usage(cpu, time.perf_counter() - start, megabytes(peak))


def megabytes(max_rss: float) -> float:
    """Convert `ru_maxrss`, which is in bytes on macOS and in kilobytes on Linux."""
    return max_rss * (1 if sys.platform == "darwin" else 1024) / 1e6


def python_cpu_seconds(code: str, environment: Mapping[str, str] | None = None) -> float:
    return measure([sys.executable, "-c", code], environment).cpu
