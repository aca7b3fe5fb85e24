"""The parts that the report's tables share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from relctx.report.evidence.gathering import Evidence

SIGNIFICANT = "*\N{NO-BREAK SPACE}Significant at 5%."
ADJUSTED_P = "Adj.\N{NO-BREAK SPACE}p"

_NAME_HEADERS = ("Study", "Context", "Group")
_LONGEST_OPEN = 40


@dataclass(eq=False)
class PaperTable:
    name: str
    """File name, without the extension."""
    title: str
    caption: str
    """What the columns mean, and the caveats. LaTeX prints it under the table."""
    data: pd.DataFrame
    """The unrounded values, for the CSV file."""
    shown: pd.DataFrame
    """The cells and headers as text, for the page and for LaTeX. The index holds the heading under
    which each row stands, or "". Headings need less width than columns do."""
    text_columns: tuple[str, ...] = ()
    """The headers of the columns that hold words, other than the names of the rows."""
    is_detail: bool = False
    """Whether a chart or a sentence already shows the table's main numbers."""
    is_in_paper: bool = True
    """If not, the page shows it, and it has its files."""

    @property
    def is_folded(self) -> bool:
        """Whether the page shows the rows only after a click."""
        return self.is_detail or len(self.shown) > _LONGEST_OPEN

    def is_text(self, header: str) -> bool:
        """Whether a column is aligned to the left."""
        return header in _NAME_HEADERS or header in self.text_columns

    def row_groups(self) -> Iterator[tuple[str, list[dict[str, str]]]]:
        """Each heading with its rows."""
        rows = zip(self.shown.index, self.shown.to_dict("records"), strict=True)
        for heading, under_heading in groupby(rows, key=lambda row: row[0]):
            yield heading, [cells for _, cells in under_heading]


class Row(NamedTuple):
    heading: str
    cells: Mapping[str, str]
    """By their headers."""


def table_of_rows(
    name: str,
    title: str,
    notes: Iterable[str],
    data: pd.DataFrame,
    rows: Sequence[Row],
    text_columns: tuple[str, ...] = (),
    is_detail: bool = False,
) -> PaperTable:
    shown = pd.DataFrame([row.cells for row in rows], [row.heading for row in rows])
    caption = " ".join(filter(None, notes))
    return PaperTable(name, title, caption, data, shown, text_columns, is_detail)


def unless_one_row(table: PaperTable) -> PaperTable:
    """Keep from the paper a table whose only row the sentences give."""
    return replace(table, is_in_paper=len(table.shown) > 1)


def by_group(evidence: Evidence, rows: pd.DataFrame, columns: Mapping[str, object]) -> pd.DataFrame:
    """Put each group's name before `columns`, under a heading for its context."""
    labels = map(evidence.vocabulary.group, rows["context"], rows["group"])
    names = pd.Series(list(labels), rows.index, object)
    names = names.mask(rows.duplicated(["study", "context", "group"]), "")
    headings = [heading(evidence, row.study, row.context) for row in rows.itertuples()]
    return pd.DataFrame({"Group": names, **columns}).set_axis(headings)


def of_study(evidence: Evidence, study: str) -> str:
    """The words that name a study in a caption. A report's only study needs none."""
    return f" in {evidence.vocabulary.label(study)}" if len(evidence.studies) > 1 else ""


def heading(evidence: Evidence, study: str, context: str = "all") -> str:
    """The names of a study and a context. A report's only study needs none."""
    names = [evidence.vocabulary.label(study)] if len(evidence.studies) > 1 else []
    return ": ".join(names if context == "all" else [*names, evidence.vocabulary.context(context)])
