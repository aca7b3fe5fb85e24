"""Dealing a context's values anew, in the way in which the study assigned them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.data.votes import VotedPages, Votes
from relctx.learning.arrays import Flags, Integers
from relctx_studies.grouping.groups import Group
from relctx_studies.grouping.sessions import session_columns, session_numbers, value_numbers

_TIED_SHARE = 0.9
_LEAST_REPEATED = 10
"""Fewer repeated pages could all have a single value by chance."""
_CHANCE_DRAWS = 10
_DRAWS_PER_SPLIT = 25
"""With that many for each split sought, the chance of overlooking one is negligible."""


@dataclass(frozen=True)
class ShuffleUnits:
    """Units that hold a value each, and trade it only with others of their stratum."""

    values: Integers
    strata: Integers

    def shuffled(self, rng: np.random.Generator) -> Integers:
        values = np.empty_like(self.values)
        at_random = np.lexsort((rng.random(len(values)), self.strata))
        values[np.argsort(self.strata, kind="stable")] = self.values[at_random]
        return values

    @property
    def movable_share(self) -> float:
        variety = pd.Series(self.values).groupby(self.strata).transform("nunique")
        return float((variety > 1).mean())


class Shuffler(Protocol):
    @property
    def unit(self) -> str: ...

    @property
    def deck(self) -> ShuffleUnits: ...

    def split(self, values: Integers) -> Integers:
        """The group of each judgement or page, or -1, when the deck's units hold `values`."""

    def ballots(self, split: Integers) -> list[VotedPages]:
        """Each group's documents."""

    def digest(self) -> str:
        """A hash of what decides the shuffles, beside the groups' own documents."""


@dataclass(frozen=True)
class _UnitShuffler:
    """Participants, sessions or judgements trade values, and the groups vote again."""

    unit: str
    deck: ShuffleUnits
    votes: Votes
    units: Integers
    """Of each judgement; -1 for those that are left out."""
    levels: Integers
    """Of each judgement, in the contexts that are held fixed."""
    cells: list[tuple[int, int]]
    """The level and value of each group."""

    def split(self, values: Integers) -> Integers:
        held = np.where(self.units < 0, -1, values[self.units])
        groups = np.full(len(held), -1)
        for group, (level, value) in enumerate(self.cells):
            groups[(self.levels == level) & (held == value)] = group
        return groups

    def ballots(self, split: Integers) -> list[VotedPages]:
        return [self.votes.vote(split == group) for group in range(len(self.cells))]

    def digest(self) -> str:
        votes = self.votes
        tally = votes.pages, votes.relevant, votes.measures, votes.corpus.values
        return _digest(self.deck.values, self.deck.strata, self.units, self.levels, *tally)


@dataclass(frozen=True)
class _PageShuffler:
    """Voted pages trade groups within their class, which keeps each group's size and balance."""

    deck: ShuffleUnits
    documents: VotedPages
    unit: str = "page"

    def split(self, values: Integers) -> Integers:
        return values

    def ballots(self, split: Integers) -> list[VotedPages]:
        return [self.documents.take(split == group) for group in range(split.max() + 1)]

    def digest(self) -> str:
        return _digest(self.deck.values, self.deck.strata, self.documents.pages)


class _Judgements(NamedTuple):
    """Numbers for each of a study's votes. -1 stands for unknown."""

    value: Integers
    level: Integers
    participant: Integers
    session: Integers


def make_shuffler(division: ContextGroups, groups: list[Group]) -> Shuffler:
    """For `groups` alone. The last of crossed contexts is shuffled, and the others are held."""
    votes, each = division.votes, _judgements(division)
    members = [votes.members(group) for group in groups]
    is_counted = np.any(members, axis=0)
    each = each._replace(value=np.where(is_counted, each.value, -1))
    unit, owners, within = next(_assignments(each, votes))

    counted = np.flatnonzero(is_counted)
    units = np.full(len(owners), -1)
    _, first, units[counted] = np.unique(owners[counted], return_index=True, return_inverse=True)
    first = counted[first]
    # A unit that spans several levels keeps one value in all of them, as it did in the study.
    level = (
        each.level if _is_constant(each.level[counted], units[counted]) else np.zeros_like(units)
    )
    decks = [
        ShuffleUnits(each.value[first], _renumber(outer[first], level[first])) for outer in within
    ]
    # Within a participant and a topic there is often one session, which could not move. The
    # strata widen only if the held contexts are what pins the units down.
    is_pinned = (
        decks[0].movable_share
        < ShuffleUnits(each.value[first], _renumber(within[0][first])).movable_share / 2
    )
    deck = next((d for d in decks if d.movable_share >= 0.5), decks[-1]) if is_pinned else decks[0]

    cells = [(int(each.level[own][0]), int(each.value[own][0])) for own in members]
    shuffler = _UnitShuffler(unit, deck, votes, units, each.level, cells)
    if not _is_tied_to_pages(shuffler, each):
        return shuffler

    ballots = [votes.vote(own) for own in members]
    documents = VotedPages(
        np.concatenate([ballot.pages for ballot in ballots]),
        np.concatenate([ballot.labels for ballot in ballots]),
        np.concatenate([ballot.measures for ballot in ballots]),
    )
    group_of = np.repeat(np.arange(len(groups)), [len(ballot.pages) for ballot in ballots])
    levels = np.array([at for at, _ in cells])[group_of]
    # A page that stands in two groups of a level stays there, or one group could get it twice.
    places = _renumber(levels, documents.pages)
    stays = np.where(np.bincount(places)[places] > 1, np.arange(len(places)), -1)
    return _PageShuffler(
        ShuffleUnits(group_of, _renumber(levels, documents.labels, stays)), documents
    )


