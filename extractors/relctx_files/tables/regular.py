"""A quick reader for long delimited text in which every line is one whole row.

pandas makes one string for each distinct cell, where `csv` makes one for every cell.
"""

import io

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_files.tables.cells import Cells

_LEAST_ROWS_PER_COLUMN = 100


def regular_grid(
    text: str, delimiter: str, first_line: int, width: int, cleaned: Cells
) -> NDArray[np.object_] | None:
    """Return the cleaned cells from line `first_line` on.

    Return None for a short table, or unless every line has `width` cells and no quotation mark.
    """
    start = 0
    for _ in range(first_line - 1):
        start = text.find("\n", start) + 1 or len(text)
    body = text[start:].rstrip("\n").encode()
    rows = body.count(b"\n") + 1
    if rows < _LEAST_ROWS_PER_COLUMN * width or width < 2 or b'"' in body or b"\0" in body:
        return None
    # pandas refuses a line that is longer than the first, so by this count none is shorter.
    first_row, mark = body[: body.index(b"\n")], delimiter.encode()
    if first_row.count(mark) != width - 1 or body.count(mark) != rows * (width - 1):
        return None
    try:
        table = pd.read_csv(
            io.BytesIO(body),
            sep=delimiter,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            low_memory=False,
        )
    except pd.errors.ParserError:
        return None
    grid = np.empty((width, rows), object)
    for position, (_, column) in enumerate(table.items()):
        codes, texts = pd.factorize(column)
        grid[position] = np.array([cleaned[text] for text in texts.tolist()], object)[codes]
    return grid.T
