"""Recognising a table's classes and ids, for both `compare` and `genes`."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from relctx.output.text import listed
from relctx_files import limits
from relctx_files.errors import InputError
from relctx_files.tables import snake_case
from relctx_studies.values import NOT_GIVEN, as_number, merge_spellings, spelling_key

log = logging.getLogger("relctx")

MISSING = NOT_GIVEN | {"?"}
"""The spellings of a missing value."""
UNLABELLED = MISSING - {"null"}
"""The spellings of a missing class. "null" is not one, because it can name a genotype."""

_NAMES_SHOWN = 10
_GENOTYPE = re.compile(r"(?:([a-z])\1)+")
_ID = re.compile(r"ids?|name|index|unnamed_0|(.+_)?id(_ref)?|(sample|patient|array)s?(_[a-z_]+)?")


def class_labels(cells: pd.Series, header: str, source: str) -> pd.Series:
    """Return the class of each row, or NaN where it has none.

    Equal numbers, such as 1.0 and 1, are one class, and so are the spellings of one word.
    """
    texts = [text for text in cells.unique() if spelling_key(text) not in UNLABELLED]
    if header and snake_case(header) in map(snake_case, texts):
        raise InputError(
            f'{source}: the name of the classes, "{header}", is also one of them.\n'
            "If the file has no header, add one. Otherwise rename that column."
        )
    first: dict[object, str] = {}
    labels = {text: first.setdefault(_number_or_text(text), text) for text in texts}
    classes = merged_labels(cells.map(labels).astype(object).rename(header or "class"), source)
    sizes = classes.value_counts()
    if len(alone := sizes.index[sizes == 1]) and 2 * len(alone) < len(classes):
        log.warning(
            "%s: these classes have one row each, and may be typing errors: %s.",
            source,
            listed([f'"{name}"' for name in alone], _NAMES_SHOWN),
        )
    return classes


def merged_labels(cells: pd.Series, source: str) -> pd.Series:
    """Merge the labels that differ only in case, spacing or the composition of their accents.

    Case carries the meaning of genotypes such as AA and Aa, and of a column that would otherwise
    have a single label. Such labels stay apart.
    """
    merged, notes = merge_spellings(cells)
    changed = merged[cells.notna() & (merged != cells)].unique()
    are_genotypes = all(_GENOTYPE.fullmatch(spelling_key(label)) for label in changed)
    if notes and (are_genotypes or merged.nunique() == 1):
        labels = listed(list(cells[merged.isin(changed)].unique()), _NAMES_SHOWN)
        log.warning("%s: these differ only in case or spacing, and stay apart: %s.", source, labels)
        return cells
    for note in notes:
        log.warning("%s: %s", source, note)
    return merged.astype(object)


def check_classes(number: int, source: str) -> None:
    if number > limits.CLASSES:
        raise InputError(
            f"{source}: its {number:,} classes are past the limit of {limits.CLASSES:,}.\n"
            "Name the column of classes with --target."
        )


def is_id_name(header: str) -> bool:
    return bool(_ID.fullmatch(snake_case(header)))


def is_row_numbers(values: Sequence[object] | NDArray[Any]) -> bool:
    """Whether the values go up by one from row to row, as row numbers do."""
    first = as_number(str(values[0])) if len(values) > 3 else None
    steps = enumerate(values)
    return first is not None and all(as_number(str(value)) == first + n for n, value in steps)


def _number_or_text(text: str) -> object:
    return text if (number := as_number(text)) is None else number
