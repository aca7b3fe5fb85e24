from typing import Annotated

from typer import Option

import relctx
from relctx.cli import options
from relctx.cli.printing import show


def impact(
    by: options.By = None,
    all_contexts: options.AllContexts = False,
    study: options.Study = None,
    where: options.Where = None,
    derive: options.Derive = None,
    relevant: options.Relevant = None,
    features: options.Features = None,
    permutations: Annotated[int, Option(metavar="N", help="Shuffles of each context.")] = 199,
    repeats: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Cross-validations of the study's own groups. Default: as many as shuffles.",
        ),
    ] = None,
    fold_by: options.FoldBy = "auto",
    seed: options.Seed = 1,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    db: options.Db = None,
    form: options.OutputFormat = options.Format.TABLE,
) -> None:
    """Test whether a context's groups model relevance better than random groups.

    This does not test whether the groups' rates of relevance differ. `relctx effects` does.
    """
    from relctx.cli.tables.impact import impact_table

    rows = relctx.context_impact(
        by or [],
        db=db,
        all_contexts=all_contexts,
        study=study,
        permutations=permutations,
        repeats=repeats,
        fold_by=fold_by,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        where=where,
        derive=derive or [],
        relevant=relevant,
        features=features or [],
    )
    show(rows, form, impact_table)
