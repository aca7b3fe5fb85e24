"""The parts that the report's tables share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from relctx.report.evidence import GROUP, Evidence

SUMMARY = "All groups"
"""Stands in the place of a context, in the rows that sum up a table."""
NAME_HEADERS = ("Study", "Context", "Group")


@dataclass(frozen=True)
class PaperTable:
    name: str
    """File name, without the extension."""
    title: str
    caption: str
    data: pd.DataFrame
    """The unrounded values, for the CSV file."""
    shown: pd.DataFrame
    """The cells and headers as text, for the page and for LaTeX."""
    text_columns: tuple[str, ...] = ()
    """The headers of the columns that hold words, other than those of `NAME_HEADERS`."""
    is_on_page: bool = True
    """False for a table that is written only as files, because a chart shows its numbers."""

    def is_text(self, header: str) -> bool:
        """Whether a column is aligned to the left."""
        return header in NAME_HEADERS or header in self.text_columns

    def row_groups(self) -> Iterator[tuple[str, list[dict[str, str]]]]:
        """The rows under a heading for each context. Headings need less width than columns do."""
        rows = self.shown
        if "Group" not in rows:
            yield "", rows.to_dict("records")
            return
        names = rows.filter(["Study", "Context"])
        filled = names.mask(names == "").ffill()
        for _, own in rows.groupby((names != "").any(axis="columns").cumsum()):
            *study, context = filled.loc[own.index[0]]
            heading = ": ".join([*study, "whole study" if context == "all" else context])
            records = own.drop(columns=names.columns).to_dict("records")
            yield SUMMARY if context == SUMMARY else heading, records


def labelled(evidence: Evidence, rows: pd.DataFrame, columns: Mapping[str, object]) -> pd.DataFrame:
    """Put the names of `rows` before `columns`. A study or context is named in its first row only,
    and the study is not named if there is only one."""
    labels = {}
    for position, name in enumerate(GROUP):
        if name in rows and (name != "study" or len(evidence.studies) > 1):
            labels[name.capitalize()] = rows[name].mask(rows.duplicated(GROUP[: position + 1]), "")
    return pd.DataFrame({**labels, **columns}).reset_index(drop=True)


def points(values: pd.Series, *, signed: bool = True) -> pd.Series:
    """Percentage points as text, with one decimal."""
    return formatted(values, "{:+z.1f}" if signed else "{:.1f}").str.replace("-", "\N{MINUS SIGN}")


def formatted(values: pd.Series, form: str) -> pd.Series:
    """Values as text, with a dash for a missing one."""
    texts = ["\N{EN DASH}" if pd.isna(value) else form.format(value) for value in values]
    return pd.Series(texts, values.index, object)
