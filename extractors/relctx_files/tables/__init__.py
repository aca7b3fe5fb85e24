"""The one reader of users' tables, in whatever form they were saved. Every cell becomes text."""

from collections.abc import Collection

from relctx_files.paths import PathLike
from relctx_files.tables.delimited import read_delimited
from relctx_files.tables.files import TableFile, load
from relctx_files.tables.records import is_json, read_json, read_parquet
from relctx_files.tables.table import BadRow, Table, refuse_bad_rows, snake_case
from relctx_files.tables.workbooks import is_workbook, read_workbook

__all__ = [
    "BadRow",
    "Table",
    "TableFile",
    "load",
    "parse_table",
    "read_table",
    "refuse_bad_rows",
    "snake_case",
]


def read_table(path: PathLike, expected: Collection[str]) -> Table:
    """Read a table. The `expected` headers help to find its sheet, and its header below a title."""
    return parse_table(load(path), expected)


def parse_table(
    file: TableFile, expected: Collection[str], *, others: bool = True, is_matrix: bool = False
) -> Table:
    """Without `others`, columns that are not expected may be left out. For `is_matrix`, see
    `from_rows`."""
    if is_workbook(file):
        return read_workbook(file, expected, is_matrix)
    if file.data.startswith(b"PAR1"):
        return read_parquet(file)
    if is_json(file):
        return read_json(file, None if others else expected)
    return read_delimited(file, expected, is_matrix)
