"""Building a table from the rows of a text file or a worksheet."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_files.tables.cells import Cells
from relctx_files.tables.headers import TOP_ROWS, Layout, Row, refuse_data_as_header
from relctx_files.tables.long_rows import Column, LongRows, RestOfLine
from relctx_files.tables.sizes import check_shape
from relctx_files.tables.table import BadRow, Table, column_names, empty_error

_CELLS_AT_ONCE = 50_000

QuickReader = Callable[[int, int, Cells], NDArray[np.object_] | None]
"""Given the body's first line and width, it returns all of the body's cells, if it can."""


class _Body(NamedTuple):
    """Rows below the header, each padded to its width."""

    grid: NDArray[np.object_]
    lines: NDArray[np.int64]
    lengths: NDArray[np.int64]
    """The number of cells that each row had in the file."""

    def take(self, rows: slice | NDArray[Any]) -> "_Body":
        return _Body(self.grid[rows], self.lines[rows], self.lengths[rows])


def from_rows(
    path: str,
    rows: Iterable[Row],
    notes: list[str],
    layout: Layout,
    quick: QuickReader | None = None,
    rest_of_line: RestOfLine | None = None,
) -> Table:
    """Build a table from its rows, of which the first is the header if `layout` has one.

    Delimited text gives `rest_of_line`, by which a row with surplus cells may still be read.
    """
    cleaned, rest = Cells(layout.keeps_lists), iter(rows)
    top = list(islice(_filled(rest, cleaned), TOP_ROWS))
    if not top:
        raise empty_error(path)
    header_line, header = _header(path, top, layout, rest_of_line)
    check_shape(path, 0, len(header), is_matrix=layout.is_matrix)

    reader = _BodyReader(path, header, cleaned, list(notes))
    first_line = header_line + 1 if layout.has_header else top[0][0]
    if quick and (whole := quick(first_line, len(header), cleaned)) is not None:
        body = reader.full_rows(whole, np.arange(first_line, first_line + len(whole)))
    else:
        body = reader.read(chain(top[1:] if layout.has_header else top, rest), rest_of_line)
    if not layout.is_matrix and _ends_with_footer(body):
        reader.notes.append(f'The table in {path} ends above the words "{body.grid[-1, 0]}".')
        body = body.take(slice(-1))
    if not layout.has_header:  # Last columns that were blank in the top rows may be filled below.
        header = _positions(_used_columns(header, body.grid)[-1] + 1, len(header))
    grid, lines, _ = reader.without_broken_rows(body, _named(header), layout.is_matrix)

    names = header if layout.is_matrix else column_names(header, f"{path}, line {header_line}")
    kept = _used_columns(header, grid)
    if len(kept) < len(header):
        grid = grid[:, kept]
    cells = pd.DataFrame(grid, lines, [names[j] for j in kept], dtype=object, copy=False)
    return Table(path, cells, sorted(reader.bad_rows), reader.notes + cleaned.notes(path))


def _used_columns(header: list[str], grid: NDArray[np.object_]) -> list[int]:
    return [j for j, name in enumerate(header) if name or any(grid[:, j])]


def _ends_with_footer(body: _Body) -> bool:
    """Whether the last row is only some words below numbers, and so no row that was cut short."""
    grid, _, lengths = body
    if len(grid) < 2 or grid.shape[1] < 2 or lengths[-1] > 1:
        return False
    is_words = " " in grid[-1, 0] and grid[-1, 0].replace(" ", "").isalpha()
    return is_words and Column(grid[:-1, 0]).kinds == {"number"}


def _filled(rows: Iterable[Row], cleaned: Cells) -> Iterator[Row]:
    """Clean each row's cells, and skip the rows that are empty."""
    clean = cleaned.__getitem__
    for line, written in rows:
        if any(cells := list(map(clean, written))):
            yield line, cells


