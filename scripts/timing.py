"""CPU time, as the benchmarks measure it."""

import gc
import os
import platform
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import psutil


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process on all of its threads, and of its living workers."""

    def used() -> float:
        workers = psutil.Process().children(recursive=True)
        return time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers)

    gc.collect()
    start = used()
    work()
    return used() - start


def child_cpu_seconds(
    command: Sequence[str], environment: Mapping[str, str] | None = None
) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    subprocess.run(command, env=os.environ | dict(environment or {}), check=True)
    return used() - start


def python_cpu_seconds(code: str, environment: Mapping[str, str] | None = None) -> float:
    return child_cpu_seconds([sys.executable, "-c", code], environment)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    model = next((line.split(": ")[1] for line in lines if line.startswith("model name")), "")
    return (
        f"{model or platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    )


def verdict(is_met: bool, target: str) -> bool:
    print(f"Target, {target}: {'met' if is_met else 'MISSED'}")
    return is_met
