"""Recognising a table's classes and ids, for both `compare` and `genes`."""

import difflib
import logging
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from relctx_files import limits
from relctx_files.errors import InputError
from relctx_files.tables import snake_case
from relctx_studies.values import NOT_GIVEN, as_number, merge_spellings, spelling_key

log = logging.getLogger("relctx")

MISSING = NOT_GIVEN | {"?"}
"""The spellings of a missing value."""
UNLABELLED = MISSING - {"null"}
"""The spellings of a missing class. "null" is not one, because it can name a genotype."""

_NEAR_SPELLING = 0.8
_GENOTYPE = re.compile(r"(?:([a-z])\1)+")
_ID = re.compile(r"ids?|name|index|unnamed_0|(.+_)?id(_ref)?|(sample|patient|array)s?(_[a-z_]+)?")


def class_labels(cells: pd.Series, header: str, source: str, *, merge: bool = True) -> pd.Series:
    """Return the class of each row, or NaN where it has none.

    Equal numbers, such as 1.0 and 1, are one class, and with `merge` so are a word's spellings.
    """
    texts = [text for text in cells.unique() if spelling_key(text) not in UNLABELLED]
    if header and snake_case(header) in map(snake_case, texts):
        raise InputError(
            f'{source}: the name of the classes, "{header}", is also one of them.\n'
            "If the file has no header, add one. Otherwise rename that column."
        )
    first: dict[object, str] = {}
    labels = {text: first.setdefault(_number_or_text(text), text) for text in texts}
    classes = cells.map(labels).astype(object).rename(header or "class")
    return merged_labels(classes, source) if merge else classes


def merged_labels(cells: pd.Series, source: str) -> pd.Series:
    """Merge the labels that differ only in case, spacing or the composition of their accents.

    Case carries the meaning of genotypes such as AA and Aa, and of a column of alleles A and a.
    """
    keys = {label: spelling_key(label) for label in cells.dropna().unique()}
    is_one_letter = [len(key) for key in set(keys.values())] == [1]
    cased = [label for label, key in keys.items() if is_one_letter or _GENOTYPE.fullmatch(key)]
    is_cased = cells.isin(cased)
    merged, notes = merge_spellings(cells.mask(is_cased))
    for note in notes:
        log.warning("%s: %s", source, note)
    return merged.mask(is_cased, cells.map({label: label.strip() for label in cased}))


def refuse_mistyped_classes(classes: pd.Series, source: str) -> None:
    """Refuse a class of one row that is spelled nearly as a larger one. The index holds lines."""
    sizes = classes.value_counts()
    larger = {spelling_key(name): name for name in sizes.index[sizes > 1]}
    for line, name in classes[classes.isin(sizes.index[sizes == 1])].items():
        close = difflib.get_close_matches(spelling_key(name), larger, 1, _NEAR_SPELLING)
        if close and re.findall(r"\d+", name) == re.findall(r"\d+", close[0]):
            raise InputError(
                f'{source}, line {line}: the class "{name}" has one row, and may be a typing error '
                f'for "{larger[close[0]]}".\nCorrect it, or give --keep {classes.name}.'
            )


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