def _header(path: str, top: list[Row], layout: Layout, rest_of_line: RestOfLine | None) -> Row:
    """Return the header, or make one of positions from 1 for a table that has none."""
    if not layout.has_header:
        named = max(_named(cells) for _, cells in top)
        width = (rest_of_line and _usual_width(top, rest_of_line)) or named
        return 0, _positions(min(named, width), width)
    (line, header), *records = top
    if not layout.is_matrix:
        refuse_data_as_header(path, top, layout.expected)
    # R writes no header above its row names.
    has_extra_cell = {len(cells) for _, cells in records} == {len(header) + 1}
    if has_extra_cell and any(cells[-1] for _, cells in records):
        is_numbered = all(cells[0] == str(n) for n, (_, cells) in enumerate(records, 1))
        if layout.is_matrix or (is_numbered and len(records) > 3):
            return line, ["", *header]
    return line, header


def _positions(named: int, width: int) -> list[str]:
    """A header of positions from 1, in which the columns after the `named` ones have no name."""
    return [str(j + 1) if j < named else "" for j in range(width)]


def _usual_width(top: list[Row], rest_of_line: RestOfLine) -> int | None:
    """The length of most rows, or None if they may lack last, empty cells that longer rows have."""
    [(width, count)] = Counter(len(cells) for _, cells in top).most_common(1)
    if 2 * count <= len(top):
        return None
    columns = list(zip(*(cells for _, cells in top if len(cells) == width), strict=True))
    reader = LongRows(columns, rest_of_line)
    longer = [(line, cells) for line, cells in top if any(cells[width:])]
    are_strays = 10 * len(longer) < len(top) and all(
        reader.continues_last_column(cells) for _, cells in longer
    )
    writes_last_blanks = "" in columns[-1]
    if writes_last_blanks or are_strays or any(reader.read(*row) for row in longer):
        return width
    return None


