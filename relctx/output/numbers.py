"""Numbers as the tables of a paper print them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from relctx.output.effect_wording import interval_text, p_text

if TYPE_CHECKING:
    import pandas as pd

MISSING = "\N{EN DASH}"


def formatted(values: pd.Series, form: str) -> pd.Series:
    """Values as text, with a dash for a missing one."""
    return values.astype(object).map(form.format, na_action="ignore").astype(object).fillna(MISSING)


def counts(values: pd.Series) -> pd.Series:
    return formatted(values, "{:,.0f}")


def points(values: pd.Series, *, signed: bool = True) -> pd.Series:
    """Percentage points as text, with one decimal."""
    return _with_minus_signs(formatted(values, "{:+z.1f}" if signed else "{:.1f}"))


def p_values(values: pd.Series) -> pd.Series:
    """P-values as in "0.034" and "<0.001", with the digits that the sentences give them."""

    def text(p_value: float) -> str:
        return p_text(p_value).removeprefix("p ").removeprefix("= ").replace(" ", "")

    return values.map(text, na_action="ignore").astype(object).fillna(MISSING)


def intervals(rows: pd.DataFrame, column: str, form: str) -> pd.Series:
    """A column's estimates with their `ci_low` and `ci_high`, as in "+0.5 (+0.3 to +0.7)"."""
    values = rows[[column, "ci_low", "ci_high"]].to_numpy(float)
    texts = [interval_text(value, low, high, form) for value, low, high in values]
    cells = rows.assign(text=texts)["text"].astype(object)
    return _with_minus_signs(cells).where(rows[column].notna(), MISSING)


def _with_minus_signs(texts: pd.Series) -> pd.Series:
    return texts.str.replace("-", "\N{MINUS SIGN}")
