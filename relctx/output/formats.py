"""Writing a DataFrame as CSV, JSON, LaTeX or a TREC run."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from relctx.output.latex import Column, latex_table

if TYPE_CHECKING:
    import pandas as pd


def as_csv(rows: pd.DataFrame, escape: Callable[[object], object] = lambda cell: cell) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows.columns)
    for row in plain_rows(rows):
        writer.writerow(cell if isinstance(cell, float) else as_text(escape(cell)) for cell in row)
    return text.getvalue()


def as_json(rows: pd.DataFrame) -> str:
    records = (dict(zip(rows.columns, row, strict=True)) for row in plain_rows(rows))
    lines = (json.dumps(record, ensure_ascii=False, default=str) for record in records)
    return "[\n" + ",\n".join(lines) + "\n]\n"


def as_latex(rows: pd.DataFrame) -> str:
    """Write all rows and columns, in as many parts as a page's size demands."""
    texts = [[as_text(value) for value in row] for row in plain_rows(rows)]
    columns = [
        Column(str(rows.columns[position]), [row[position] for row in texts], is_numeric)
        for position, is_numeric in enumerate(numeric_columns(rows))
    ]
    return latex_table(columns)


def as_trec_run(run: pd.DataFrame) -> str:
    return "".join(
        f"{row.topic} Q0 {row.docno} {row.rank} {row.score!r} {row.tag}\n"
        for row in run.itertuples()
    )


def numeric_columns(rows: pd.DataFrame) -> list[bool]:
    """Whether each column holds numbers, which may be objects if they have many digits."""
    from pandas.api.types import infer_dtype

    return [
        column.dtype.kind in "iuf" or infer_dtype(column) in ("integer", "decimal")
        for _, column in rows.items()
    ]


def as_text(value: object) -> str:
    """Format a value for a reader. A float is rounded to six significant digits."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.0f}" if 1e6 <= abs(value) < 1e16 else f"{value:.6g}"
    return "" if value is None else str(value)


def plain_rows(rows: pd.DataFrame) -> Iterator[list[object]]:
    """Yield each row as built-in Python values, with None for every kind of missing value."""
    for row, missing in zip(rows.itertuples(index=False), rows.isna().to_numpy(), strict=True):
        yield [None if is_na else _plain(value) for value, is_na in zip(row, missing, strict=True)]


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):  # A numpy array or number.
        value = value.tolist()
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):  # The keys of a DuckDB map may be dates, which JSON lacks.
        return {
            key if isinstance(key, int | float) else str(key): _plain(item)
            for key, item in value.items()
        }
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # JSON has no such numbers.
    return value
