"""Cells as people type them: spellings, numbers and their order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from decimal import Decimal

import numpy as np
import pandas as pd

from relctx_files.tables import BadRow
from relctx_files.tables.cells import NO_VALUE

NOT_GIVEN = NO_VALUE | {"na", "n/a", "nan", "null"}
"""What stands for a missing grade or number. As a label, NA may be Namibia."""

_NO_LABEL = NOT_GIVEN | {"none"}

FLAGS = {"yes": "1", "y": "1", "true": "1", "no": "0", "n": "0", "false": "0"}

_INVISIBLE = re.compile(r"[\0\xad\u200b\u200e\u200f\u2060\ufeff]|\x1b\[[\d;]*m")
"""Characters without a shape, and a terminal's colour codes."""
_SHORT_CODE = re.compile("[A-Z]{2,5}")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE](?:-\d{1,3}|\+?0?\d{1,2}))?")
"""Older Windows programs pad an exponent to three digits. An exponent over 99 could overflow."""
_FORMATTED_NUMBER = re.compile(r"[-+\u2212]?[$€£]?\s*\d[\d\s.,'\u2019]*[%$€£]?")
"""A number such as 45% or $3. It is refused, because as a label it would lose its order."""
_PADDED_NUMBER = re.compile(r"0*([1-9][0-9]*|0)(?:\.0+)?")
_WITH_THOUSANDS = {
    ".": re.compile(r"[-+\u2212]?[1-9]\d{0,2}(?:[,'\u2019\xa0\u202f]\d{3})+(?:\.\d+)?"),
    ",": re.compile(r"[-+\u2212]?[1-9]\d{0,2}(?:[.'\u2019\xa0\u202f]\d{3})+(?:,\d+)?"),
}
"""A number with thousands separators, for each decimal mark."""
_AMBIGUOUS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,])\d{3}")
"""A number whose one mark could separate decimals or thousands."""


def spelling_key(text: str) -> str:
    """A form of the text that ignores case, spacing, a final full stop and Unicode's variants."""
    if not (text.isascii() and text.isprintable()):
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return " ".join(text.casefold().split()).removesuffix(".")


def as_number(text: str) -> Decimal | None:
    """Read a number with a decimal point or comma. Return None if the text is not one."""
    text = text.replace("\N{MINUS SIGN}", "-")
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def are_numbers(texts: Iterable[str]) -> bool:
    return all(as_number(text) is not None for text in texts)


def is_meant_as_number(text: str) -> bool:
    """Whether the text is a number, even one with a unit or with thousands separators."""
    return as_number(text) is not None or bool(_FORMATTED_NUMBER.fullmatch(text))


def is_whole(number: Decimal) -> bool:
    return number == number.to_integral_value()


def ordered_numbers(texts: Collection[str]) -> list[Decimal]:
    """The texts as numbers, if all of them are numbers and those rise or fall. Otherwise none."""
    numbers = list(parse_numbers(texts)[0].values())
    is_ordered = len(numbers) == len(texts) and sorted(numbers) in (numbers, numbers[::-1])
    return numbers if is_ordered else []


def without_padding(text: str) -> str:
    """Write 007 and 7.0 as 7, since spreadsheets turn one into another. Other texts stay."""
    return number[1] if (number := _PADDED_NUMBER.fullmatch(text)) else text


def parse_numbers(texts: Iterable[str]) -> tuple[dict[str, Decimal], dict[str, str]]:
    """Read the distinct texts of one column. Return the numbers, and why the others are none.

    Texts that stand for a missing value are in neither result. The rest of the column decides what
    1,200 or 1.200 means: see `_read_ambiguous`.
    """
    numbers, reasons, ambiguous = {}, {}, []
    after_thousands: set[str] = set()
    for text in texts:
        if _AMBIGUOUS.fullmatch(text):
            ambiguous.append(text)
        elif (number := as_number(text)) is not None:
            numbers[text] = number
        elif marks := [mark for mark in ".," if _WITH_THOUSANDS[mark].fullmatch(text)]:
            numbers[text] = _with_decimal_mark(text, marks[0])
            if len(marks) == 1:
                after_thousands.add(marks[0])
        elif spelling_key(text) not in NOT_GIVEN:
            reasons[text] = f'"{text}" is not a number'
    if ambiguous:
        plain = "".join(text for text in numbers if _NUMBER.fullmatch(text.lstrip("\u2212")))
        decimal_marks = after_thousands | {mark for mark in ".," if mark in plain}
        for text in ambiguous:
            if (number := _read_ambiguous(text, decimal_marks, after_thousands)) is not None:
                numbers[text] = number
            elif "," in text:
                reasons[text] = f'the comma in "{text}" could mark decimals or thousands'
            else:
                reasons[text] = f'the point in "{text}" could mark thousands'
    return numbers, reasons


