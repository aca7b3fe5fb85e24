from typing import Annotated

from typer import Option

import relctx
from relctx.cli import options
from relctx.cli.printing import show
from relctx.output.formats import as_latex


def plan(
    participants: Annotated[str, Option(metavar="A,B", help="The sizes to try.")] = "12,24,48",
    difference: Annotated[float, Option(metavar="D", help="The effect, in log odds.")] = 1.0,
    question: Annotated[
        str, Option(metavar="NAME", help="preference, rate, association, trend or interaction.")
    ] = "preference",
    by: Annotated[
        str | None, Option(metavar="CONTEXT", help="Take the stored study as the pilot.")
    ] = None,
    interaction: Annotated[
        str | None, Option(metavar="A,B", help="Plan for the interaction of the pilot's A and B.")
    ] = None,
    study: Annotated[str | None, Option(metavar="NAME", help="The pilot, if several fit.")] = None,
    where: options.Where = None,
    derive: options.Derive = None,
    relevant: options.Relevant = None,
    features: options.Features = None,
    outcome: Annotated[
        str,
        Option(metavar="COLUMN", help="relevant, grade, a pilot's column, or without one, time."),
    ] = "relevant",
    fixed: options.Fixed = None,
    order: Annotated[
        list[str] | None, Option(metavar="CONTEXT=A,B,C", help="The order of the pilot's groups.")
    ] = None,
    reference: Annotated[
        list[str] | None,
        Option(metavar="CONTEXT=GROUP", help="Plan for one group's contrast with this one."),
    ] = None,
    design: Annotated[
        str | None, Option(metavar="between|within", help="Without a pilot. Default: between.")
    ] = None,
    judgements: Annotated[
        int | None, Option(metavar="N", help="Of each participant, without a pilot. Default: 40.")
    ] = None,
    groups: Annotated[
        int | None, Option(metavar="N", help="Without a pilot. Default: 2, and 3 for a trend.")
    ] = None,
    topics: Annotated[int | None, Option(metavar="N", help="Without a pilot. Default: 4.")] = None,
    topic_sd: Annotated[
        float, Option(metavar="SD", help="How much the effect varies among sampled topics.")
    ] = 0.25,
    time_sd: Annotated[
        float | None, Option(metavar="SD", help="Without a pilot: the spread of the log of time.")
    ] = None,
    trials: Annotated[int, Option(metavar="N", help="Simulated studies of each size.")] = 200,
    seed: options.Seed = 1,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    db: options.Db = None,
    form: options.OutputFormat = options.Format.TABLE,
) -> None:
    """Estimate how many participants a study needs for `effects` to find an effect."""
    from relctx.cli.tables.plan import plan_table

    rows = relctx.plan_study(
        participants,
        difference=difference,
        question=question,
        by=by,
        db=db,
        study=study,
        design=design,
        judgements=judgements,
        trials=trials,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        where=where,
        derive=derive or [],
        relevant=relevant,
        features=features or [],
        groups=groups,
        topics=topics,
        topic_sd=topic_sd,
        time_sd=time_sd,
        outcome=outcome,
        fixed=fixed or [],
        order=order or [],
        reference=reference or [],
        interaction=interaction or [],
    )
    show(rows, form, plan_table, as_latex)
