from typing import Annotated

from typer import Option

from relctx.cli import options, printing
from relctx.cli.tables.effects import effects_tables


def effects(
    by: options.By = None,
    all_contexts: options.AllContexts = False,
    study: options.Study = None,
    where: options.Where = None,
    derive: options.Derive = None,
    relevant: options.Relevant = None,
    features: options.Features = None,
    adjust: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Compare groups within its levels. May be repeated."),
    ] = None,
    cluster: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A further unit to generalise over, such as host or query."),
    ] = None,
    outcome: Annotated[
        str, Option(metavar="relevant|grade", help="The binary judgement, or the ordered grade.")
    ] = "relevant",
    resamples: Annotated[int, Option(metavar="N", help="Sign flips behind each p-value.")] = 4999,
    show: Annotated[
        str, Option(metavar="TABLE", help="summary, rates, slopes or contrasts.")
    ] = "summary",
    seed: options.Seed = 1,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    db: options.Db = None,
    form: options.OutputFormat = options.Format.TABLE,
) -> None:
    """Test what a context changes: how often pages are judged relevant, and which pages."""
    # These load the numerical libraries.
    from relctx.arguments import as_choices, require_one_of
    from relctx.contexts.effects.analysis import TABLES, effect_tables
    from relctx.parallel import Workers

    require_one_of("show", show, TABLES)
    tables = effect_tables(
        by or [],
        db=db,
        all_contexts=all_contexts,
        study=study,
        adjust=adjust or [],
        cluster=cluster or [],
        outcome=outcome,
        resamples=resamples,
        seed=seed,
        workers=Workers(jobs, scheduler),
        choices=as_choices(where, derive or [], relevant, features or []),
    )
    if show == "summary":
        printing.show(tables[show], form, lambda _: effects_tables(tables))
    else:
        printing.show(tables[show], form)
