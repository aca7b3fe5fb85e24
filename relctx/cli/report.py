from pathlib import Path
from typing import Annotated

from typer import Option

import relctx
from relctx.cli.options import Db, Force


def report(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.html", help="The page to write.")
    ] = Path("report.html"),
    tables: Annotated[
        Path | None, Option(metavar="DIR", help="Also write LaTeX, CSV and PDF figures there.")
    ] = None,
    study: Annotated[str | None, Option(metavar="NAME", help="Only this study.")] = None,
    run: Annotated[
        list[int] | None,
        Option(metavar="ID", help="Only this run. May be repeated. Default: all current runs."),
    ] = None,
    title: Annotated[str, Option(metavar="TEXT", help="The heading.")] = "Relevance in context",
    thesis: Annotated[
        bool, Option("--thesis", help="Add the thesis's tables, whose gains are optimistic.")
    ] = False,
    force: Force = False,
    db: Db = None,
) -> None:
    """Write the stored results as one self-contained HTML page."""
    relctx.write_report(
        output,
        db=db,
        tables=tables,
        study=study,
        runs=run or (),
        title=title,
        force=force,
        thesis=thesis,
    )
