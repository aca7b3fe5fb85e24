"""The results of `effects` as sentences, which the terminal and the report share."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from relctx.output.text import listed

if TYPE_CHECKING:
    import pandas as pd

_FEATURES_NAMED = 4


def verdict(row: Any) -> str:
    """The answer of one row of the summary, with its evidence and its units."""
    what = "how often pages are judged relevant"
    which = "which pages are judged relevant"
    if row.outcome == "grade":
        what, which = "the grades", "which pages get high grades"
    if row.question == "association":
        target = "the grade" if row.outcome == "grade" else "relevance"
        untested = f"Whether features go with {target} could not be tested."
        claim = f"Some features go with {target}"
        if not row.significant:
            claim = f"No feature is shown to go with {target}"
    else:
        changed = what if row.question == "rate" else which
        untested = f"Whether {row.context} changes {changed} could not be tested."
        verb = "changes" if row.significant else "is not shown to change"
        claim = f"The context {row.context} {verb} {changed}"
    if math.isnan(row.p_value):
        return untested
    if isinstance(row.adjusted_for, str):
        claim += f", within levels of {row.adjusted_for}"
    return f"{claim} ({p_text(row.p_adjusted)}, across {row.generalises_over})."


def named_features(slopes: pd.DataFrame) -> str:
    """A sentence that names the features of some rows of slopes, with their categories."""
    features = slopes.drop_duplicates("feature")
    names = [f"{row.feature} ({row.category})" for row in features.itertuples()]
    subject = "The feature is" if len(names) == 1 else "The features are"
    return f"{subject} {listed(names, most=_FEATURES_NAMED)}."


def rate_sentence(rates: pd.DataFrame, contrasts: pd.DataFrame) -> str:
    """The lowest and the highest group of a context, and the difference between them."""
    column = "mean_grade" if rates["mean_grade"].notna().any() else "rate"
    contrasts = contrasts[(contrasts["question"] == "rate") & (contrasts["feature"] == column)]
    largest = contrasts.loc[contrasts["difference"].abs().idxmax()]
    higher, lower = largest["group"], largest["versus"]
    size, low, high = largest[["difference", "ci_low", "ci_high"]]
    if size < 0:
        higher, lower, size, low, high = lower, higher, -size, -high, -low
    values = rates.set_index("group")[column]
    if column == "rate":
        return (
            f"Pages were judged relevant {values[higher]:.1f}% of the time in “{higher}”, and "
            f"{values[lower]:.1f}% in “{lower}”. The estimated difference is {size:.1f} points "
            f"(95% interval {low:.1f} to {high:.1f})."
        )
    return (
        f"The mean grade was {values[higher]:.2f} in “{higher}”, and {values[lower]:.2f} in "
        f"“{lower}”. The estimated difference is {size:.2f} (95% interval {low:.2f} to {high:.2f})."
    )


def slope_sentences(slopes: pd.DataFrame) -> Iterator[str]:
    """How one feature goes with relevance, in the groups with its highest and lowest slopes."""
    rows = slopes.dropna(subset=["rate_low", "rate_high"])
    steepness = rows["rate_high"] - rows["rate_low"]
    if rows["slope"].notna().all():
        steepness = rows["slope"]
    if rows.empty:
        return
    for row in rows.loc[list(dict.fromkeys([steepness.idxmax(), steepness.idxmin()]))].itertuples():
        where = "Pages" if row.context == "all" else f"In “{row.group}”, pages"
        low, high = ends(row)
        yield (
            f"{where} were judged relevant {row.rate_high:.0f}% of the time where {high}, and "
            f"{row.rate_low:.0f}% where {low}."
        )


def ends(row: Any) -> tuple[str, str]:
    """What it means for a page to be low and high in the feature of a row of slopes."""
    name, is_label, label = row.feature.partition("=")
    if is_label:
        return "it is not", f"{name} is {label}"
    return f"it is at most {_number(row.low_up_to)}", f"{name} is at least {_number(row.high_from)}"


def p_text(p_value: float) -> str:
    """A p-value as papers print it. One near 0.05 keeps enough digits to show its side."""
    if p_value < 0.001:
        return "p < 0.001"
    if 0.045 <= p_value <= 0.055:
        return f"p = {p_value:.4f}"
    return f"p = {p_value:.3f}" if p_value < 0.1 else f"p = {p_value:.2f}"


def interval_text(value: float, low: float, high: float, form: str) -> str:
    """An estimate and its interval, as in "+0.52 (+0.31 to +0.73)"."""
    if math.isnan(value):
        return "-"
    if math.isnan(low):
        return format(value, form)
    return f"{value:{form}} ({low:{form}} to {high:{form}})"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
