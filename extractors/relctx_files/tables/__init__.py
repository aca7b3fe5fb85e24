"""Read users' tables in any supported format. Every cell is returned as text."""

from collections.abc import Collection

from relctx_files.paths import PathLike
from relctx_files.tables.data_frames import from_data_frame as from_data_frame
from relctx_files.tables.delimited import read_delimited
from relctx_files.tables.files import TableFile as TableFile
from relctx_files.tables.files import load as load
from relctx_files.tables.records import is_json, read_json, read_parquet
from relctx_files.tables.table import BadRow as BadRow
from relctx_files.tables.table import Table as Table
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
) -> Table:
    """Parse a file that `load` has read, as a workbook, Parquet, JSON or delimited text.

    With `others=False`, columns that are not in `expected` may be left out. `from_rows` explains
    `is_matrix`. With `has_header=False`, the columns are named by position: 1, 2 and so on.
    """
    if is_workbook(file):
        return read_workbook(file, expected, is_matrix, has_header)
    if file.data.startswith(b"PAR1"):
        return read_parquet(file)
    if is_json(file):
        return read_json(file, None if others else expected)
    return read_delimited(file, expected, is_matrix, has_header)