@dataclass
class _BodyReader:
    """Reads the rows below a header, and collects the bad ones and the notes for the user."""

    path: str
    header: list[str]
    cleaned: Cells
    notes: list[str]
    bad_rows: list[BadRow] = field(default_factory=list)
    _long_rows: list[Row] = field(default_factory=list)

    def read(self, rows: Iterator[Row], rest_of_line: RestOfLine | None) -> _Body:
        """Read the rows in batches. The long ones wait until they can be compared with the rest."""
        width, batches, count = len(self.header), [self._read_batch([])], 0
        while batch := list(islice(rows, 1 + _CELLS_AT_ONCE // width)):
            batches.append(self._read_batch(batch))
            count += len(batches[-1].lines)
            check_shape(self.path, count + len(self._long_rows), width, is_matrix=True)
        body = _concatenated(batches)
        if not self._long_rows:
            return body
        body = _concatenated([body, self._read_long_rows(body, rest_of_line)])
        return body.take(np.argsort(body.lines, kind="stable"))

    def full_rows(self, grid: NDArray[np.object_], lines: NDArray[np.int64]) -> _Body:
        """Make a body of rows that have a cell for each column."""
        return self._records(_Body(grid, lines, np.full(len(grid), len(self.header))))

    def without_broken_rows(self, body: _Body, width: int, is_matrix: bool) -> _Body:
        """Leave out the rows with fewer than `width` cells, unless they lack only blanks."""
        is_short = body.lengths < width
        if not is_short.any():
            return body
        is_bad = is_short & ~_lacks_only_blanks(body.grid, body.lengths, is_matrix)
        for line, length in zip(body.lines[is_bad], body.lengths[is_bad], strict=True):
            self.bad_rows.append(_wrong_length(int(line), length, width))
        padded = body.lines[is_short & ~is_bad].tolist()
        self._note("that lack their last cells are read as blank there", padded)
        return body.take(~is_bad)

    def _read_batch(self, rows: list[Row]) -> _Body:
        """Clean the cells of some rows in one pass. Only an unusual row is looked at on its own."""
        width, clean = len(self.header), self.cleaned.__getitem__
        lines = np.array([line for line, _ in rows], np.int64)
        records = [cells for _, cells in rows]
        lengths = np.fromiter(map(len, records), np.int64)
        for row in np.flatnonzero(lengths != width).tolist():
            line, cells = rows[row]
            if len(cells) > width:
                self._long_rows.append((line, list(map(clean, cells))))
                cells = []
            records[row] = cells + [""] * (width - len(cells))
        grid = np.fromiter(map(clean, chain.from_iterable(records)), object).reshape(-1, width)
        return self._records(_Body(grid, lines, lengths))

    def _read_long_rows(self, others: _Body, rest_of_line: RestOfLine | None) -> _Body:
        """Return the long rows that can be read. The rest are bad."""
        width, read, joined = len(self.header), {}, []
        columns = others.grid[others.lengths == width].T.tolist()
        reader = LongRows(columns, rest_of_line) if rest_of_line else None
        for line, cells in self._long_rows:
            has_surplus = any(cells[width:])
            record = None if has_surplus else cells[:width]
            if reader:
                record = reader.read(line, cells)
            if record is None:
                self.bad_rows.append(_wrong_length(line, len(cells), _named(self.header)))
                continue
            read[line] = record
            if has_surplus:
                joined.append(line)
        self._note("whose last cell is text with unquoted delimiters are read whole", joined)
        grid = np.array(list(read.values()), object).reshape(-1, width)
        return self.full_rows(grid, np.array(list(read), np.int64))

    def _records(self, body: _Body) -> _Body:
        """Leave out the rows that are empty, and those that repeat the header, which are bad."""
        first_cells, is_kept = body.grid[:, 0], np.ones(len(body.grid), bool)
        for row in np.flatnonzero((first_cells == "") | (first_cells == self.header[0])).tolist():
            if list(body.grid[row]) == self.header:
                self.bad_rows.append(BadRow(int(body.lines[row]), "it repeats the header"))
                is_kept[row] = False
            elif not any(body.grid[row]):
                is_kept[row] = False
        return body if is_kept.all() else body.take(is_kept)

    def _note(self, treatment: str, lines: list[int]) -> None:
        if lines:
            self.notes.append(
                f"Rows of {self.path} {treatment}: {len(lines)}, from line {lines[0]}."
            )


def _concatenated(parts: list[_Body]) -> _Body:
    return _Body(*map(np.concatenate, zip(*parts, strict=True)))


def _lacks_only_blanks(
    grid: NDArray[np.object_], lengths: NDArray[np.int64], is_matrix: bool
) -> NDArray[np.bool_]:
    """Mark the rows whose cells are all in their own columns, even if the row is short.

    Some programs leave out a row's last cells if they are empty. But a short row may instead have
    lost a cell in its middle, or have been cut off. So it is accepted only in a file that never
    writes a last blank, and only if its last cell suits its own column better than the table's last
    column. Among several short rows, suiting it as well is enough.
    """
    width = next(j for j in range(grid.shape[1], 0, -1) if any(grid[:, j - 1]))
    is_full = lengths >= width
    is_sound = is_full & (lengths > 1)
    short = np.flatnonzero(~is_full & (lengths > 1))
    if is_matrix or short.tolist() == [len(grid) - 1] or not all(grid[is_full, width - 1]):
        return is_sound
    is_habit = len(short) > 1
    last = Column(grid[is_full, width - 1])
    for length in np.unique(lengths[short]):
        above, rows = Column(grid[is_full, length - 1]), np.flatnonzero(lengths == length)
        cells = grid[rows, length - 1]
        leads = {cell: above.fit(cell) - last.fit(cell) for cell in set(cells)}
        is_sound[rows] = [leads[cell] > 0 or (leads[cell] == 0 and is_habit) for cell in cells]
    return is_sound


def _named(header: list[str]) -> int:
    """The number of columns up to the last one that has a name."""
    return next(j for j in range(len(header), 0, -1) if header[j - 1])


def _wrong_length(line: int, length: int, width: int) -> BadRow:
    return BadRow(line, f"it has {length} cells, but the header has {width}")
