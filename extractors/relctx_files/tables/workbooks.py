"""Excel and OpenDocument workbooks."""

import io
from typing import NamedTuple

from lxml import etree
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from relctx_files.compression import DAMAGE
from relctx_files.errors import InputError, did_you_mean
from relctx_files.tables.cells import as_text
from relctx_files.tables.files import FORMS, TableFile
from relctx_files.tables.headers import TOP_ROWS, Layout, Row, find_header, header_score, title_note
from relctx_files.tables.rows import from_rows
from relctx_files.tables.sheet_extents import Merge, measure_sheets
from relctx_files.tables.table import Table, empty_error


class _Sheet(NamedTuple):
    name: str
    rows: list[Row]
    start: int
    """The position of the header in `rows`."""
    score: int


def is_workbook(file: TableFile) -> bool:
    return file.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(file: TableFile, layout: Layout) -> Table:
    """Read the sheet that the user named, or else the only one with the expected headers."""
    sheets = [_locate(name, rows, layout) for name, rows in _sheets(file).items() if rows]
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
    notes = [title_note(chosen.rows[chosen.start][0])] if chosen.start else []
    if len(sheets) > 1:
        notes.append(f'Of the {len(sheets)} sheets in {file.name}, "{chosen.name}" is read.')
    return from_rows(file.name, chosen.rows[chosen.start :], notes, layout)


def _sheets(file: TableFile) -> dict[str, list[Row]]:
    try:
        merges = measure_sheets(file)
        with CalamineWorkbook.from_filelike(io.BytesIO(file.data)) as book:
            names = [
                each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet
            ]
            if file.sheet is not None and file.sheet not in names:
                raise InputError(
                    f'{file.name}: there is no sheet "{file.sheet}".'
                    f"{did_you_mean(file.sheet, names)}\n"
                    f"Name one of: {', '.join(names)}."
                )
            wanted = names if file.sheet is None else [file.sheet]
            return {
                name: _rows(book.get_sheet_by_name(name), merges.get(name, [])) for name in wanted
            }
    except InputError:
        raise
    except (CalamineError, etree.XMLSyntaxError, ValueError, *DAMAGE) as error:
        raise InputError(
            f"{file.name}: this is not a workbook, or it is damaged or protected ({error}).\n"
            f"Save the table as {FORMS}, without a password."
        ) from None


def _rows(sheet: CalamineSheet, merges: list[Merge]) -> list[Row]:
    """Return a sheet's non-empty rows. Cells merged down a column fill each of their rows."""
    grid = sheet.to_python(skip_empty_area=False)
    texts = ((n, list(map(as_text, row))) for n, row in enumerate(grid) if row.count("") < len(row))
    rows = {n: row for n, row in texts if any(row)}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or merges:
        if top in rows and column < len(rows[top]):
            for n in range(top + 1, min(bottom + 1, len(grid))):
                if n in rows:
                    rows[n][column] = rows[top][column]
    return [(n + 1, row) for n, row in rows.items()]


def _locate(name: str, rows: list[Row], layout: Layout) -> _Sheet:
    """Find the header row of a sheet, and score how well it matches the expected headers."""
    start = find_header(rows[:TOP_ROWS], layout)
    return _Sheet(name, rows, start, header_score(rows[start][1], layout.expected))
