"""Numbers as the sentences and tables of a paper print them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

MISSING = "\N{EN DASH}"


def p_text(p_value: float) -> str:
    """A p-value as papers print it. One near 0.05 keeps enough digits to show its side."""
    if p_value < 0.001:
        return "p < 0.001"
    if p_value > 0.99:
        return "p > 0.99"
    if 0.045 <= p_value <= 0.055:
        return f"p = {p_value:.4f}"
    return f"p = {p_value:.3f}" if p_value < 0.1 else f"p = {p_value:.2f}"


def number_text(value: float, decimals: int) -> str:
    """A number with a true minus sign, or a dash for a missing one."""
    return _formatted(value, f"z,.{decimals}f")


def short_number(value: float) -> str:
    """A value of a feature, with at most four significant digits before it reaches 1,000."""
    return _formatted(value, ",.0f" if abs(value) >= 1000 else "z.4g")


def p_cell(p_value: float) -> str:
    """A p-value as in "0.034" and "<0.001", with the digits that the sentences give it."""
    if math.isnan(p_value):
        return MISSING
    return p_text(p_value).removeprefix("p ").removeprefix("= ").replace(" ", "")


def decimals_for(values: Iterable[float], digits: int = 3) -> int:
    """The decimals that give the largest of some values so many significant digits."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    return max(0, digits - 1 - math.floor(math.log10(largest))) if largest else 0


def rounded_up(bound: float) -> str:
    """An upper bound with at least two significant digits. It stays an upper bound."""
    decimals = decimals_for([bound], digits=2)
    return f"{math.ceil(round(bound * 10**decimals, 9)) / 10**decimals:,.{decimals}f}"


def formatted(values: pd.Series, form: str) -> pd.Series:
    """Numbers as text, with true minus signs, and a dash for a missing one."""
    return values.astype(float).map(lambda value: _formatted(value, form)).astype(object)


def counts(values: pd.Series) -> pd.Series:
    return formatted(values, ",.0f")


def points(values: pd.Series, *, signed: bool = True) -> pd.Series:
    """Percentage points as text, with one decimal."""
    return formatted(values, "+z.1f" if signed else ".1f")


def p_values(values: pd.Series) -> pd.Series:
    return values.astype(float).map(p_cell).astype(object)


def intervals(rows: pd.DataFrame, column: str, form: str) -> pd.Series:
    """A column's estimates with their `ci_low` and `ci_high`, as in "+0.5 (+0.3 to +0.7)"."""
    columns = [column, "ci_low", "ci_high"]
    estimates, lows, highs = (formatted(rows[name], form) for name in columns)
    is_complete = rows[columns].notna().all(axis="columns")
    return estimates.mask(is_complete, estimates + " (" + lows + " to " + highs + ")")


def _formatted(value: float, form: str) -> str:
    return MISSING if math.isnan(value) else format(value, form).replace("-", "\N{MINUS SIGN}")
