"""Compiling numerical loops with numba."""

import inspect
import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

import numba
from numba.core import event

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, and keep the machine code on disk if any folder can be written.

    numba's cache misses edits to a callee in another file. So the hash of each such file becomes
    part of the name under which the caller is cached.
    """
    for name in function.__code__.co_names:
        callee = getattr(function.__globals__.get(name), "py_func", function)
        if callee.__module__ != function.__module__:
            function.__qualname__ += f"_{zlib.crc32(Path(inspect.getfile(callee)).read_bytes()):x}"
    try:
        compiled = numba.njit(function, cache=True, error_model="numpy")
    except RuntimeError:  # A read-only install with no home folder.
        compiled = numba.njit(function, error_model="numpy")
    return cast(Callable[P, R], compiled)


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Explain the wait, if any kernel turns out not to be in the cache."""
    with event.install_listener("numba:compile", _Announcer()):
        yield


class _Announcer(event.Listener):
    _has_spoken = False

    def on_start(self, _: object) -> None:
        if not self._has_spoken:
            logging.getLogger("relctx").info("Compiling the model code for this machine.")
        self._has_spoken = True

    def on_end(self, _: object) -> None:
        """numba requires it of a listener."""
