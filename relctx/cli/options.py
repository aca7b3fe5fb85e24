"""Options that several commands share."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

from typer import Option


class Format(StrEnum):
    TABLE = auto()
    CSV = auto()
    JSON = auto()
    LATEX = auto()


Db = Annotated[
    Path | None,
    Option("--db", metavar="PATH", help="The warehouse. Default: $RELCTX_DB, else relctx.duckdb."),
]
OutputFormat = Annotated[Format, Option("--format", help="How to print the rows.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Processes to use. Default: one for each usable core.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, in place of --jobs.")
]
Seed = Annotated[int, Option(metavar="N", help="Seed of the folds and other random draws.")]
By = Annotated[
    list[str] | None,
    Option(
        metavar="CONTEXT",
        help="A context to split by. May be repeated. a,b crosses two; a:3 makes 3 ranges.",
    ),
]
AllContexts = Annotated[
    bool,
    Option("--all", help="Use every context of 2 to 12 values, and pairs large enough to model."),
]
Study = Annotated[
    str | None, Option(metavar="NAME", help="Only this study. Default: each that has the context.")
]
Model = Annotated[
    str, Option(metavar="NAME", help="pooled, which the groups share, or any model of `compare`.")
]
Repeats = Annotated[int, Option(metavar="N", help="Repeats of the cross-validation.")]
FoldBy = Annotated[
    str,
    Option(
        metavar="auto|content|host|COLUMN",
        help="What shares a fold: as the design needs, identical pages, a site, or one value.",
    ),
]
Where = Annotated[
    list[str] | None,
    Option(metavar="SQL", help="Keep the judgements that satisfy this condition. May be repeated."),
]
Derive = Annotated[
    list[str] | None,
    Option(metavar="NAME=SQL", help="Make a new context from the columns. May be repeated."),
]
Relevant = Annotated[
    str | None, Option(metavar="GRADES", help="Another threshold than the import's, as in '>=3'.")
]
Features = Annotated[
    list[str] | None,
    Option(metavar="LIST", help="Only these features or categories, separated by commas."),
]
Fixed = Annotated[
    list[str] | None,
    Option(metavar="UNIT", help="Do not generalise over topic, host or participant."),
]
Resamples = Annotated[int, Option(metavar="N", help="Sign flips behind each p-value.")]
Force = Annotated[bool, Option("--force", help="Also replace files that relctx did not write.")]
ShuffleLabels = Annotated[
    bool, Option("--shuffle-labels", help="Shuffle the labels, to see what noise alone gives.")
]
Scheme = Annotated[
    str, Option(metavar="TEXT", help="cv:REPEATSxFOLDS, holdout:REPEATSxSHARE or halves:REPEATS.")
]
NoHeader = Annotated[
    bool, Option("--no-header", help="The first row is data. Columns are named 1, 2 and so on.")
]
