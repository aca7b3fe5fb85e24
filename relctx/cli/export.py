from typing import Annotated

from typer import Argument

import relctx
from relctx.cli.options import Db, Format, OutputFormat
from relctx.cli.printing import show


def export(
    folder: Annotated[str, Argument(metavar="DIR", help="Where to write the files.")],
    db: Db = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Write each of the warehouse's views to a Parquet file."""
    show(relctx.export_parquet(folder, db=db), form)
