"""Read users' tables in any supported format. Every cell is returned as text."""

from collections.abc import Collection

from relctx_files.paths import PathLike
from relctx_files.tables.data_frames import from_data_frame as from_data_frame
from relctx_files.tables.delimited import read_delimited
from relctx_files.tables.files import PARQUET_START, SPSS_STARTS, STATA_STARTS
from relctx_files.tables.files import TableFile as TableFile
from relctx_files.tables.files import load as load
from relctx_files.tables.headers import Layout, without_further_headers
from relctx_files.tables.labelled import read_labelled
from relctx_files.tables.records import is_json, read_json, read_parquet
from relctx_files.tables.table import BadRow as BadRow
from relctx_files.tables.table import Table as Table
from relctx_files.tables.table import no_column_error as no_column_error
from relctx_files.tables.table import refuse_bad_rows as refuse_bad_rows
from relctx_files.tables.table import snake_case as snake_case
from relctx_files.tables.workbooks import is_workbook, read_workbook


def read_table(path: PathLike, expected: Collection[str]) -> Table:
    """Read a table. The `expected` headers help to find its sheet, and its header below a title."""
    return parse_table(load(path), expected)


def parse_table(
    file: TableFile,
    expected: Collection[str],
    *,
    others: bool = True,
    is_matrix: bool = False,
    has_header: bool = True,
    keeps_lists: bool = False,
) -> Table:
    """Parse a file that `load` has read, as a workbook, SPSS, Stata, Parquet, JSON or text.

    With `others=False`, columns that are not in `expected` may be left out. `Layout` explains
    `is_matrix` and `keeps_lists`. With `has_header=False`, the columns are named 1, 2 and so on.
    """
    layout = Layout(expected if has_header else (), is_matrix, has_header, keeps_lists)
    if file.data.startswith(SPSS_STARTS + STATA_STARTS):
        return read_labelled(file, is_matrix)
    if is_workbook(file):
        table = read_workbook(file, layout)
    elif file.data.startswith(PARQUET_START):
        table = read_parquet(file, keeps_lists)
    elif is_json(file):
        table = read_json(file, None if others else expected, keeps_lists)
    else:
        table = read_delimited(file, layout)
    return table if is_matrix or table.cells.empty else without_further_headers(table)