def unnamed(split: Integers) -> bytes:
    """Equal for splits that differ only in what their groups are called."""
    return hashlib.sha256(np.where(split < 0, -1, pd.factorize(split)[0]).tobytes()).digest()


def few_splits(shuffler: Shuffler, bound: int) -> int | None:
    """How many different splits the shuffles give, if that is under `bound`."""
    rng = np.random.default_rng(0)
    seen = {unnamed(shuffler.split(shuffler.deck.values))}
    for _ in range(_DRAWS_PER_SPLIT * bound):
        seen.add(unnamed(shuffler.split(shuffler.deck.shuffled(rng))))
        if len(seen) >= bound:
            return None
    return len(seen)


def assignment_digest(division: ContextGroups) -> str:
    """A hash of who judged what in which session, and under which of the context's values."""
    votes = division.votes
    table = np.column_stack([votes.pages, votes.relevant, votes.measures, *_judgements(division)])
    return _digest(table[np.lexsort(table.T)])


def _judgements(division: ContextGroups) -> _Judgements:
    splitter, rows = division.splitter, division.votes.rows
    *held, shuffled = division.context

    def numbers(name: str) -> Integers:
        return value_numbers(splitter.values(name)[rows])

    unknown = np.full(len(rows), -1)
    participant = numbers("participant") if "participant" in splitter.columns else unknown
    session = session_numbers(splitter.columns.loc[rows])
    if session_columns(splitter.columns) == ["participant"]:  # Each has only one session.
        session = unknown
    if shuffled == "participant":  # Trading whole participants would only rename the groups.
        participant = unknown
    elif shuffled == "session" and participant is unknown:
        session = unknown
    levels = [numbers(name) for name in held]
    value = numbers(shuffled)
    for level in levels:
        value = np.where(level < 0, -1, value)
    return _Judgements(value, _renumber(unknown, *levels), participant, session)


def _assignments(each: _Judgements, votes: Votes) -> Iterator[tuple[str, Integers, list[Integers]]]:
    """Units that have one value each, the coarsest first, and the strata that hold them, the
    narrowest first. What lacks a participant or session is a unit of its own."""
    nothing = np.zeros_like(each.value)
    # Judgements are numbered by what they hold, so that the order of the rows cannot matter.
    alone = np.lexsort((*each, *votes.measures.T, votes.relevant, votes.pages)).argsort()
    has_session, has_participant = each.session >= 0, each.participant >= 0
    sessions = _renumber(each.participant, each.session, np.where(has_session, -1, alone))
    participants = _renumber(each.participant, np.where(has_participant, -1, sessions))
    valued = each.value >= 0
    if has_participant.any() and _is_constant(each.value[valued], participants[valued]):
        yield "participant", participants, [has_participant.astype(np.int64)]
    if has_session.any() and _is_constant(each.value[valued], sessions[valued]):
        yield "session", sessions, [_renumber(each.participant, has_session), nothing]
    yield "judgement", alone, [_renumber(each.participant, each.session), each.participant, nothing]


def _is_tied_to_pages(shuffler: _UnitShuffler, each: _Judgements) -> bool:
    """Whether pages that several units judged keep to one value, as they would not by chance."""
    counted = shuffler.units >= 0
    units = shuffler.units[counted]
    pages = _renumber(each.level[counted], shuffler.votes.pages[counted])
    is_repeated = _variety(units, pages) > 1

    def single_share(values: Integers) -> float:
        return float((_variety(values[units], pages)[is_repeated] == 1).mean())

    if is_repeated.sum() < _LEAST_REPEATED:
        # With no searchers to keep together, judgements are simply pages.
        is_anonymous = (each.participant < 0).all() and (each.session < 0).all()
        return bool(
            is_anonymous and (not is_repeated.any() or single_share(shuffler.deck.values) == 1)
        )
    rng = np.random.default_rng(0)
    by_chance = np.mean([single_share(shuffler.deck.shuffled(rng)) for _ in range(_CHANCE_DRAWS)])
    return bool(by_chance < _TIED_SHARE <= single_share(shuffler.deck.values))


def _digest(*arrays: NDArray[Any]) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def _renumber(*columns: Integers | Flags) -> Integers:
    """From 0, equal where all the columns are."""
    numbers = np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1]
    return np.asarray(numbers.ravel(), np.int64)


def _variety(values: Integers, owners: Integers) -> Integers:
    """How many different values each owner has."""
    return np.bincount(np.unique(np.column_stack([owners, values]), axis=0)[:, 0])


def _is_constant(values: Integers, owners: Integers) -> bool:
    return bool(_variety(values, owners).max() <= 1)
