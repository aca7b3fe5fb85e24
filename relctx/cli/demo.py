from pathlib import Path
from typing import Annotated

from typer import Argument

from relctx.cli.options import Format, Jobs, OutputFormat, Seed
from relctx.cli.printing import show
from relctx.cli.tables.gains import gains_table
from relctx.cli.tables.impact import impact_table

_FOLDER = Path("relctx-demo")


def demo(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to write.")] = _FOLDER,
    seed: Seed = 1,
    jobs: Jobs = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Write a synthetic study with known effects, analyse it, and write its report."""
    from relctx.demo import explain_demo, run_demo  # It loads the numerical libraries.

    gains, impact = run_demo(folder, seed=seed, jobs=jobs)
    show(gains, form, gains_table)
    if form is Format.TABLE:
        print()
        show(impact, form, impact_table)
    explain_demo(folder)
