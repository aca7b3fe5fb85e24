from typing import Annotated

from typer import Option

import relctx
from relctx.cli.options import (
    AllContexts,
    By,
    Db,
    FoldBy,
    Format,
    Jobs,
    OutputFormat,
    Scheduler,
    Seed,
    Study,
)
from relctx.cli.printing import show
from relctx.cli.tables.impact import impact_table


def impact(
    by: By = None,
    all_contexts: AllContexts = False,
    study: Study = None,
    permutations: Annotated[int, Option(metavar="N", help="Shuffles of each context.")] = 199,
    fold_by: FoldBy = "content",
    seed: Seed = 1,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    db: Db = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Test whether a context's groups model relevance better than random groups."""
    rows = relctx.context_impact(
        by or [],
        db=db,
        all_contexts=all_contexts,
        study=study,
        permutations=permutations,
        fold_by=fold_by,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
    )
    show(rows, form, impact_table)
