"""Cells as people type them: spellings, numbers and their order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from decimal import Decimal

import pandas as pd

from relctx_files.tables import BadRow
from relctx_files.tables.table import THOUSANDS

_ERROR_MARKERS = ("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!")
_PLACEHOLDERS = ("data_expired", "consent_revoked")
NO_VALUE = frozenset({"", "[]", "<na>", *_ERROR_MARKERS, *_PLACEHOLDERS})
"""What spreadsheets, Prolific and other programs write for no value. It is never a label."""
NOT_GIVEN = NO_VALUE | {"na", "n/a", "nan", "null"}
"""What stands for a missing grade or number. As a label, NA may be Namibia."""

FLAGS = {"yes": "1", "true": "1", "no": "0", "false": "0"}

_SWAP_MARKS = str.maketrans(".,", ",.")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE](?:-\d{1,3}|\+?0?\d{1,2}))?")
"""Older Windows programs pad an exponent to three digits. An exponent over 99 could overflow."""
_FORMATTED_NUMBER = re.compile(r"[-+]?[$€£]?\s*\d[\d\s.,']*[%$€£]?")
"""A number such as 45% or 1 200. It is refused, because as a label it would lose its order."""


def spelling_key(text: str) -> str:
    """A form of the text that is the same whatever its case, spacing or Unicode composition."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def as_number(text: str) -> Decimal | None:
    """Read a number with a decimal point or comma. Return None if the text is not one."""
    text = text.replace("\N{MINUS SIGN}", "-")
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def is_meant_as_number(text: str) -> bool:
    """Whether the text is a number, even one with a unit or with thousands separators."""
    return as_number(text) is not None or bool(_FORMATTED_NUMBER.fullmatch(text))


def doubtful_commas(texts: Collection[str]) -> dict[str, str]:
    """Find a column's ambiguous numbers, each with the reason.

    1,200 is ambiguous unless a value such as 1,5 shows that the column has decimal commas. If one
    does, 1.200 is ambiguous instead.
    """
    with_commas = [text for text in texts if "," in text and as_number(text) is not None]
    if not all(map(THOUSANDS.fullmatch, with_commas)):
        with_points = [text for text in texts if THOUSANDS.fullmatch(text.translate(_SWAP_MARKS))]
        return {text: f'the point in "{text}" could mark thousands' for text in with_points}
    return {text: f'the comma in "{text}" could mark decimals or thousands' for text in with_commas}


def parse_numbers(texts: Iterable[str]) -> tuple[dict[str, Decimal], dict[str, str]]:
    """Read the distinct texts of one column. Return the numbers, and why the others are none.

    Texts that stand for a missing value are in neither result.
    """
    given = [text for text in texts if spelling_key(text) not in NOT_GIVEN]
    numbers = {text: as_number(text) for text in given}
    reasons = {text: f'"{text}" is not a number' for text in given if numbers[text] is None}
    reasons |= doubtful_commas(given)
    good = {text: n for text, n in numbers.items() if n is not None and text not in reasons}
    return good, reasons


def read_numbers(cells: pd.Series) -> tuple[dict[int, Decimal], list[BadRow]]:
    """Read a column's exact numbers by line, and list the lines that hold other text.

    Missing values are in neither result.
    """
    numbers, reasons = parse_numbers(cells.dropna().unique())
    return cells.map(numbers).dropna().to_dict(), _bad_rows(cells, reasons)


def read_floats(cells: pd.Series) -> tuple[pd.Series, list[BadRow]]:
    """Read a column as floats, with NaN where it has none, and list the lines with other text."""
    numbers, reasons = parse_numbers(cells.dropna().unique())
    floats = cells.map({text: float(number) for text, number in numbers.items()})
    return floats.astype(float), _bad_rows(cells, reasons)


def _bad_rows(cells: pd.Series, reasons: dict[str, str]) -> list[BadRow]:
    return [
        BadRow(line, f"in the column {cells.name}, {reasons[text]}")
        for line, text in cells[cells.isin(list(reasons))].items()
    ]


def natural_order(text: str) -> tuple[Decimal, list[str], str]:
    """A sort key that puts -2 before 10, ranges in order, and topic-2 before topic-10."""
    number = as_number(text.partition(" to ")[0])
    pieces = re.split(r"(\d+)", spelling_key(text))
    parts = [piece.zfill(20) if piece.isdigit() else piece for piece in pieces]
    return Decimal("inf") if number is None else number, parts, text


def merge_spellings(cells: pd.Series) -> tuple[pd.Series, list[str]]:
    """Replace values that differ only in case or spacing by their commonest spelling.

    Return the column, in which blanks have become missing values, and a note if any were merged.
    """
    counts = cells[cells != ""].value_counts().to_dict()
    spellings = defaultdict(list)
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        spellings[spelling_key(spelling)].append(spelling)
    merges = [f'"{other}" as "{same[0]}"' for same in spellings.values() for other in same[1:]]
    more = f" and {len(merges) - 5} more" if len(merges) > 5 else ""
    notes = [f"Column {cells.name}: read {', '.join(merges[:5])}{more}."] if merges else []
    return cells.map({other: same[0] for same in spellings.values() for other in same}), notes
