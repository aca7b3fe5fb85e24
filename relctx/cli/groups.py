import relctx
from relctx.cli.options import (
    AllContexts,
    By,
    Db,
    Derive,
    Format,
    OutputFormat,
    Relevant,
    Study,
    Where,
)
from relctx.cli.printing import show
from relctx.cli.tables.groups import groups_table


def groups(
    by: By = None,
    all_contexts: AllContexts = False,
    study: Study = None,
    where: Where = None,
    derive: Derive = None,
    relevant: Relevant = None,
    db: Db = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Describe each group: its judgements, units, rate, agreement and documents."""
    rows = relctx.context_groups(
        by or [],
        db=db,
        all_contexts=all_contexts,
        study=study,
        where=where,
        derive=derive or [],
        relevant=relevant,
    )
    show(rows, form, groups_table)
