"""The sentences that say what a test left out, and for whom its result holds."""

from collections.abc import Iterator, Sequence

import numpy as np

from relctx.contexts.effects.inference.judgements import PAGE, PARTICIPANT, SESSION, Judgements
from relctx.contexts.effects.inference.units import LEAST_UNITS, Units
from relctx.contexts.effects.sample import Sample
from relctx.learning.arrays import Flags
from relctx.output.text import counted, listed

_SMALL_CELL = 10


def excluded_judgements(sample: Sample, needs_features: bool) -> Iterator[str]:
    """Say how many judgements lack something that the question needs."""
    lacking = {
        "a value of the context": sample.groups < 0,
        "a value of --adjust": sample.strata < 0,
    }
    if needs_features:
        lacking["a stored page"] = ~sample.has_features
    for what, rows in lacking.items():
        if rows.any():
            yield f"Left out for lack of {what}: {counted(int(rows.sum()), 'judgement')}."


def generalises_over(judgements: Judgements, units: Units) -> str:
    """The units of a test, as in "24 participants and 561 pages"."""
    parts = []
    for name in units.names:
        size = judgements.units[name].size
        is_noun = name in (PARTICIPANT, SESSION, PAGE, "host", "topic")
        parts.append(counted(size, name) if is_noun else f"{size:,} values of {name}")
    return listed(parts)


def assumptions(
    sample: Sample, rows: Flags, judgements: Judgements, units: Units, names: Sequence[str]
) -> Iterator[str]:
    """Say what the test could not allow for. `names` are those of the judgements' groups."""
    participants = judgements.units.get(PARTICIPANT)
    if participants is None:
        yield (
            "The study names no participants, so the result holds only for the people who judged. "
            "If a column names them, import it with --column participant=NAME."
        )
    elif PARTICIPANT not in units.names:
        cause = "Fewer than two groups have more than one participant"
        if participants.size < LEAST_UNITS:
            cause = f"There are fewer than {LEAST_UNITS} participants"
        yield f"{cause}, so the result holds for these participants only."
    elif (is_alone := participants.count_in(judgements.groups) == 1).any():
        alone = listed([names[group] for group in np.flatnonzero(is_alone).tolist()], most=5)
        yield f"A group with one participant describes only that person: {alone}."
    if participants and (unknown := int((sample.units[PARTICIPANT][rows] < 0).sum())):
        yield f"The judgements without a participant ({unknown:,}) are taken to be one person's."
    if judgements.strata.size > 1 and len(judgements.grades) < _SMALL_CELL * judgements.cells.size:
        yield (
            f"A group has under {_SMALL_CELL} judgements in a typical level of --adjust, which "
            "exaggerates the sizes of slopes."
        )
