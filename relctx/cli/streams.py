"""Standard output and standard error, which may be a terminal, a full disk, or closed."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from relctx.output.text import visible_lines
from relctx.parallel.progress import PROGRESS


def write_output(text: str) -> None:
    """Print a result. A terminal gets control characters as escapes, and a file gets them raw."""
    try:
        with PROGRESS.hidden():
            sys.stdout.write(visible_lines(text) if sys.stdout.isatty() else text)
            sys.stdout.flush()  # Keeps results and messages in order where both go to one file.
    except OSError as error:
        error.filename = "Standard output"
        raise


def print_message(text: str) -> None:
    """Print a message, which may quote users' text. Work goes on if nobody can read it."""
    try:
        with PROGRESS.hidden():
            print(visible_lines(text), file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr.fileno())


@contextmanager
def standard_streams() -> Iterator[None]:
    """Prepare both streams, and afterwards drop any output that could not be written."""
    if sys.stdout is None:  # It is closed. Its stand-in is read-only, so printing a result fails.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows' default lacks many characters.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        yield
    finally:
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:
                _discard(stream.fileno())


def _discard(descriptor: int) -> None:
    """Python flushes a stream again as it exits, and would print the failure of that."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)
