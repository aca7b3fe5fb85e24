"""Compiling numerical loops with numba.

Users wait for the compiler on their first run, so keep its work small. Allocate with numpy outside
the kernel, write plain loops in place of array methods, and keep chains of calls short: a callee is
optimised again in each of its callers.
"""

import inspect
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

import numba
from numba.core.dispatcher import Dispatcher

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that neither creates nor returns an array or a list.

    It needs no reference counts, which are much of the code that numba would otherwise compile.
    """
    return _compile(function, _nrt=False)


def allocating_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that may create and return arrays and lists."""
    return _compile(function, _nrt=True)


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """Like `kernel`, for a function that only compiled code calls. Python must not call it."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Like `subroutine`, for a long function with one caller, so that it is compiled only there."""
    return _compile(function, _nrt=False, inline="always")


def _compile(function: Callable[P, R], **options: bool | str) -> Callable[P, R]:
    """Compile on first use, and keep the machine code on disk if any folder can be written.

    numba's cache misses edits to a callee in another file. So a hash of the files of all
    imported kernels becomes part of the name under which this one is cached.
    """
    for other in list(function.__globals__.values()):
        if isinstance(other, Dispatcher) and other.__module__ != function.__module__:
            source = Path(inspect.getfile(other.py_func)).read_bytes()
            stamp = zlib.crc32(f"{function.__qualname__} {other.__qualname__}".encode() + source)
            function.__qualname__ = f"{function.__name__}_{stamp:x}"
    # No kernel is passed as a value, which the C wrapper is for. Without the GIL, the progress line
    # goes on during a long kernel.
    jit = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True, nogil=True, **options)
    try:
        compiled = jit(function, cache=True)
    except RuntimeError:  # A read-only install with no home folder.
        compiled = jit(function)
    return cast(Callable[P, R], compiled)
