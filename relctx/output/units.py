"""What a prediction generalises over and what it holds fixed, in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from relctx.output.text import listed, uncapitalised
from relctx.output.vocabulary import Vocabulary

if TYPE_CHECKING:
    import pandas as pd

_PLAIN = Vocabulary()
_PLACES_NAMED = 6


def units_sentence(
    start: str,
    generalises_over: str | None,
    held_fixed: str | None,
    vocabulary: Vocabulary = _PLAIN,
) -> str:
    """As in "The gains hold for new pages and hosts, but only for this study's topics."."""
    sentence = f"{start} for new {plurals(generalises_over, vocabulary)}"
    if isinstance(held_fixed, str) and held_fixed:
        fixed = plurals(held_fixed, vocabulary)
        sentence += f", but only for this study's {fixed}, within which "
        sentence += f"{vocabulary.plural('page')} were compared"
    return f"{sentence}."


def units_sentences(
    rows: pd.DataFrame, start: str, vocabulary: Vocabulary = _PLAIN
) -> Iterator[str]:
    """A sentence for each pair of `generalises_over` and `held_fixed` among one study's rows.

    If the rows differ, each sentence names its contexts or groups.
    """
    rows = rows.dropna(subset=["gain", "generalises_over"]).fillna({"held_fixed": ""})
    kinds = rows.groupby(["generalises_over", "held_fixed"], sort=False)
    for (generalises_over, held_fixed), alike in kinds:
        subject = start
        if len(kinds) > 1:
            places = listed(list(_places(alike, rows, vocabulary)), most=_PLACES_NAMED)
            subject = f"In {places}, {uncapitalised(start)}"
        yield units_sentence(subject, generalises_over, held_fixed, vocabulary)


def _places(some: pd.DataFrame, rows: pd.DataFrame, vocabulary: Vocabulary) -> Iterator[str]:
    for context, alike in some.groupby("context", sort=False):
        if context == "all":
            yield "the whole study"
        elif len(alike) == (rows["context"] == context).sum():
            yield f"the groups of {vocabulary.context(context)}"
        else:
            labels = (vocabulary.group(context, group) for group in alike["group"].unique())
            yield from (f"{vocabulary.context(context)} “{label}”" for label in labels)


def plurals(units: str | None, vocabulary: Vocabulary = _PLAIN) -> str:
    """Some units, separated by commas, as in "pages and queries"."""
    return listed([vocabulary.plural(unit) for unit in (units or "").split(", ")])
