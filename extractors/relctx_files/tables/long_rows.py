"""Rows of delimited text that have more cells than the table has columns.

The surplus may come from delimiters in a last, unquoted comment, or be blank. It may also come from
a delimiter in an earlier cell, which shifts the cells after it. Such a row must never be read.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from relctx_files.tables.headers import kind_of

RestOfLine = Callable[[int, int], str | None]
"""Given a line's number and a count of cells, it returns the text after them, if that is plain."""


class Column:
    """What a column holds in the rows of the right length."""

    def __init__(self, cells: Collection[str]) -> None:
        self.cells = list(filter(None, cells))
        self.texts = set(cells)

    @cached_property
    def kinds(self) -> set[str]:
        return set(map(kind_of, self.texts - {""}))

    @cached_property
    def has_few_labels(self) -> bool:
        return 0 < 2 * len(self.texts - {""}) <= len(self.cells)

    @cached_property
    def is_prose(self) -> bool:
        """Whether the column is empty, or its texts vary and many have several words."""
        texts = self.texts - {""}
        phrases = sum(" " in text and kind_of(text) == "text" for text in texts)
        return 3 * phrases >= len(texts) and not self.has_few_labels

    def fit(self, cell: str) -> int:
        """Return 2 for one of the column's texts, 1 for another of the same kind, and else 0."""
        return (bool(cell) and cell in self.texts) + (kind_of(cell) in self.kinds)

    def has_kind_of(self, cell: str) -> bool:
        return cell in self.texts or (bool(cell) and kind_of(cell) in self.kinds)

    def could_hold(self, cell: str) -> bool:
        """Whether the cell is of the column's kind. A column of a few labels holds only those."""
        if self.has_few_labels and kind_of(cell) == "text":
            return cell in self.texts
        return self.has_kind_of(cell)


class LongRows:
    """Reads long rows by comparison with `columns`, the cells of the rows of the right length."""

    def __init__(self, columns: Sequence[Sequence[str]], rest_of_line: RestOfLine) -> None:
        self._columns = list(map(Column, columns))
        self._rest_of_line = rest_of_line

    def read(self, line: int, cells: list[str]) -> list[str] | None:
        """Return a cell for each column, or None if the row's cells may be shifted."""
        width = len(self._columns)
        if not any(cells[width:]):
            return None if width > 1 and self._is_shifted(cells[width - 1]) else cells[:width]
        if width < 2 or not self._ends_in_prose(cells):
            return None
        text = self._rest_of_line(line, width - 1)
        return [*cells[: width - 1], text] if text and " " in text else None

    def continues_last_column(self, cells: list[str]) -> bool:
        """Whether the row's very last cell could belong to the table's last column."""
        last = self._columns[-1]
        return not last.is_prose and last.could_hold(cells[-1])

    def _is_shifted(self, last_cell: str) -> bool:
        """Whether a last cell belongs to the column before, and has pushed out a blank."""
        before, last = self._columns[-2:]
        if not last_cell or "" not in last.texts:
            return False
        return before.could_hold(last_cell) and not last.has_kind_of(last_cell)

    def _ends_in_prose(self, cells: list[str]) -> bool:
        """Whether the surplus can only belong to a last column of free text.

        The other cells must suit their columns. Any shift would put the value of the last column
        but one among the later cells, so none of those may suit that column.
        """
        *others, before, last = self._columns
        return (
            last.is_prose
            and all(map(Column.has_kind_of, others, cells))
            and before.could_hold(cells[len(others)])
            and not any(map(before.could_hold, cells[len(others) + 1 : -1]))
            and not any("\n" in cell for cell in cells)
        )
