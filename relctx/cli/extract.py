from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import relctx
from relctx.cli.options import Db, Jobs


def extract(
    paths: Annotated[list[Path], Argument(help="Folders of saved pages, or single pages.")],
    urls: Annotated[
        Path | None, Option(metavar="TABLE", help="A table with the columns file and url.")
    ] = None,
    db: Db = None,
    jobs: Jobs = None,
) -> None:
    """Compute the features of saved pages. Unchanged pages are skipped."""
    relctx.extract_pages(paths, db=db, urls=urls, jobs=jobs)
