"""The `relctx` program: its commands, and how it prints messages and errors."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, NoReturn

from typer import Exit, Option, Typer

from relctx.cli.streams import print_message, standard_streams, write_output
from relctx.parallel.progress import PROGRESS
from relctx_files.errors import InputError, MachineError

_COMMANDS = (
    "demo init run extract import_ status groups effects contexts impact judges plan report score "
    "sql export remove features compare genes"
)
"""In the order of `--help`. Each names a module of this package, and the function in it."""


def _print_version(is_asked: bool) -> None:
    if is_asked:
        write_output(f"relctx {version('relctx')}\n")
        raise Exit


def _options(
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Declare the options that come before a command's name."""


def app_for(arguments: list[str]) -> Typer:
    """The program. If the arguments name a command, only that one is loaded."""
    app = Typer(
        help="How well page features predict relevance in each search context.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        callback=_options,
    )
    commands = {name.rstrip("_"): name for name in _COMMANDS.split()}
    for command in commands.keys() & arguments[:1] or commands:
        module = import_module(f"relctx.cli.{commands[command]}")
        function = getattr(module, commands[command])
        app.command(command, cls=getattr(module, "Command", None))(function)
    return app


class _Messages(logging.Handler):
    """Prints the messages of the `relctx` logger to standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print_message(prefix + record.getMessage())


def main(arguments: list[str] | None = None, *, progress: bool = False) -> None:
    """Run the program, with a progress line during each wait if `progress` is true.

    Bad input prints its message and exits with the status 2. A failure of the machine or the
    cluster exits with 1. Any other exception is a bug in relctx, and keeps its traceback.
    """
    log, handler = logging.getLogger("relctx"), _Messages()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    words = sys.argv[1:] if arguments is None else arguments
    # typer prints help by itself, and would not erase the line first.
    has_line = progress and bool(words) and not {"--help", "--version"} & set(words)
    try:
        with standard_streams(), _progress_line() if has_line else nullcontext():
            app_for(words)(arguments, prog_name="relctx")
    except InputError as error:
        _fail(str(error), 1 if isinstance(error, MachineError) else 2)
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        sys.exit(1)
    except OSError as error:
        if error.errno is None:
            raise
        where = f"{error.filename}: " if error.filename else ""
        _fail(f"{where}{error.strerror}.\nCheck the paths, their permissions and free space.", 1)
    except MemoryError:
        _fail("There is not enough memory.\nAsk for less at once, such as fewer repeats.", 1)
    finally:
        log.removeHandler(handler)


@contextmanager
def _progress_line() -> Iterator[None]:
    with PROGRESS.shown(), PROGRESS.step("Working"):
        yield


def _fail(message: str, status: int) -> NoReturn:
    print_message(f"Error: {message}")
    sys.exit(status)
