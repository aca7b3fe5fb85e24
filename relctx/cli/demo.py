import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument

from relctx.cli.options import Format, Jobs, OutputFormat, Seed
from relctx.cli.printing import show
from relctx.cli.streams import print_message, write_output
from relctx.contexts.protocol.precompiling import compiling_meanwhile

_FOLDER = Path("relctx-demo")


def demo(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to write.")] = _FOLDER,
    seed: Seed = 1,
    jobs: Jobs = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Write a synthetic study with known effects, analyse it, and write its report."""
    with compiling_meanwhile(is_wanted=jobs != 1), _only_warnings():
        from relctx.demo import describe_demo, run_demo  # It loads the numerical libraries.

        results = run_demo(folder, seed=seed, jobs=jobs)
    description = describe_demo(results.effects, folder)
    if form is Format.TABLE:
        write_output(description)
    else:
        from relctx.cli.tables.gains import gains_table

        show(results.gains, form, gains_table)
        print_message(description.rstrip())


@contextmanager
def _only_warnings() -> Iterator[None]:
    """Leave out each step's summary, so that the demo's output fits one screen."""
    log = logging.getLogger("relctx")
    level = log.level
    log.setLevel(logging.WARNING)
    try:
        yield
    finally:
        log.setLevel(level)
