"""The `relctx` program: its commands, its messages, and the one place that catches errors."""

import gc
import io
import logging
import sys
from importlib.metadata import version
from typing import Annotated

from typer import Exit, Option, Typer

from relctx.cli.compare import compare
from relctx.cli.contexts import contexts
from relctx.cli.demo import demo
from relctx.cli.export import export
from relctx.cli.extract import extract
from relctx.cli.features import features
from relctx.cli.genes import genes
from relctx.cli.groups import groups
from relctx.cli.impact import impact
from relctx.cli.import_ import import_
from relctx.cli.report import report
from relctx.cli.score import score
from relctx.cli.sql import sql
from relctx.cli.status import status
from relctx_files.errors import InputError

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
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the release.")
    ] = False,
) -> None:
    """Those before a command's name."""


for command in (
    demo,
    extract,
    import_,
    status,
    groups,
    contexts,
    impact,
    report,
    score,
    sql,
    export,
    features,
    compare,
    genes,
):
    app.command(command.__name__.rstrip("_"))(command)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        sys.stdout.flush()  # Keeps results and messages in order where both go to one file.
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A Windows pipe cannot hold all of users' text.
    gc.set_threshold(50_000)  # Python's 700 would search a large table for cycles again and again.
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
