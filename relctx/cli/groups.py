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
    arguments = options.given(locals())
    from relctx.cli.tables.groups import groups_table

    rows = relctx.context_groups(**arguments)
    show(rows, form, groups_table)
