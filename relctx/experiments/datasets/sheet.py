"""A table's cells as text, which can be transposed and read as numbers in bulk."""

import logging
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx.experiments.datasets.columns import MISSING
from relctx.learning.arrays import Flags, Floats, Integers
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, load, parse_table, refuse_bad_rows
from relctx_studies.values import as_number, doubtful_commas, spelling_key

_ADVICE = "Correct the matrix. A missing value is blank, NA or ?."


@dataclass(frozen=True)
class Sheet:
    """The headers and cells of the file `source`, which may have been transposed."""

    source: str
    headers: list[str]
    cells: NDArray[np.object_]
    lines: Integers
    """The line number in the file of each row or, in a transposed sheet, of each column."""
    is_transposed: bool = False

    @classmethod
    def read(cls, path: PathLike) -> Self:
        table = parse_table(load(path), [], is_matrix=True)
        refuse_bad_rows(table.path, table.bad_rows, _ADVICE)
        for note in table.notes:
            logging.getLogger("relctx").info("%s: %s", table.path, note)
        if min(table.cells.shape) < 1 or len(table.cells.columns) < 2:
            raise InputError(
                f"{table.path}: it has no rows, or one column.\n"
                "Give a header and rows, with commas or tabs between the cells."
            )
        cells = table.cells
        return cls(table.path, list(cells.columns), cells.to_numpy(object), cells.index.to_numpy())

    def transposed(self) -> Self:
        """The first column becomes the header, and the header the first column."""
        cells = np.column_stack([np.array(self.headers[1:], object), self.cells[:, 1:].T])
        headers = [self.headers[0], *self.cells[:, 0]]
        return type(self)(self.source, headers, cells, np.append(1, self.lines), True)

    def without(self, columns: list[int]) -> Self:
        return replace(
            self,
            headers=np.delete(np.array(self.headers, object), columns).tolist(),
            cells=np.delete(self.cells, columns, axis=1),
            lines=np.delete(self.lines, columns) if self.is_transposed else self.lines,
        )

    def rows(self, kept: Flags) -> Self:
        lines = self.lines if self.is_transposed else self.lines[kept]
        return replace(self, cells=self.cells[kept], lines=lines)

    def is_text(self, column: int) -> bool:
        """Whether a column holds words and no number."""
        cells = self.cells[:, column]
        has_numbers = any(as_number(cell) is not None for cell in cells)
        return not has_numbers and any(spelling_key(cell) not in MISSING for cell in cells)

    def has_words(self, row: int) -> bool:
        """Whether a row holds any word after its first cell."""
        texts = pd.unique(self.cells[row, 1:])
        unread = texts[np.isnan(pd.to_numeric(texts, errors="coerce").astype(np.float64))]
        return any(as_number(text) is None and spelling_key(text) not in MISSING for text in unread)

    def numbers(self, columns: Integers) -> Floats:
        """Read columns as numbers, with NaN for missing values. Refuse any other text."""
        cells = self.cells[:, columns]
        codes, texts = pd.factorize(cells.ravel())
        numbers = np.array(pd.to_numeric(texts, errors="coerce"), np.float64)
        unread = {code: texts[code] for code in np.flatnonzero(~np.isfinite(numbers))}
        reasons = doubtful_commas(texts) if any("," in text for text in unread.values()) else {}
        for code, text in unread.items():
            number = as_number(text)
            numbers[code] = np.nan if number is None else number
            if number is None and spelling_key(text) not in MISSING:
                reasons[text] = f'"{text}" is not a number'
        if reasons:
            is_bad = pd.Series(cells.ravel()).isin(reasons).to_numpy().reshape(cells.shape)
            bad_rows = [
                BadRow(
                    int(self.lines[columns[j] if self.is_transposed else row]),
                    f"in the gene {self.headers[columns[j]]}, {reasons[cells[row, j]]}",
                )
                for row, j in np.argwhere(is_bad)[:1000]
            ]
            refuse_bad_rows(self.source, bad_rows, _ADVICE)
        return np.asarray(numbers[codes].reshape(cells.shape))
