"""The `relctx` program: its commands, and how it prints messages and errors."""

import gc
import io
import logging
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

from typer import Exit, Option, Typer

from relctx_files.errors import InputError

_COMMANDS = (
    "demo extract import_ status groups effects contexts impact plan report score sql "
    "export features compare genes"
)
"""In the order of `--help`. Each names a module of this package, and the function in it."""

app = Typer(
    help="How well page features predict relevance in each search context.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"relctx {version('relctx')}")
        raise Exit


@app.callback()
def _options(
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Declare the options that come before a command's name."""


for name in _COMMANDS.split():
    module = import_module(f"relctx.cli.{name}")
    app.command(name.rstrip("_"))(getattr(module, name))


class _Messages(logging.Handler):
    """Prints the messages of the `relctx` logger to standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.stdout.flush()  # Keeps results and messages in order where both go to one file.
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    """Run the program. Bad input prints its message and exits with the status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows' default lacks many characters.
    gc.set_threshold(50_000)  # At Python's default, garbage collection slows large tables.
    log, handler = logging.getLogger("relctx"), _Messages()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        app(arguments, prog_name="relctx")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(handler)
