from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import relctx
from relctx.cli.options import Format, Jobs, NoHeader, OutputFormat, Scheduler, Scheme, Seed
from relctx.cli.printing import show


def compare(
    data: Annotated[
        list[Path], Argument(metavar="DATA...", help="ARFF files, or tables such as CSV.")
    ],
    models: Annotated[
        str, Option(metavar="A,B", help="Models, as in nb,kdb:k=3. The first is the reference.")
    ] = "nb,aode",
    preprocess: Annotated[
        str, Option(metavar="STEPS", help="Steps for all models, as in impute,mdl or bins5.")
    ] = "none",
    scheme: Scheme = "cv:10x10",
    target: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of classes. Default: the last.")
    ] = None,
    drop: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS", help="Columns to leave out, by name or position from 1."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS", help="Columns to use as they are, though they look like ids."),
    ] = None,
    no_header: NoHeader = False,
    two_class: Annotated[
        bool, Option("--two-class", help="Merge all classes but the largest into one.")
    ] = False,
    measure: Annotated[
        str, Option(metavar="NAME", help="What the tests compare: accuracy, log_likelihood or auc.")
    ] = "accuracy",
    diagram: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw the critical-difference diagram: PDF, PNG or SVG."),
    ] = None,
    bias_variance: Annotated[
        bool, Option("--bias-variance", help="Split each error rate into bias and variance.")
    ] = False,
    seed: Seed = 1,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Compare classifiers on data sets, with significance tests."""
    from relctx.cli.tables.comparison import comparison_table

    rows = relctx.compare_models(
        data,
        models,
        preprocess=preprocess,
        scheme=scheme,
        target=target,
        drop=drop or [],
        keep=keep or [],
        no_header=no_header,
        two_class=two_class,
        measure=measure,
        diagram=diagram,
        bias_variance=bias_variance,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
    )
    show(rows, form, comparison_table)
