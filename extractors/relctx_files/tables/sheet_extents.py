"""Measuring worksheets before they are loaded.

calamine holds a sheet as a full rectangle, which one stray cell can make enormous. It also knows
nothing of OpenDocument's merged cells, so they are found in the same pass.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO, NamedTuple

from lxml import etree

from relctx_files.errors import InputError
from relctx_files.tables.files import TableFile
from relctx_files.tables.sizes import most_cells

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*\s)?r=["']([A-Z]+)(\d{1,9})["'][^<>/]*>""")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column, from 0, of the first and the last of some merged cells."""


class Extent(NamedTuple):
    """A sheet's last filled row and column, and the number of cells that its file spells out."""

    height: int
    width: int
    filled: int

    def check(self, path: str) -> None:
        """Raise `InputError` if the sheet spans too many cells."""
        if self.height * self.width > (limit := most_cells(self.filled)):
            raise InputError(
                f"{path}: a sheet reaches to column {_letters(self.width)} and row {self.height}, "
                f"past the limit of {limit:,} cells for a sheet with {self.filled:,} values.\n"
                "Delete any stray cells, or save the table as CSV."
            )


def measure_sheets(file: TableFile) -> dict[str, list[Merge]]:
    """Refuse a workbook in which a sheet spans too many cells.

    Return the cells that are merged down a column in each sheet of an OpenDocument workbook.
    """
    merges: dict[str, list[Merge]] = {}
    if not file.data.startswith(b"PK"):
        return merges
    with zipfile.ZipFile(io.BytesIO(file.data)) as parts:
        for part in parts.namelist():
            if "worksheets/" in part:
                _excel_extent(parts.read(part)).check(file.name)
            elif part == "content.xml":
                with parts.open(part) as content:
                    for sheet, extent, merged in _open_document_sheets(content):
                        extent.check(file.name)
                        merges[sheet] = merged
    return merges


def _excel_extent(sheet: bytes) -> Extent:
    cells = _FILLED_CELL.findall(sheet)
    letters = max({column for column, _ in cells}, key=lambda c: (len(c), c), default=b"")
    width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
    return Extent(max((int(row) for _, row in cells), default=0), width, len(cells))


def _open_document_sheets(content: IO[bytes]) -> Iterator[tuple[str, Extent, list[Merge]]]:
    """Measure each sheet. One element may stand for many equal rows or cells."""
    rows = height = width = filled = 0
    merged: list[Merge] = []
    tags = f"{_ODS}table", f"{_ODS}table-row"
    for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
        if element.tag == f"{_ODS}table":
            yield element.get(f"{_ODS}name", ""), Extent(height, width, filled), merged
            merged = []
            rows = height = width = filled = 0
            continue
        rows += int(element.get(f"{_ODS}number-rows-repeated", 1))
        columns = 0
        for cell in element:
            if (span := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                merged.append(((rows - 1, columns), (rows + span - 2, columns)))
            columns += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            if cell.get(_ODS_VALUE_TYPE):
                height, width, filled = rows, max(width, columns), filled + 1
        element.clear()


def _letters(column: int) -> str:
    """Name a column as a spreadsheet does: 1 is A, and 27 is AA."""
    letters = ""
    while column:
        column, last = divmod(column - 1, 26)
        letters = chr(ord("A") + last) + letters
    return letters