def _read_ambiguous(
    text: str, decimal_marks: set[str], after_thousands: set[str]
) -> Decimal | None:
    """Read a number such as 1,200 by the column's other numbers, or return None if in doubt.

    `decimal_marks` are the marks that those use for decimals. `after_thousands` are the decimal
    marks of those that plainly have thousands separators, such as 1,021.9.
    """
    mark, other_mark = (",", ".") if "," in text else (".", ",")
    if other_mark in after_thousands:
        return None if mark in decimal_marks else _with_decimal_mark(text, other_mark)
    is_decimal = "," in decimal_marks if mark == "," else "," not in decimal_marks
    return _with_decimal_mark(text, mark) if is_decimal else None


def _with_decimal_mark(text: str, mark: str) -> Decimal:
    """Read a number in which every other mark separates thousands."""
    digits = re.sub(rf"[^\d{mark}]", "", text).replace(mark, ".")
    return Decimal(f"-{digits}" if text.startswith(("-", "\u2212")) else digits)


def read_floats(cells: pd.Series) -> tuple[pd.Series, list[BadRow]]:
    """Read a column as floats, with NaN where it has none, and list the lines with other text."""
    codes, texts = pd.factorize(cells.to_numpy(object))
    numbers, reasons = parse_numbers(texts)
    # factorize gives a missing value the code -1, which picks the last entry.
    floats = np.array([*(float(numbers.get(text, np.nan)) for text in texts), np.nan])[codes]
    unread = cells[cells.isin(list(reasons))].items() if reasons else ()
    bad_rows = [
        BadRow(line, f"in the column {cells.name}, {reasons[text]}") for line, text in unread
    ]
    return pd.Series(floats, cells.index, name=cells.name), bad_rows


def natural_order(text: str) -> tuple[Decimal, list[str], str]:
    """A sort key that puts -2 before 10, ranges in order, and topic-2 before topic-10."""
    number = as_number(text.partition(" to ")[0])
    pieces = re.split(r"(\d+)", spelling_key(text))
    parts = [piece.zfill(20) if piece.isdigit() else piece for piece in pieces]
    return Decimal("inf") if number is None else number, parts, text


def read_labels(cells: pd.Series) -> tuple[pd.Series, list[str]]:
    """Read a column of groups or ids, with missing values where it has none, and say what changed.

    NA is a label only among codes such as DE or EU. Python's None is one, except among numbers.
    """
    labels, notes = merge_spellings(cells)
    texts = labels.dropna().unique()
    markers = {text for text in texts if len(text) < 5 and spelling_key(text) in _NO_LABEL}
    if not markers:
        return labels, notes
    others = [text for text in texts if text not in markers]
    if 2 in map(len, others) and all(map(_SHORT_CODE.fullmatch, others)):
        markers.discard("NA")
    if not (others and all(map(is_meant_as_number, others))):
        markers = {text for text in markers if spelling_key(text) != "none"}
    if markers:
        notes.append(f"Column {cells.name}: read as no value: {', '.join(sorted(markers))}.")
    return labels.mask(labels.isin(markers)), notes


def merge_spellings(cells: pd.Series) -> tuple[pd.Series, list[str]]:
    """Replace values that differ only as `spelling_key` ignores by their commonest spelling.

    Return the column, in which blanks have become missing values, and a note if any were merged.
    """
    codes, texts = pd.factorize(cells)
    counts = dict(zip(texts, np.bincount(codes[codes >= 0]).tolist(), strict=True))
    counts.pop("", None)
    spellings = defaultdict(list)
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        spellings[spelling_key(spelling)].append(spelling)
    merges = [f'"{other}" as "{same[0]}"' for same in spellings.values() for other in same[1:]]
    more = f" and {len(merges) - 5} more" if len(merges) > 5 else ""
    notes = [f"Column {cells.name}: read {', '.join(merges[:5])}{more}."] if merges else []
    commonest = {other: same[0] for same in spellings.values() for other in same}
    merged = np.array([*(commonest.get(text, np.nan) for text in texts), np.nan], object)
    return pd.Series(merged[codes], cells.index, object, cells.name), notes
