from pathlib import Path
from typing import Annotated

from typer import Option

from relctx.cli import options, printing
from relctx.output.formats import as_latex


def judges(
    reference: Annotated[
        list[str],
        Option(metavar="CONTEXT=VALUE", help="The judgements to compare with, as in judge=nist."),
    ],
    by: Annotated[
        list[str] | None,
        Option(metavar="CONTEXT", help="What makes a judge. Default: the participant."),
    ] = None,
    runs: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="TREC runs: a file, folder or archive. May be repeated."),
    ] = None,
    measure: Annotated[
        str, Option(metavar="NAME", help="The runs' measure, as ir_measures spells it.")
    ] = "nDCG@10",
    show: Annotated[
        str, Option(metavar="TABLE", help="agreement, bias, systems or confusion.")
    ] = "agreement",
    study: options.Study = None,
    where: options.Where = None,
    derive: options.Derive = None,
    relevant: options.Relevant = None,
    features: options.Features = None,
    resamples: options.Resamples = 4999,
    seed: options.Seed = 1,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    db: options.Db = None,
    form: options.OutputFormat = options.Format.TABLE,
) -> None:
    """Audit judges, such as language models: their agreement, their biases and their rankings."""
    # These load the numerical libraries.
    from relctx.arguments import as_choices
    from relctx.cli.tables.judges import judges_table
    from relctx.contexts.judges.analysis import judge_settings, judge_tables, require_table
    from relctx.parallel import Workers

    settings = judge_settings(reference, runs=runs, measure=measure, resamples=resamples)
    require_table(show, settings)
    tables = judge_tables(
        by,
        settings,
        db=db,
        study=study,
        seed=seed,
        workers=Workers(jobs, scheduler),
        choices=as_choices(where, derive or [], relevant, features or []),
    )
    printing.show(tables[show], form, lambda _: judges_table(tables, settings, show), as_latex)
