"""Running a benchmark or a simulation as a program, and reporting its results."""

import inspect
import logging
import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import wraps
from pathlib import Path

import typer

Verdicts = Iterator[bool]
"""Whether each target was met."""


def run(main: Callable[..., Verdicts | None]) -> None:
    """Call `main` with the command line's arguments, and exit with an error if it misses a target.

    It works in a temporary folder, which also holds the default warehouse.
    """

    @wraps(main)
    def command(**given: object) -> None:
        paths = {name: path.absolute() for name, path in given.items() if isinstance(path, Path)}
        os.environ.pop("RELCTX_DB", None)
        logging.disable()
        print(_machine(), flush=True)
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            verdicts = list(main(**given | paths) or [])
        sys.exit(not all(verdicts))

    command.__doc__ = f"{sys.modules[main.__module__].__doc__}\n\n{inspect.getdoc(main) or ''}"
    typer.run(command)


def verdict(is_met: bool, target: str) -> bool:
    """Print whether a target was met, and return `is_met`."""
    print(f"Target, {target}: {'met' if is_met else 'MISSED'}")
    return is_met


def _machine() -> str:
    """Describe the processor and the version of Python."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    model = next((line.split(": ")[1] for line in lines if line.startswith("model name")), "")
    return (
        f"{model or platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    )
