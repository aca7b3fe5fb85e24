import relctx
from relctx.cli import options
from relctx.cli.printing import show


def groups(
    by: options.By = None,
    all_contexts: options.AllContexts = False,
    study: options.Study = None,
    where: options.Where = None,
    derive: options.Derive = None,
    relevant: options.Relevant = None,
    db: options.Db = None,
    form: options.OutputFormat = options.Format.TABLE,
) -> None:
    """Describe each group: its judgements, units, rate, agreement and documents."""
    from relctx.cli.tables.groups import groups_table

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
