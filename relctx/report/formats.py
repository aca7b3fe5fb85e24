"""Flat rows as CSV, JSON or LaTeX."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_LATEX = {
    **{ord(sign): f"\\{sign}" for sign in "&%$#_{}"},
    **{ord(sign): f"{{{sign}}}" for sign in "[*"},  # After a row's \\ these would be its options.
    ord("\\"): r"\textbackslash{}",
    ord("~"): r"\textasciitilde{}",
    ord("^"): r"\textasciicircum{}",
    ord("<"): r"\textless{}",
    ord(">"): r"\textgreater{}",
    ord("|"): r"\textbar{}",
    ord("\n"): " ",
}


def as_csv(rows: pd.DataFrame) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows.columns)
    for row in plain_rows(rows):
        writer.writerow(value if isinstance(value, float) else as_text(value) for value in row)
    return text.getvalue()


def as_json(rows: pd.DataFrame) -> str:
    records = (dict(zip(rows.columns, row, strict=True)) for row in plain_rows(rows))
    lines = (json.dumps(record, ensure_ascii=False, default=str) for record in records)
    return "[\n" + ",\n".join(lines) + "\n]\n"


def as_latex(rows: pd.DataFrame) -> str:
    """A booktabs tabular."""

    def line(values: list[object]) -> str:
        return " & ".join(as_text(value).translate(_LATEX) for value in values) + r" \\"

    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(rows))
    head = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(list(rows.columns)),
        r"\midrule",
    ]
    return "\n".join([*head, *map(line, plain_rows(rows)), r"\bottomrule", r"\end{tabular}", ""])


def numeric_columns(rows: pd.DataFrame) -> list[bool]:
    return [dtype.kind in "iuf" for dtype in rows.dtypes]


def as_text(value: object) -> str:
    """A value for reading, with a float cut to six significant digits."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.0f}" if 1e6 <= abs(value) < 1e16 else f"{value:.6g}"
    return "" if value is None else str(value)


def plain_rows(rows: pd.DataFrame) -> Iterator[list[object]]:
    """Rows of Python's own values, with None for every kind of missing."""
    for row, gaps in zip(rows.itertuples(index=False), rows.isna().to_numpy(), strict=True):
        yield [None if is_gap else _plain(value) for value, is_gap in zip(row, gaps, strict=True)]


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):  # One of numpy's arrays or numbers.
        value = value.tolist()
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # JSON has no such numbers.
    return value
