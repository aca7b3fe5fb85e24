from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import relctx
from relctx.cli.options import Db, NoHeader


def import_(
    file: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="A table (CSV, Excel, Parquet, JSON Lines), qrels or a log. Several files, a "
            "folder or a zip are one log.",
        ),
    ],
    study: Annotated[
        str | None, Option(metavar="NAME", help="The study's name. Default: the file's stem.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(
            metavar="ROLE=NAME",
            help="A role's column, as in page=doc or topic=task. May be repeated.",
        ),
    ] = None,
    relevant: Annotated[
        str | None, Option(metavar="GRADES", help="The relevant grades: hot,medium or '>=2'.")
    ] = None,
    unjudged: Annotated[
        list[str] | None,
        Option(metavar="VALUES", help="Grades that mean no answer, such as -999,999."),
    ] = None,
    stack: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=COLUMNS",
            help="Several columns of grades, as in phase=before,after. Their headers become the "
            "values of the context NAME.",
        ),
    ] = None,
    no_header: NoHeader = False,
    join: Annotated[
        list[Path] | None,
        Option(metavar="TABLE", help="Join this table on shared columns. May be repeated."),
    ] = None,
    qrels: Annotated[
        Path | None, Option(metavar="FILE", help="TREC qrels that grade each topic and page.")
    ] = None,
    mapping: Annotated[
        str | None, Option(metavar="FILE", help="For an event log: a TOML file, or searchx.")
    ] = None,
    feature: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Predict from this column too. May be repeated."),
    ] = None,
    page_features: Annotated[
        Path | None, Option(metavar="TABLE", help="Features of your own, with a row for each page.")
    ] = None,
    date_order: Annotated[
        str | None, Option(metavar="dmy|mdy", help="How to read a date such as 03/04/2025.")
    ] = None,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Leave out bad rows instead of stopping.")
    ] = False,
    db: Db = None,
) -> None:
    """Import judgements as a study. It replaces any study of the same name."""
    if stack and len(stack) > 1:
        raise relctx.InputError("--stack is given twice.\nList all the columns in one --stack.")
    relctx.import_judgements(
        file,
        db=db,
        study=study,
        columns=dict(map(_role_and_name, column or [])),
        relevant=relevant,
        date_order=date_order,
        skip_bad_rows=skip_bad_rows,
        join=join or [],
        qrels=qrels,
        mapping=mapping,
        features=feature or [],
        page_features=page_features,
        unjudged=unjudged or [],
        no_header=no_header,
        stack=stack[0] if stack else None,
    )


def _role_and_name(setting: str) -> tuple[str, str]:
    role, equals, name = setting.partition("=")
    if not equals:
        raise relctx.InputError(f'--column is "{setting}".\nWrite ROLE=NAME, as in page={setting}.')
    return role.strip(), name
