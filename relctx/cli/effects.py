from typing import Annotated

from typer import Option

from relctx.cli import options, printing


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
        Option(metavar="COLUMN", help="A further unit to generalise over, such as a school."),
    ] = None,
    fixed: options.Fixed = None,
    order: Annotated[
        list[str] | None,
        Option(metavar="CONTEXT=A,B,C", help="The order of a context's groups, for its trend."),
    ] = None,
    reference: Annotated[
        list[str] | None,
        Option(metavar="CONTEXT=GROUP", help="Compare each group with this one only."),
    ] = None,
    interaction: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Test whether the effect of A depends on B."),
    ] = None,
    outcome: Annotated[
        str,
        Option(metavar="COLUMN", help="relevant, grade, or a column of numbers or of yes and no."),
    ] = "relevant",
    resamples: options.Resamples = 4999,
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
    from relctx.cli.tables.effects import effects_as_latex, effects_tables
    from relctx.contexts.effects.analysis import TABLES, effect_tables
    from relctx.contexts.effects.settings import effect_settings
    from relctx.parallel import Workers

    require_one_of("show", show, TABLES)
    settings = effect_settings(
        adjust=adjust or [],
        cluster=cluster or [],
        fixed=fixed or [],
        order=order or [],
        reference=reference or [],
        interaction=interaction or [],
        outcome=outcome,
        resamples=resamples,
    )
    choices = as_choices(where, derive or [], relevant, features or [])
    tables = effect_tables(
        by or [],
        db=db,
        all_contexts=all_contexts,
        study=study,
        settings=settings,
        seed=seed,
        workers=Workers(jobs, scheduler),
        choices=choices,
    )
    if show == "summary":
        printing.show(
            tables[show],
            form,
            lambda _: effects_tables(tables, settings, choices.where),
            lambda _: effects_as_latex(tables, settings, choices.where),
        )
    else:
        printing.show(tables[show], form)
