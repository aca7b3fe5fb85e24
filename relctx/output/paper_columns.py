"""What `--format latex` prints of an analysis: the columns that a paper needs, and their notes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from relctx.output.formats import as_latex
from relctx.output.latex import Column, latex_table
from relctx.output.notes import table_notes
from relctx.output.numbers import counts, formatted, intervals, p_values, points

if TYPE_CHECKING:
    import pandas as pd

IMPACT_NOTES = (
    "Each context's held-out gain in points above 50%, with its standard deviation over the "
    "repeats, beside the mean gain of random groups of the same make-up. The test does not "
    "compare the groups' rates."
)
AVERAGING_CAVEAT = (
    "A gain from features of judgements is significant only if it also beats the gain that their "
    "averages give after shuffling."
)
OVER_THE_RUN = "The adjusted p has Holm's correction over the contexts that were tested together."
_WORDS = ("Group", "Category", "Significant")


def analysis_as_latex(rows: pd.DataFrame) -> str:
    """Write the main columns of `contexts` or `impact`, or all those of other rows."""
    if "thesis_gain" in rows:
        columns, notes = _gains(rows)
    elif "shuffled_gain" in rows:
        columns, notes = impact_columns(rows), f"{IMPACT_NOTES} {OVER_THE_RUN}"
    else:
        return as_latex(rows)
    return main_columns_as_latex(rows, columns, [notes, *table_notes(rows)], _WORDS)


def impact_columns(impact: pd.DataFrame) -> dict[str, pd.Series]:
    gains = points(impact["gain"])
    spread = (" (" + formatted(impact["gain_sd"], ".1f") + ")").where(impact["gain_sd"].notna(), "")
    return {
        "Documents": counts(impact["documents"]),
        "Gain (SD)" if impact["gain_sd"].notna().any() else "Gain": gains + spread,
        "Shuffled": points(impact["shuffled_gain"]),
        "Shuffles": counts(impact["permutations"]),
        **significance_columns(impact),
    }


def significance_columns(rows: pd.DataFrame) -> dict[str, pd.Series]:
    verdicts = rows["significant"].map({True: "yes", False: "no"})
    return {
        "p": p_values(rows["p_value"]),
        "Adjusted p": p_values(rows["p_adjusted"]),
        "Significant": verdicts.where(rows["p_value"].notna(), "not tested"),
    }


def _gains(gains: pd.DataFrame) -> tuple[dict[str, pd.Series], str]:
    columns = {
        "Group": gains["group"].mask(gains.duplicated(["study", "context", "group"]), ""),
        "Category": gains["category"],
        "n": counts(gains["documents"]),
        "Gain (95% interval)": intervals(gains, "gain", "+z.1f"),
        **significance_columns(gains),
    }
    del columns["p"]
    notes = (
        "A gain is the balanced accuracy on held-out pages, in points above 50%. n counts the "
        "documents. The adjusted p has Holm's correction over the group's categories. Intervals "
        "are not corrected."
    )
    if gains["averaging_gain"].notna().any():
        notes += f" {AVERAGING_CAVEAT}"
    if gains["shuffled_labels"].any():
        notes += " The labels were shuffled, so these gains show only what chance gives."
    return columns, notes


def main_columns_as_latex(
    rows: pd.DataFrame,
    columns: Mapping[str, pd.Series],
    notes: Iterable[str],
    text_columns: Collection[str],
) -> str:
    """A table of `columns` under the rows' studies. `text_columns` are aligned to the left."""
    if "Group" not in columns:
        contexts = rows["context"].mask(rows.duplicated(["study", "context"]), "")
        columns = {"Context": contexts, **columns}
    words = {"Context", *text_columns}
    table = [Column(name, list(cells), name not in words) for name, cells in columns.items()]
    comment = "% These are the main columns. --format csv gives all of them, unrounded.\n"
    headings = rows["study"] + ": " + rows["context"] if "group" in rows else rows["study"]
    return comment + latex_table(table, list(headings), " ".join(notes))
