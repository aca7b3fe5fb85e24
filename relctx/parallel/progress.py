"""The progress line on standard error, which appears when nothing was printed for a while."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from shutil import get_terminal_size
from typing import TypeVar

Item = TypeVar("Item")

COMPILING = "Compiling the model code, once for this machine"
PATIENCE = 1.5
"""The seconds of silence after which the line appears. Starting Python adds to the first wait."""
_TICK = 0.2
_LOG_EVERY = 30
"""The seconds after which a file or a pipe gets another line for the same step."""


@dataclass(eq=False)
class Step:
    """Something that the user waits for."""

    label: str
    total: int | None = None
    done: int = 0
    started: float = field(default_factory=time.monotonic)

    def describe(self, now: float) -> str:
        seconds = now - self.started
        if self.total is None:
            return f"{self.label} ({seconds:.0f} s)"
        text = f"{self.label}: {self.done} of {self.total} ({seconds:.0f} s"
        if 0 < self.done < self.total:
            text += f", about {seconds * (self.total / self.done - 1):.0f} s left"
        return text + ")"


class ProgressLine:
    """Describes the innermost step. A terminal gets one line that is rewritten and then erased."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.is_on = False
        self._lock = threading.RLock()
        self._last_output = time.monotonic()
        self._logged: Step | None = None
        self._width = 0

    def tick(self, now: float) -> None:
        """Write the line if it is due."""
        with self._lock:
            silence = now - self._last_output
            if not self.steps or silence < PATIENCE:
                return
            current = self.steps[-1]
            if sys.stderr.isatty():
                text = current.describe(now)[: get_terminal_size().columns - 1]
                _write("\r" + text.ljust(self._width))
                self._width = len(text)
            elif current is not self._logged or silence >= _LOG_EVERY:
                _write(current.describe(now) + "\n")
                self._logged, self._last_output = current, now

    @contextmanager
    def step(self, label: str, total: int | None = None) -> Iterator[Step]:
        """Name what the user is waiting for."""
        current = Step(label, total)
        with self._lock:
            self.steps.append(current)
        try:
            yield current
        finally:
            with self._lock:
                self.steps.remove(current)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Keep the line out of the way while something else is printed."""
        with self._lock:
            if self._width:
                _write("\r" + " " * self._width + "\r")
            self._width, self._logged = 0, None
            try:
                yield
            finally:
                self._last_output = time.monotonic()

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Keep the line up to date, from a thread."""
        has_ended = threading.Event()

        def keep_ticking() -> None:
            while not has_ended.wait(_TICK):
                self.tick(time.monotonic())

        thread = threading.Thread(target=keep_ticking, daemon=True)
        self.is_on, self._last_output = True, time.monotonic()
        thread.start()
        try:
            yield
        finally:
            has_ended.set()
            thread.join()
            with self.hidden():
                self.is_on = False


PROGRESS = ProgressLine()


def with_progress(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """Yield the items, and count them. A Python program shows the count only in a terminal."""
    needs_line = not PROGRESS.is_on and sys.stderr is not None and sys.stderr.isatty()
    with PROGRESS.shown() if needs_line else nullcontext(), PROGRESS.step(label, total) as step:
        for item in items:
            yield item
            step.done += 1


def _write(text: str) -> None:
    with suppress(OSError):  # Work goes on if nobody can read the line.
        print(text, end="", file=sys.stderr, flush=True)
