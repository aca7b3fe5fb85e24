from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option
from typer.core import TyperCommand

import relctx
from relctx.cli.options import Db, NoHeader


class Command(TyperCommand):
    """Remembers the order of the options, because each `--on` belongs to the `--join` before it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, options = self.make_parser(ctx).parse_args(list(args))
        ctx.meta["order"] = [option.name for option in options]
        return super().parse_args(ctx, args)


def import_(
    context: Context,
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
    scale: Annotated[
        str | None, Option(metavar="GRADES", help="The grades in order: 1..5 or cold,medium,hot.")
    ] = None,
    off_scale: Annotated[
        str, Option(metavar="refuse|unjudged", help="What a value that is not on the scale does.")
    ] = "refuse",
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
    rename: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="Rename a column. May be repeated.")
    ] = None,
    rows: Annotated[
        str | None, Option(metavar="SQL", help="Read only the rows that satisfy this condition.")
    ] = None,
    unnest: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Make a row for each item of this list. May be repeated."),
    ] = None,
    name_pattern: Annotated[
        str | None,
        Option(metavar="PATTERN", help="Columns from file names, as in '{judge}_{prompt}.txt'."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Store it, although it looks personal. May be repeated."),
    ] = None,
    join: Annotated[
        list[Path] | None,
        Option(metavar="TABLE", help="Add this table's columns. May be repeated."),
    ] = None,
    on: Annotated[
        list[str] | None,
        Option(metavar="LEFT=RIGHT", help="The key of the --join before it. May be repeated."),
    ] = None,
    qrels: Annotated[
        Path | None, Option(metavar="FILE", help="TREC qrels that grade each topic and page.")
    ] = None,
    queries: Annotated[
        Path | None, Option(metavar="FILE", help="The topics' queries: a table, or TREC topics.")
    ] = None,
    language: Annotated[
        str | None,
        Option(metavar="NAME", help="Of the queries, such as german. Default: from the texts."),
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
    from relctx.arguments import as_assignments  # It loads the numerical libraries.

    assignments = partial(as_assignments, allows_blanks=True)
    keys = _keys_by_join(on or [], context.meta["order"])
    if stack and len(stack) > 1:
        raise relctx.InputError("--stack is given twice.\nList all the columns in one --stack.")
    relctx.import_judgements(
        file,
        db=db,
        study=study,
        columns=assignments("column", column or [], "ROLE=NAME, as in page=doc"),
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
        on=[assignments("on", key, "LEFT=RIGHT, as in user_id=id") for key in keys],
        scale=scale,
        off_scale=off_scale,
        keep=keep or [],
        rename=assignments("rename", rename or [], "OLD=NEW, as in q1=grade"),
        rows=rows,
        unnest=unnest or [],
        name_pattern=name_pattern,
        queries=queries,
        language=language,
    )


def _keys_by_join(keys: list[str], order: list[str]) -> list[list[str]]:
    """Give each `--join` the `--on` options that follow it. `order` names the options as typed."""
    by_join: list[list[str]] = []
    remaining = iter(keys)
    for option in order:
        if option == "join":
            by_join.append([])
        elif option == "on":
            if not by_join:
                raise relctx.InputError(
                    "--on has no --join before it.\nWrite --join TABLE --on LEFT=RIGHT."
                )
            by_join[-1].append(next(remaining))
    return by_join
