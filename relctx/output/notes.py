"""The notes of stored results, as caveats for a reader who did not run the commands."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from relctx.output.text import listed

if TYPE_CHECKING:
    import pandas as pd

_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z])")
_ADVICE = ("Add pages with", "Fill in the", "If a column names", "Is a value", "Name the column")
"""How the sentences begin that tell the analyst what to do. They do not belong in a paper."""
_PLACES_NAMED = 4
_MOST_NOTES = 8


def caveats(rows: pd.DataFrame, *, with_advice: bool = True) -> Iterator[str]:
    """Each sentence in the column `note` once, and the rows that it concerns if not all."""
    rows = rows.reset_index(drop=True)
    concerned = defaultdict(list)
    for position, note in rows["note"].dropna().items():
        for sentence in _SENTENCE_END.split(note):
            if with_advice or not sentence.startswith(_ADVICE):
                concerned[sentence].append(position)
    sentences = defaultdict(list)
    for sentence, positions in concerned.items():
        sentences[tuple(dict.fromkeys(positions))].append(sentence)
    for shared, own in sentences.items():
        places = listed(_places(rows, list(shared)), most=_PLACES_NAMED)
        yield " ".join(own) if len(shared) == len(rows) else f"For {places}: {' '.join(own)}"


def _places(rows: pd.DataFrame, positions: list[int]) -> list[str]:
    """Name some rows by their contexts, and by their groups or questions where that is needed."""
    detail = next((name for name in ("group", "question") if name in rows), "context")
    has_many_studies = rows["study"].nunique() > 1
    sizes = rows.groupby(["study", "context"]).size()
    places = []
    for (study, context), own in rows.loc[positions].groupby(["study", "context"], sort=False):
        place = "the whole study" if context == "all" else context
        if len(own) < sizes[study, context] and not (context == "all" and detail == "group"):
            place += f" ({listed(list(own[detail].unique()), most=_PLACES_NAMED)})"
        places.append(f"{place} of {study}" if has_many_studies else place)
    return places


def table_notes(rows: pd.DataFrame) -> list[str]:
    """The caveats that stand under a table. Their number is limited, so that they fit its page."""
    notes = list(caveats(rows, with_advice=False))
    if len(notes) > _MOST_NOTES:
        return [*notes[:_MOST_NOTES], "Further notes are in the table's CSV form."]
    return notes
