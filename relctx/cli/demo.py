from pathlib import Path
from typing import Annotated

from typer import Argument

from relctx.cli.options import Format, Jobs, OutputFormat, Seed
from relctx.cli.printing import show
from relctx.cli.streams import write_output
from relctx.cli.tables.effects import effects_tables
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

    gains, impact, effects = run_demo(folder, seed=seed, jobs=jobs)
    show(gains, form, gains_table)
    if form is Format.TABLE:
        write_output("\n")
        show(impact, form, impact_table)
        found = effects["summary"].query("significant")
        asked = len(effects["summary"])
        write_output(f"\n`relctx effects` answers yes to {len(found)} of its {asked} questions.\n")
        show(found, form, lambda rows: effects_tables(effects | {"summary": rows}))
    explain_demo(folder)
