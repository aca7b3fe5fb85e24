"""Refusing a table that is past the limits, before it is held in memory."""

from relctx_files import limits
from relctx_files.errors import InputError

_SPLIT_IT = "Leave out the columns that you do not need, or split the table."


def check_bytes(path: str, size: int) -> None:
    if size > limits.TABLE_BYTES:
        raise InputError(
            f"{path}: it is larger than the limit of {limits.TABLE_BYTES / 2**30:g} GiB for one "
            f"file of data.\n{_SPLIT_IT}"
        )


def check_shape(path: str, rows: int, columns: int, *, is_matrix: bool = False) -> None:
    """Refuse a table with too many columns or cells. `rows` may be the number read so far."""
    most_columns = limits.MATRIX_COLUMNS if is_matrix else limits.TABLE_COLUMNS
    if columns > most_columns:
        raise InputError(
            f"{path}: it has more than the limit of {most_columns:,} columns.\n{_SPLIT_IT}"
        )
    if rows * columns > limits.TABLE_CELLS:
        raise InputError(
            f"{path}: {rows:,} rows of {columns:,} columns are past the limit of "
            f"{limits.TABLE_CELLS:,} cells.\n{_SPLIT_IT}"
        )


def most_cells(filled: int) -> int:
    """The most cells that a table may span, if its file holds `filled` of them."""
    return min(limits.TABLE_CELLS, max(limits.SPARSE_CELLS, limits.SPARSE_RATIO * filled))
