"""The notes of stored results, as caveats for a reader who did not run the commands."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from relctx.output.text import listed

if TYPE_CHECKING:
    import pandas as pd

_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z])")
_ADVICE = ("Fill in the", "Is a value", "Name the column")
"""How the advice begins in the notes of `contexts` and `impact`. It does not belong in a paper."""
_PLACES_NAMED = 4
_MOST_NOTES = 8


def caveats(rows: pd.DataFrame, *, with_advice: bool = True) -> Iterator[str]:
    """Each sentence in the column `note` once, and the rows that it concerns if not all."""

    def sentences(note: object) -> list[str]:
        split = _SENTENCE_END.split(note) if isinstance(note, str) else []
        return [each for each in split if with_advice or not each.startswith(_ADVICE)]

    return placed(rows, [sentences(note) for note in rows["note"]])


def placed(rows: pd.DataFrame, texts: Sequence[Sequence[str]]) -> Iterator[str]:
    """Each of the rows' `texts` once, and the rows that it concerns if not all."""
    rows = rows.reset_index(drop=True)
    concerned = defaultdict(list)
    for position, of_row in enumerate(texts):
        for text in dict.fromkeys(of_row):
            concerned[text].append(position)
    by_rows = defaultdict(list)
    for text, positions in concerned.items():
        by_rows[tuple(positions)].append(text)
    for shared, alike in by_rows.items():
        places = listed(_places(rows, list(shared)), most=_PLACES_NAMED)
        yield " ".join(alike) if len(shared) == len(rows) else f"For {places}: {' '.join(alike)}"


def _places(rows: pd.DataFrame, positions: list[int]) -> list[str]:
    """Name some rows by their contexts, and by their groups or questions where that is needed."""
    detail = next((name for name in ("group", "question") if name in rows), "context")
    has_many_studies = rows["study"].nunique() > 1
    sizes = rows.groupby(["study", "context"]).size()
    places = []
    concerned = rows.loc[positions].groupby(["study", "context"], sort=False)
    for (study, context), of_context in concerned:
        place = "the whole study" if context == "all" else context
        if len(of_context) < sizes[study, context] and not (context == "all" and detail == "group"):
            place += f" ({listed(list(of_context[detail].unique()), most=_PLACES_NAMED)})"
        places.append(f"{place} of {study}" if has_many_studies else place)
    return places


def table_notes(rows: pd.DataFrame) -> list[str]:
    """The caveats that stand under a table."""
    return first_notes(list(caveats(rows, with_advice=False)))


def first_notes(notes: list[str]) -> list[str]:
    """As many notes as fit on a table's page."""
    if len(notes) > _MOST_NOTES:
        return [*notes[:_MOST_NOTES], "Further notes are in the table's CSV form."]
    return notes
