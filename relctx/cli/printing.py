"""Printing a command's result to standard output."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from relctx.cli.options import Format
from relctx.cli.streams import write_output
from relctx.cli.tables.layout import plain_table
from relctx.output.formats import as_csv, as_json, as_latex
from relctx.output.paper_columns import analysis_as_latex
from relctx.parallel.progress import PROGRESS

if TYPE_CHECKING:
    import pandas as pd

_WRITERS = {Format.CSV: as_csv, Format.JSON: as_json, Format.LATEX: as_latex}


def show(
    rows: pd.DataFrame,
    form: Format,
    table: Callable[[pd.DataFrame], Iterable[Text]] = plain_table,
    latex: Callable[[pd.DataFrame], str] = analysis_as_latex,
) -> None:
    """Print `rows` in the format `form`. `table` lays them out if that is the terminal table.

    Rows without a layout of their own, such as those of a query, keep all columns in LaTeX. For
    the others, `latex` writes the main columns.
    """
    if form is Format.LATEX and table is not plain_table:
        write_output(latex(rows))
    elif form is not Format.TABLE:
        write_output(_WRITERS[form](rows))
    elif sys.stdout.isatty():
        text = Text("\n").join(table(rows))
        with PROGRESS.hidden():
            Console().print(text, soft_wrap=True)
    else:
        write_output("".join(f"{line.plain}\n" for line in table(rows)))
