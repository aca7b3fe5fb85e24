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
    if math.isnan(value):
        return MISSING
    return f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def short_number(value: float) -> str:
    """A value of a feature, with at most four significant digits before it reaches 1,000."""
    text = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.4g}"
    return text.replace("-", "\N{MINUS SIGN}")


def p_cell(p_value: float) -> str:
    """A p-value as in "0.034" and "<0.001", with the digits that the sentences give it."""
    if math.isnan(p_value):
        return MISSING
    return p_text(p_value).removeprefix("p ").removeprefix("= ").replace(" ", "")


def interval_text(value: float, low: float, high: float, form: str) -> str:
    """An estimate and its interval, as in "+0.52 (+0.31 to +0.73)"."""
    if math.isnan(value):
        return "-"
    if math.isnan(low) or math.isnan(high):
        return format(value, form)
    return f"{value:{form}} ({low:{form}} to {high:{form}})"


def decimals_for(values: Iterable[float], digits: int = 3) -> int:
    """The decimals that give the largest of some values so many significant digits."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    return max(0, digits - 1 - math.floor(math.log10(largest))) if largest else 0


def rounded_up(bound: float) -> str:
    """An upper bound with at least two significant digits. It stays an upper bound."""
    decimals = decimals_for([bound], digits=2)
    return f"{math.ceil(round(bound * 10**decimals, 9)) / 10**decimals:,.{decimals}f}"


def formatted(values: pd.Series, form: str) -> pd.Series:
    """Values as text, with a dash for a missing one."""
    return values.astype(object).map(form.format, na_action="ignore").astype(object).fillna(MISSING)


def counts(values: pd.Series) -> pd.Series:
    return formatted(values, "{:,.0f}")


def points(values: pd.Series, *, signed: bool = True) -> pd.Series:
    """Percentage points as text, with one decimal."""
    return _with_minus_signs(formatted(values, "{:+z.1f}" if signed else "{:.1f}"))


def p_values(values: pd.Series) -> pd.Series:
    return values.astype(float).map(p_cell).astype(object)


def intervals(rows: pd.DataFrame, column: str, form: str) -> pd.Series:
    """A column's estimates with their `ci_low` and `ci_high`, as in "+0.5 (+0.3 to +0.7)"."""
    values = rows[[column, "ci_low", "ci_high"]].to_numpy(float)
    texts = [interval_text(value, low, high, form) for value, low, high in values]
    cells = rows.assign(text=texts)["text"].astype(object)
    return _with_minus_signs(cells).where(rows[column].notna(), MISSING)


def _with_minus_signs(texts: pd.Series) -> pd.Series:
    return texts.str.replace("-", "\N{MINUS SIGN}")
