from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from relctx.cli import options, printing

_FILE = Path("study.toml")


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="The study file, or its folder.")] = _FILE,
    force: options.Force = False,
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
    # These load the numerical libraries.
    from relctx.cli.tables.findings import findings_as_latex, findings_table
    from relctx.parallel import Workers
    from relctx.study.auditing import audit_findings
    from relctx.study.running import study_results

    results = study_results(file, db=db, force=force, workers=Workers(jobs, scheduler))
    table = partial(findings_table, audits=audit_findings(results.description, results.db))
    printing.show(results.findings, form, table, findings_as_latex)
