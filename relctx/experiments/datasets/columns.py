"""What `compare` and `genes` both make of a table's classes and ids."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from relctx_files.errors import InputError
from relctx_files.tables import snake_case
from relctx_studies.values import NOT_GIVEN, as_number, spelling_key

UNLABELLED = (NOT_GIVEN | {"?"}) - {"null"}
"""A class can be called null, as a genotype is."""

_ID = re.compile(r"ids?|name|index|unnamed_0|(.+_)?id(_ref)?|(sample|patient|array)s?(_[a-z_]+)?")


def class_labels(cells: pd.Series, header: str, source: str) -> pd.Series:
    """Missing where there is none. 1.0 is 1, but Aa is not AA."""
    texts = [text for text in cells.unique() if spelling_key(text) not in UNLABELLED]
    if header and snake_case(header) in map(snake_case, texts):
        raise InputError(
            f'{source}: the name of the classes, "{header}", is also one of them.\n'
            "If the file has no header, add one. Otherwise rename that column."
        )
    first: dict[object, str] = {}
    labels = {text: first.setdefault(_meaning(text), text) for text in texts}
    folded = pd.Series(list(first.values()), dtype=object)
    if len(alike := folded[folded.map(spelling_key).duplicated(keep=False)]):
        logging.getLogger("relctx").warning(
            "%s: these differ only in case or spacing, and are different classes: %s.",
            source,
            ", ".join(alike),
        )
    return cells.map(labels).astype(object)


def is_id_name(header: str) -> bool:
    return bool(_ID.fullmatch(snake_case(header)))


def counts_rows(values: Sequence[object] | NDArray[Any]) -> bool:
    """Whether they go up by one from row to row."""
    first = as_number(str(values[0])) if len(values) > 3 else None
    steps = enumerate(values)
    return first is not None and all(as_number(str(value)) == first + n for n, value in steps)


def _meaning(text: str) -> object:
    return text if (number := as_number(text)) is None else number
