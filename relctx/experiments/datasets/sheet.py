"""A table's cells as text, which can be transposed and read as numbers in bulk."""

import logging
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx.experiments.datasets.bookkeeping import without_preamble
from relctx.experiments.datasets.columns import MISSING
from relctx.learning.arrays import Flags, Floats, Integers
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, load, parse_table, refuse_bad_rows
from relctx_studies.values import as_number, is_meant_as_number, parse_numbers, spelling_key

_ADVICE = "Correct the matrix. A missing value is blank, NA or ?."


@dataclass(frozen=True)
class Sheet:
    """The headers and cells of the file `source`, which may have been transposed."""

    source: str
    headers: list[str]
    cells: NDArray[np.object_]
    lines: Integers
    """The line number in the file of each row or, in a transposed sheet, of each column."""
    descriptions: frozenset[str]
    """The names of the rows and columns that the file declares not to be measurements."""
    is_transposed: bool = False

    @classmethod
    def read(cls, path: PathLike) -> Self:
        file, described_columns, described_rows = without_preamble(load(path))
        table = parse_table(file, [], is_matrix=True)
        refuse_bad_rows(table.path, table.bad_rows, _ADVICE)
        for note in table.notes:
            logging.getLogger("relctx").info("%s: %s", table.path, note)
        if min(table.cells.shape) < 1 or len(table.cells.columns) < 2:
            raise InputError(
                f"{table.path}: it has no rows, or one column.\n"
                "Give a header and rows, with commas or tabs between the cells."
            )
        headers, cells = list(table.cells.columns), table.cells.to_numpy(object)
        descriptions = frozenset([*headers[1 : 1 + described_columns], *cells[:described_rows, 0]])
        return cls(table.path, headers, cells, table.cells.index.to_numpy(), descriptions)

    def transposed(self) -> Self:
        """The first column becomes the header, and the header the first column."""
        cells = np.column_stack([np.array(self.headers[1:], object), self.cells[:, 1:].T])
        headers = [self.headers[0], *self.cells[:, 0]]
        lines = np.append(1, self.lines)
        return replace(self, headers=headers, cells=cells, lines=lines, is_transposed=True)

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
        has_numbers = any(map(is_meant_as_number, cells))
        return not has_numbers and any(spelling_key(cell) not in MISSING for cell in cells)

    def holds_no_measurements(self, row: int) -> bool:
        """Whether, after its first cell, a row holds any word, or nothing but missing values."""
        texts = pd.unique(self.cells[row, 1:])
        unread = texts[np.isnan(pd.to_numeric(texts, errors="coerce").astype(np.float64))]
        given = [text for text in unread if spelling_key(text) not in MISSING]
        is_empty = len(unread) == len(texts) and not given
        return is_empty or not all(map(is_meant_as_number, given))

    def numbers(self, columns: Integers) -> Floats:
        """Read columns as numbers, with NaN for missing values. Refuse any other text."""
        cells = self.cells[:, columns]
        codes, texts = pd.factorize(cells.ravel())
        numbers = np.array(pd.to_numeric(texts, errors="coerce"), np.float64)
        unread = {
            text for text in texts[~np.isfinite(numbers)] if spelling_key(text) not in MISSING
        }
        reasons: dict[str, str] = {}
        if unread:  # The slower reader knows decimal commas and thousands separators.
            exact, doubts = parse_numbers(texts)
            numbers = np.array(
                [exact.get(*pair) for pair in zip(texts, numbers, strict=True)], float
            )
            reasons = {
                text: reason
                for text, reason in doubts.items()
                if text in unread or as_number(text) is not None
            }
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
