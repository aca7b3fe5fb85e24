"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Collection
from typing import NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from relctx_files import limits
from relctx_files.compression import DAMAGE
from relctx_files.errors import InputError
from relctx_files.tables.files import FORMS, TableFile
from relctx_files.tables.table import (
    HEADER_WITHIN,
    Table,
    as_text,
    empty_error,
    from_rows,
    header_score,
    title_note,
    with_numbered_header,
)

_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


class _Sheet(NamedTuple):
    name: str
    rows: list[tuple[int, list[str]]]
    start: int
    """The position of the header in `rows`."""
    score: int


def is_workbook(file: TableFile) -> bool:
    return file.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(
    file: TableFile, expected: Collection[str], is_matrix: bool, has_header: bool
) -> Table:
    """Read the sheet that the user named, or else the only one with the expected headers."""
    sheets = [_locate(name, rows, expected) for name, rows in _sheets(file).items() if rows]
    if not sheets:
        raise empty_error(file.name)
    best = max(sheet.score for sheet in sheets)
    candidates = [sheet for sheet in sheets if sheet.score == best]
    chosen = candidates[0]
    if len(candidates) > 1:
        names = ", ".join(sheet.name for sheet in candidates)
        raise InputError(
            f"{file.name}: the sheets {names} could each hold the table.\n"
            f"Name one after the file, as in '{file.name}#{chosen.name}'."
        )
    if not has_header:
        return from_rows(file.name, with_numbered_header(chosen.rows), [], is_matrix)
    notes = [title_note(chosen.rows[chosen.start][0])] if chosen.start else []
    if len(sheets) > 1:
        notes.append(f'Of the {len(sheets)} sheets in {file.name}, "{chosen.name}" is read.')
    return from_rows(file.name, chosen.rows[chosen.start :], notes, is_matrix)


def _sheets(file: TableFile) -> dict[str, list[tuple[int, list[str]]]]:
    try:
        _check_extent(file)
        with CalamineWorkbook.from_filelike(io.BytesIO(file.data)) as book:
            names = [
                each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet
            ]
            if file.sheet is not None and file.sheet not in names:
                raise InputError(
                    f'{file.name}: there is no sheet "{file.sheet}".\n'
                    f"Name one of: {', '.join(names)}."
                )
            wanted = names if file.sheet is None else [file.sheet]
            return {name: _rows(book.get_sheet_by_name(name)) for name in wanted}
    except (CalamineError, *DAMAGE) as error:
        raise InputError(
            f"{file.name}: this is not a workbook, or it is damaged or protected ({error}).\n"
            f"Save the table as {FORMS}, without a password."
        ) from None


def _check_extent(file: TableFile) -> None:
    """Refuse a sheet with too many cells before it is loaded.

    calamine holds a sheet as a full rectangle, which one stray cell can make enormous.
    """
    if not file.data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(file.data)) as parts:
        for part in parts.namelist():
            cells = _FILLED_CELL.findall(parts.read(part)) if "worksheets/" in part else []
            letters = max((column for column, _ in cells), key=lambda c: (len(c), c), default=b"")
            width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
            height = max((int(row) for _, row in cells), default=0)
            if width * height > limits.SHEET_CELLS:
                raise InputError(
                    f"{file.name}: a sheet reaches to column {letters.decode()} and row {height}, "
                    f"past the limit of {limits.SHEET_CELLS:,} cells.\n"
                    "Delete any stray cells, or save the table as CSV."
                )


def _rows(sheet: CalamineSheet) -> list[tuple[int, list[str]]]:
    """Return a sheet's non-empty rows. Cells merged down a column fill each of their rows."""
    grid = [list(map(as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < len(grid) and column < len(grid[top]):
            for row in grid[top + 1 : bottom + 1]:
                if any(row):
                    row[column] = grid[top][column]
    return [(line, row) for line, row in enumerate(grid, 1) if any(row)]


def _locate(name: str, rows: list[tuple[int, list[str]]], expected: Collection[str]) -> _Sheet:
    """Find the header row of a sheet, and score how well it matches the expected headers."""
    scores = [header_score(cells, expected) for _, cells in rows[:HEADER_WITHIN]]
    return _Sheet(name, rows, scores.index(max(scores)), max(scores))
