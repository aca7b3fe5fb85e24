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
    Repeats,
    Scheduler,
    Seed,
    ShuffleLabels,
    Study,
)
from relctx.cli.printing import show
from relctx.cli.tables.gains import gains_table


def contexts(
    by: By = None,
    all_contexts: AllContexts = False,
    study: Study = None,
    model: Annotated[str, Option(metavar="NAME", help="Any model of `relctx compare`.")] = "aode",
    folds: Annotated[int, Option(metavar="N", help="Folds of the cross-validation.")] = 10,
    repeats: Repeats = 10,
    inner_repeats: Annotated[
        int, Option(metavar="N", help="Repeats of the cross-validation that selects features.")
    ] = 1,
    fold_by: FoldBy = "content",
    shuffle_labels: ShuffleLabels = False,
    seed: Seed = 1,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    db: Db = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Measure how well each feature category predicts relevance in each group."""
    gains = relctx.context_gains(
        by or [],
        db=db,
        all_contexts=all_contexts,
        study=study,
        model=model,
        folds=folds,
        repeats=repeats,
        inner_repeats=inner_repeats,
        fold_by=fold_by,
        shuffle_labels=shuffle_labels,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
    )
    show(gains, form, gains_table)
