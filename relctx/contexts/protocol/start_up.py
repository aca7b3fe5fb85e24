"""Getting the kernels and the workers ready, and how much work repays starting a worker."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import scipy  # It loads a subpackage on first use.

from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.modelling import DEFAULT_MODEL
from relctx.contexts.protocol.precompiling import wait_for_compiler
from relctx.contexts.protocol.split import BINS, call_every_kernel
from relctx.learning.frequency_cuts import equal_frequency_cuts
from relctx.parallel import Workers
from relctx.parallel.compiling import announcing_compilation

_DOCUMENTS_PER_START_UP = ContextVar("documents", default=20_000)
"""How many documents, times repeats, can be analysed in the time that a process takes to start."""
_DOCUMENTS_PER_EARLY_START = 2_000
"""The same for a process that has loaded the libraries already."""
_JUDGEMENTS_PER_EARLY_WORKER = 500


def compile_kernels() -> None:
    """Have the kernels compiled once, and not in every worker."""
    if not wait_for_compiler():
        with announcing_compilation():
            call_every_kernel()


def min_tasks_per_process(documents: float, settings: Settings) -> int:
    """How many tasks, each with so many documents, make it worthwhile to start a process."""
    if settings.model != DEFAULT_MODEL:
        return 1
    return math.ceil(_DOCUMENTS_PER_START_UP.get() / max(1, documents * settings.repeats))


@contextmanager
def starting_workers_early(workers: Workers, judgements: int) -> Iterator[None]:
    """Let workers load the libraries while this process does other work before the modelling."""
    if not workers.prepare(_load_libraries, judgements // _JUDGEMENTS_PER_EARLY_WORKER):
        yield
        return
    usual = _DOCUMENTS_PER_START_UP.set(_DOCUMENTS_PER_EARLY_START)
    try:
        yield
    finally:
        _DOCUMENTS_PER_START_UP.reset(usual)


def _load_libraries(_: object) -> None:
    """numba loads half of itself at the first call of any kernel, so call a small one."""
    equal_frequency_cuts(np.zeros((1, 1)), BINS)
    _ = scipy.sparse.csgraph
