"""Recognising a table's classes and ids, for both `compare` and `genes`."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from relctx_files.errors import InputError
from relctx_files.tables import snake_case
from relctx_studies.values import NOT_GIVEN, as_number, spelling_key

MISSING = NOT_GIVEN | {"?"}
"""The spellings of a missing value."""
UNLABELLED = MISSING - {"null"}
"""The spellings of a missing class. "null" is not one, because it can name a genotype."""

_ID = re.compile(r"ids?|name|index|unnamed_0|(.+_)?id(_ref)?|(sample|patient|array)s?(_[a-z_]+)?")


def class_labels(cells: pd.Series, header: str, source: str) -> pd.Series:
    """Return the class of each row, or NaN where it has none.

    Equal numbers, such as 1.0 and 1, are one class. Case matters, so Aa and AA are two.
    """
    texts = [text for text in cells.unique() if spelling_key(text) not in UNLABELLED]
    if header and snake_case(header) in map(snake_case, texts):
        raise InputError(
            f'{source}: the name of the classes, "{header}", is also one of them.\n'
            "If the file has no header, add one. Otherwise rename that column."
        )
    first: dict[object, str] = {}
    labels = {text: first.setdefault(_number_or_text(text), text) for text in texts}
    names = pd.Series(list(first.values()), dtype=object)
    if len(alike := names[names.map(spelling_key).duplicated(keep=False)]):
        logging.getLogger("relctx").warning(
            "%s: these differ only in case or spacing, and are different classes: %s.",
            source,
            ", ".join(alike),
        )
    return cells.map(labels).astype(object)


def is_id_name(header: str) -> bool:
    return bool(_ID.fullmatch(snake_case(header)))


def is_row_numbers(values: Sequence[object] | NDArray[Any]) -> bool:
    """Whether the values go up by one from row to row, as row numbers do."""
    first = as_number(str(values[0])) if len(values) > 3 else None
    steps = enumerate(values)
    return first is not None and all(as_number(str(value)) == first + n for n, value in steps)


def _number_or_text(text: str) -> object:
    return text if (number := as_number(text)) is None else number
