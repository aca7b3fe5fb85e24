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
from numba.core.dispatcher import Dispatcher

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
"""No kernel is passed as a value, so none needs the wrapper for that."""


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, and keep the machine code on disk if any folder can be written.

    numba's cache misses edits to a callee in another file. So a hash of the files of all
    imported kernels becomes part of the name under which this one is cached.
    """
    for other in list(function.__globals__.values()):
        if isinstance(other, Dispatcher) and other.__module__ != function.__module__:
            source = Path(inspect.getfile(other.py_func)).read_bytes()
            stamp = zlib.crc32(f"{function.__qualname__} {other.__qualname__}".encode() + source)
            function.__qualname__ = f"{function.__name__}_{stamp:x}"
    try:
        compiled = numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # A read-only install with no home folder.
        compiled = numba.njit(function, **_OPTIONS)
    return cast(Callable[P, R], compiled)


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Log one message to explain the wait, if a kernel has to be compiled."""
    with event.install_listener("numba:compile", _Announcer()):
        yield


class _Announcer(event.Listener):
    _has_logged = False

    def on_start(self, _: object) -> None:
        if not self._has_logged:
            logging.getLogger("relctx").info("Compiling the model code for this machine.")
        self._has_logged = True

    def on_end(self, _: object) -> None:
        """Do nothing. numba requires every listener to have this method."""
