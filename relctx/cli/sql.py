from typing import Annotated

from typer import Argument

import relctx
from relctx.cli.options import Db, Format, OutputFormat
from relctx.cli.printing import show


def sql(
    query: Annotated[
        str, Argument(metavar="QUERY", help='Such as "select name, images from features".')
    ],
    db: Db = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Run a read-only SQL query on the warehouse."""
    show(relctx.query(query, db=db), form)
