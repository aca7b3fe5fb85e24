"""Cells as people type them: spellings, numbers and their order."""

import re
import unicodedata
from collections import defaultdict
from decimal import Decimal

import pandas as pd

_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?")


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def as_number(text: str) -> Decimal | None:
    """The number written with a decimal point or comma, if the text is one."""
    text = text.replace("\N{MINUS SIGN}", "-")
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def natural_order(text: str) -> tuple[Decimal, list[str], str]:
    """A sort key that puts -2 before 10, and topic-2 before topic-10."""
    number = as_number(text)
    parts = [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", fold(text))]
    return Decimal("inf") if number is None else number, parts, text


def merge_spellings(cells: pd.Series) -> tuple[pd.Series, list[str]]:
    """Give values that differ only in case or spacing their commonest spelling.

    Blanks become missing.
    """
    counts = cells[cells != ""].value_counts().to_dict()
    spellings = defaultdict(list)
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        spellings[fold(spelling)].append(spelling)
    merges = [f'"{other}" as "{same[0]}"' for same in spellings.values() for other in same[1:]]
    more = f" and {len(merges) - 5} more" if len(merges) > 5 else ""
    notes = [f"Column {cells.name}: read {', '.join(merges[:5])}{more}."] if merges else []
    return cells.map({other: same[0] for same in spellings.values() for other in same}), notes
