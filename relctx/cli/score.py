from pathlib import Path
from typing import Annotated

from typer import Option

import relctx
from relctx.cli import options
from relctx.cli.printing import show
from relctx.cli.streams import write_output
from relctx.output.formats import as_trec_run


def score(
    by: Annotated[
        str | None, Option(metavar="CONTEXT", help="The group's context. Default: the whole study.")
    ] = None,
    group: Annotated[str | None, Option(metavar="NAME", help="The group to model.")] = None,
    study: Annotated[str | None, Option(metavar="NAME", help="The group's study.")] = None,
    where: options.Where = None,
    derive: options.Derive = None,
    relevant: options.Relevant = None,
    features: options.Features = None,
    category: Annotated[str, Option(metavar="NAME", help="The feature category.")] = "combined",
    rerank: Annotated[
        Path | None, Option(metavar="RUN", help="Print this TREC run with the log prior added.")
    ] = None,
    weight: Annotated[float, Option(metavar="W", help="The weight of the log prior.")] = 1.0,
    model: options.Model = "aode",
    repeats: options.Repeats = 10,
    fold_by: options.FoldBy = "auto",
    seed: options.Seed = 1,
    db: options.Db = None,
    form: options.OutputFormat = options.Format.TABLE,
) -> None:
    """Give each page its probability of being relevant for one group, or rerank a run by it."""
    rows = relctx.score_pages(
        by or [],
        group,
        db=db,
        study=study,
        category=category,
        rerank=rerank,
        weight=weight,
        repeats=repeats,
        fold_by=fold_by,
        seed=seed,
        model=model,
        where=where,
        derive=derive or [],
        relevant=relevant,
        features=features or [],
    )
    if rerank and form is options.Format.TABLE:
        write_output(as_trec_run(rows))
    else:
        show(rows, form)
