"""Naming numba's compiler in the progress line."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from numba.core import event

from relctx.parallel.progress import COMPILING, PROGRESS


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Explain the wait from the moment that a kernel has to be compiled, if one has."""
    with ExitStack() as steps, event.install_listener("numba:compile", _Announcer(steps)):
        yield


class _Announcer(event.Listener):
    def __init__(self, steps: ExitStack) -> None:
        self._steps, self._has_announced = steps, False

    def on_start(self, _: object) -> None:
        if not self._has_announced:
            self._steps.enter_context(PROGRESS.step(COMPILING))
        self._has_announced = True

    def on_end(self, _: object) -> None:
        """Do nothing. numba requires every listener to have this method."""
