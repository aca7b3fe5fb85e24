"""A pandas DataFrame as a table of text, so that it follows the same rules as a file."""

import json
import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_files.errors import InputError
from relctx_files.tables.cells import Cells, as_text, storable
from relctx_files.tables.headers import without_further_headers
from relctx_files.tables.sizes import check_shape
from relctx_files.tables.table import Table, column_names

_PLAIN = re.compile(r"[-+]?[\d.,]+|yes|no|true|false", re.IGNORECASE)


def from_data_frame(
    frame: pd.DataFrame, name: str = "the DataFrame", *, keeps_lists: bool = False
) -> Table:
    """Convert a DataFrame. Its rows are numbered from 1, and a named index becomes columns."""
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    if levels:
        frame = frame.reset_index(levels)
    if frame.empty:
        raise InputError(f"{name} is empty.\nGive a table with columns and rows.")
    check_shape(name, *frame.shape)
    headers = [
        " ".join(map(str, header)) if isinstance(header, tuple) else str(header)
        for header in frame.columns
    ]
    cleaned, texts, codes = Cells(keeps_lists), {}, {}
    for header, (_, column) in zip(column_names(headers, name), frame.items(), strict=True):
        texts[header] = _texts(column, cleaned)
        if ordered := _ordered_labels(column, cleaned):
            codes[header] = ordered
    cells = pd.DataFrame(texts, pd.RangeIndex(1, len(frame) + 1), dtype=object)
    return without_further_headers(Table(name, cells, [], cleaned.notes(name), codes=codes))


def _ordered_labels(column: pd.Series, cleaned: Cells) -> dict[str, str]:
    """pandas' code for each label of an ordered Categorical. Numbers and flags need no codes."""
    if not isinstance(column.dtype, pd.CategoricalDtype) or not column.dtype.ordered:
        return {}
    labels = _texts(pd.Series(column.dtype.categories), cleaned)
    codes = {label: str(code) for code, label in enumerate(labels) if label}
    is_plain = all(_PLAIN.fullmatch(label) for label in codes)
    return {} if is_plain else codes


def _texts(column: pd.Series, cleaned: Cells) -> NDArray[np.object_]:
    """Convert each distinct value of a column once."""
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        column = column.map(_text)  # Lists cannot be hashed, and True would equal 1.
    codes, values = pd.factorize(column)
    if str(column.dtype).lower() == "float32":
        values = [float(str(value)) for value in np.asarray(values, np.float32)]  # 0.7 stays 0.7.
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "if":  # These need no cleaning.
        numbers = np.asarray(values).tolist()
        texts = [repr(number) if number % 1 else str(int(number)) for number in numbers]
    else:
        texts = [cleaned[storable(_text(value))] for value in values]
    texts.append("")  # For a missing value, whose code is -1.
    return np.array(texts, object)[np.asarray(codes, np.int64)]


def _text(value: object) -> str:
    if isinstance(value, np.ndarray | np.number | np.bool_):
        value = value.tolist()
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    return "" if value is pd.NA else as_text(value)
