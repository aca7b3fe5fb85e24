"""Building a table from the rows of a text file or a worksheet."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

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
    bad_rows: list[BadRow] = []
    first_line = header_line + 1 if layout.has_header else top[0][0]
    if quick and (whole := quick(first_line, len(header), cleaned)) is not None:
        numbers = np.arange(first_line, first_line + len(whole))
        body = _records(_Body(whole, numbers, np.full(len(whole), len(header))), header, bad_rows)
    else:
        others = chain(top[1:] if layout.has_header else top, rest)
        long_rows: list[Row] = []
        body = _read_body(path, others, header, cleaned, bad_rows, long_rows)
        if long_rows:
            body, joined = _with_long_rows(body, long_rows, header, rest_of_line, bad_rows)
            if joined:
                notes = [
                    *notes,
                    f"Rows of {path} whose last cell is text with unquoted delimiters are read "
                    f"whole: {len(joined)}, from line {joined[0]}.",
                ]
    if not layout.is_matrix and _ends_with_footer(body):
        notes = [*notes, f'The table in {path} ends above the words "{body.grid[-1, 0]}".']
        body = _Body(body.grid[:-1], body.lines[:-1], body.lengths[:-1])
    grid, lines, lengths = body
    if not layout.has_header:  # Last columns that were blank in the top rows may be filled below.
        filled = [j for j, name in enumerate(header) if name or any(grid[:, j])]
        header = _positions(filled[-1] + 1, len(header))

    is_short = lengths < _named(header)
    if is_short.any():
        is_bad = is_short & ~_lacks_only_blanks(grid, lengths, layout.is_matrix)
        bad_rows += (
            _wrong_length(line, length, header)
            for line, length in zip(lines[is_bad].tolist(), lengths[is_bad].tolist(), strict=True)
        )
        if len(padded := lines[is_short & ~is_bad]):
            notes = [
                *notes,
                f"Rows of {path} that lack their last cells are read as blank there: "
                f"{len(padded)}, from line {padded[0]}.",
            ]
        grid, lines = grid[~is_bad], lines[~is_bad]

    names = header if layout.is_matrix else column_names(header, f"{path}, line {header_line}")
    kept = [j for j, name in enumerate(header) if name or any(grid[:, j])]
    if len(kept) < len(header):
        grid = grid[:, kept]
    cells = pd.DataFrame(grid, lines, [names[j] for j in kept], dtype=object, copy=False)
    return Table(path, cells, sorted(bad_rows), notes + cleaned.notes(path))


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


def _read_body(
    path: str,
    rows: Iterator[Row],
    header: list[str],
    cleaned: Cells,
    bad_rows: list[BadRow],
    long_rows: list[Row],
) -> _Body:
    """Read the rows in batches.

    One that repeats the header joins `bad_rows`, and one that is too long joins `long_rows`.
    """
    batches, count = [_read_batch([], header, cleaned, bad_rows, long_rows)], 0
    while batch := list(islice(rows, 1 + _CELLS_AT_ONCE // len(header))):
        batches.append(_read_batch(batch, header, cleaned, bad_rows, long_rows))
        count += len(batches[-1].lines)
        check_shape(path, count + len(long_rows), len(header), is_matrix=True)
    return _concatenated(batches)


def _concatenated(parts: list[_Body]) -> _Body:
    return _Body(*map(np.concatenate, zip(*parts, strict=True)))


def _read_batch(
    rows: list[Row], header: list[str], cleaned: Cells, bad_rows: list[BadRow], long_rows: list[Row]
) -> _Body:
    """Clean the cells of some rows in one pass. Only an unusual row is looked at on its own."""
    width, clean = len(header), cleaned.__getitem__
    lines = np.array([line for line, _ in rows], np.int64)
    records = [cells for _, cells in rows]
    lengths = np.fromiter(map(len, records), np.int64)
    for row in np.flatnonzero(lengths != width).tolist():
        line, cells = rows[row]
        if len(cells) > width:
            long_rows.append((line, list(map(clean, cells))))
            cells = []
        records[row] = cells + [""] * (width - len(cells))
    grid = np.fromiter(map(clean, chain.from_iterable(records)), object).reshape(-1, width)
    return _records(_Body(grid, lines, lengths), header, bad_rows)


def _with_long_rows(
    body: _Body,
    long_rows: list[Row],
    header: list[str],
    rest_of_line: RestOfLine | None,
    bad_rows: list[BadRow],
) -> tuple[_Body, list[int]]:
    """Add the long rows that can be read to the body, and the others to `bad_rows`.

    Also return the lines whose surplus cells were joined to the last column.
    """
    width, read, joined = len(header), {}, []
    columns = body.grid[body.lengths == width].T.tolist()
    reader = LongRows(columns, rest_of_line) if rest_of_line else None
    for line, cells in long_rows:
        has_surplus = any(cells[width:])
        record = None if has_surplus else cells[:width]
        if reader:
            record = reader.read(line, cells)
        if record is None:
            bad_rows.append(_wrong_length(line, len(cells), header))
            continue
        read[line] = record
        if has_surplus:
            joined.append(line)
    grid = np.array(list(read.values()), object).reshape(-1, width)
    added = _Body(grid, np.array(list(read), np.int64), np.full(len(read), width))
    whole = _concatenated([body, _records(added, header, bad_rows)])
    order = np.argsort(whole.lines, kind="stable")
    return _Body(whole.grid[order], whole.lines[order], whole.lengths[order]), joined


def _records(body: _Body, header: list[str], bad_rows: list[BadRow]) -> _Body:
    """Leave out the rows that are empty, and those that repeat the header, which are bad."""
    first_cells, dropped = body.grid[:, 0], []
    for row in np.flatnonzero((first_cells == "") | (first_cells == header[0])).tolist():
        if list(body.grid[row]) == header:
            bad_rows.append(BadRow(int(body.lines[row]), "it repeats the header"))
            dropped.append(row)
        elif not any(body.grid[row]):
            dropped.append(row)
    if not dropped:
        return body
    kept = np.delete(np.arange(len(body.grid)), dropped)
    return _Body(body.grid[kept], body.lines[kept], body.lengths[kept])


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


def _wrong_length(line: int, length: int, header: list[str]) -> BadRow:
    return BadRow(line, f"it has {length} cells, but the header has {_named(header)}")
