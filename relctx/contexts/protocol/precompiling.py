"""Compiling the kernels in another process, while this one loads libraries and reads files."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from relctx.parallel.progress import COMPILING, PROGRESS

_PROGRAM = """
import gc, os
gc.disable()
from relctx.contexts.protocol.split import call_every_kernel
call_every_kernel()
os._exit(0)
"""
"""The process is short-lived, so it spends no time on collecting garbage or cleaning up."""

_compilers: list[subprocess.Popen[bytes]] = []


@contextmanager
def compiling_meanwhile(*, is_wanted: bool) -> Iterator[None]:
    """Fill the kernels' cache from another process. If it fails, they are compiled as usual."""
    if _compilers or not is_wanted:
        yield
        return
    # -P keeps the working folder's files from being imported.
    command = [sys.executable, "-P", "-c", _PROGRAM]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as compiler:
        _compilers.append(compiler)
        try:
            yield
        finally:
            _compilers.remove(compiler)
            compiler.kill()


def wait_for_compiler() -> bool:
    """Wait for the process of `compiling_meanwhile`. Return whether there was one that finished."""
    with PROGRESS.step(COMPILING):
        return any(compiler.wait() == 0 for compiler in _compilers)
