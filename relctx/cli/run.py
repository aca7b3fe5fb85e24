from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import relctx
from relctx.cli import options, printing
from relctx.cli.tables.findings import findings_as_latex, findings_table

_FILE = Path("study.toml")


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="The study file, or its folder.")] = _FILE,
    force: Annotated[
        bool, Option("--force", help="Also replace files that relctx did not write.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    db: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="The warehouse. Default: $RELCTX_DB, else relctx.duckdb beside FILE.",
        ),
    ] = None,
    form: options.OutputFormat = options.Format.TABLE,
) -> None:
    """Do all that a study file says, and write its report and its paper."""
    findings = relctx.run_study(file, db=db, force=force, jobs=jobs, scheduler=scheduler)
    printing.show(findings, form, findings_table, findings_as_latex)
