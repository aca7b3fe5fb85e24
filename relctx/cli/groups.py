import relctx
from relctx.cli.options import AllContexts, By, Db, Format, OutputFormat, Study
from relctx.cli.printing import show
from relctx.cli.tables.groups import groups_table


def groups(
    by: By = None,
    all_contexts: AllContexts = False,
    study: Study = None,
    db: Db = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Count the judgements and documents in each group."""
    rows = relctx.context_groups(by or [], db=db, all_contexts=all_contexts, study=study)
    show(rows, form, groups_table)
