from functools import partial
from typing import Annotated

from typer import Option

import relctx
from relctx.cli import options
from relctx.cli.printing import show


def contexts(
    by: options.By = None,
    all_contexts: options.AllContexts = False,
    study: options.Study = None,
    where: options.Where = None,
    derive: options.Derive = None,
    relevant: options.Relevant = None,
    features: options.Features = None,
    model: options.Model = "aode",
    folds: Annotated[int, Option(metavar="N", help="Folds of the cross-validation.")] = 10,
    repeats: options.Repeats = 10,
    inner_repeats: Annotated[
        int, Option(metavar="N", help="Repeats of the cross-validation that selects features.")
    ] = 1,
    fold_by: options.FoldBy = "auto",
    shuffle_labels: options.ShuffleLabels = False,
    thesis: Annotated[
        bool,
        Option(
            "--thesis",
            help="Show the thesis's optimistic gain. With --fold-by content, follow its protocol.",
        ),
    ] = False,
    seed: options.Seed = 1,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    db: options.Db = None,
    form: options.OutputFormat = options.Format.TABLE,
) -> None:
    """Measure how well each feature category predicts relevance in each group."""
    from relctx.cli.tables.gains import gains_table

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
        where=where,
        derive=derive or [],
        relevant=relevant,
        features=features or [],
        thesis=thesis,
    )
    show(gains, form, partial(gains_table, thesis=thesis))
