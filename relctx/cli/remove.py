from typing import Annotated

from typer import Option

import relctx
from relctx.cli.options import Db, Format, OutputFormat
from relctx.cli.printing import show


def remove(
    study: Annotated[
        list[str] | None, Option(metavar="NAME", help="A study's judgements. May be repeated.")
    ] = None,
    run: Annotated[
        list[int] | None, Option(metavar="ID", help="A run and its results. May be repeated.")
    ] = None,
    missing_pages: Annotated[
        bool, Option("--missing-pages", help="The pages whose files are gone.")
    ] = False,
    pages: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="The pages of a file, folder or archive. May be repeated."),
    ] = None,
    db: Db = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Remove studies, runs or pages from the warehouse. Your files stay."""
    removed = relctx.remove_data(
        db=db, study=study or (), run=run or (), missing_pages=missing_pages, pages=pages or ()
    )
    if len(removed) or form is not Format.TABLE:
        show(removed, form)
