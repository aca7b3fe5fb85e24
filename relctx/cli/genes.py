from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import relctx
from relctx.cli import printing
from relctx.cli.options import Format, Jobs, OutputFormat, Scheduler, Scheme, Seed, ShuffleLabels
from relctx.cli.tables.layout import plain_table


def genes(
    matrix: Annotated[
        Path, Argument(metavar="MATRIX", help="Expression values, with samples in rows or columns.")
    ],
    method: Annotated[
        str, Option(metavar="A,B", help="lfss, lfss-ve, anova or abduction. Settings may follow.")
    ] = "lfss-ve",
    target: Annotated[
        str | None, Option(metavar="NAME", help="The column or row of classes. Default: the last.")
    ] = None,
    labels: Annotated[
        Path | None, Option(metavar="TABLE", help="A separate table of the samples' classes.")
    ] = None,
    samples: Annotated[
        str | None, Option(metavar="rows|columns", help="Whether samples are rows or columns.")
    ] = None,
    leave_out: Annotated[
        list[str] | None, Option(metavar="CLASS", help="A class to classify but not to train on.")
    ] = None,
    classify: Annotated[
        Path | None, Option(metavar="MATRIX", help="More samples to classify, with the same genes.")
    ] = None,
    duplicates: Annotated[
        str, Option(metavar="refuse|first|keep", help="What to do if a sample occurs twice.")
    ] = "refuse",
    scheme: Scheme = "cv:3x10",
    reject_below: Annotated[
        float, Option(metavar="P", help="Leave a sample unclassified below this probability.")
    ] = 0,
    shuffle_labels: ShuffleLabels = False,
    show: Annotated[
        str, Option(metavar="TABLE", help="What to print: summary, confusion, genes or samples.")
    ] = "summary",
    seed: Seed = 1,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Select genes that tell classes of samples apart, and test them on held-out samples."""
    from relctx.cli.tables.genes import genes_table

    rows = relctx.select_genes(
        matrix,
        method,
        target=target,
        labels=labels,
        samples=samples,
        leave_out=leave_out or [],
        classify=classify,
        duplicates=duplicates,
        scheme=scheme,
        reject_below=reject_below,
        shuffle_labels=shuffle_labels,
        show=show,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
    )
    printing.show(rows, form, genes_table if show == "summary" else plain_table)
