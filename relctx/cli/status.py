import relctx
from relctx.cli.options import Db, Format, OutputFormat
from relctx.cli.printing import show


def status(db: Db = None, form: OutputFormat = Format.TABLE) -> None:
    """Show what is stored, which judgements match no page, and which contexts exist."""
    from relctx.cli.tables.status import status_table

    show(relctx.study_status(db=db), form, status_table)
