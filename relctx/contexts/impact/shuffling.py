"""Shuffling a context's values in the same way as the study assigned them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from relctx.contexts.data.items import Items, has_enough_values
from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.data.votes import Votes
from relctx.learning.arrays import Flags, Integers
from relctx_studies.grouping.design import HOST, PARTICIPANT, QUERY, SESSION, TOPIC, Design
from relctx_studies.grouping.groups import Group
from relctx_studies.grouping.sessions import value_numbers

_TIED_SHARE = 0.9
"""A context is tied to its pages if this share of the repeated pages has a single value."""
_LEAST_REPEATED = 10
"""With fewer repeated pages than this, each could have a single value by chance."""
_CHANCE_DRAWS = 10
_DRAWS_PER_SPLIT = 25
"""When splits are counted, this many draws for each make it very unlikely to miss one."""


@dataclass(frozen=True)
class ShuffleUnits:
    """The value that the study assigned to each unit, such as a participant or a session.

    A shuffle swaps values only among the units of one stratum.
    """

    values: Integers
    strata: Integers

    def shuffled(self, rng: np.random.Generator) -> Integers:
        values = np.empty_like(self.values)
        at_random = np.lexsort((rng.random(len(values)), self.strata))
        values[np.argsort(self.strata, kind="stable")] = self.values[at_random]
        return values

    @property
    def movable_share(self) -> float:
        """The share of the units whose value a shuffle can change."""
        variety = pd.Series(self.values).groupby(self.strata).transform("nunique")
        return float((variety > 1).mean())


@dataclass(frozen=True)
class _UnitShuffler:
    """Swaps values among participants, sessions or judgements. The groups then vote again."""

    unit: str
    assignment: ShuffleUnits
    votes: Votes
    units: Integers
    """The unit of each judgement, or -1 if the judgement is left out."""
    levels: Integers
    """Each judgement's combination of values in the crossed contexts that are not shuffled."""
    cells: list[tuple[int, int]]
    """The level and value of each group."""

    def split(self, values: Integers) -> Integers:
        judgement_values = np.where(self.units < 0, -1, values[self.units])
        groups = np.full(len(self.units), -1)
        for group, (level, value) in enumerate(self.cells):
            groups[(self.levels == level) & (judgement_values == value)] = group
        return groups

    def items(self, split: Integers) -> list[Items]:
        return [self.votes.vote(split == group) for group in range(len(self.cells))]


@dataclass(frozen=True)
class _PageShuffler:
    """Swaps voted items of one class among the groups, which keeps their sizes and balance."""

    assignment: ShuffleUnits
    documents: Items
    unit: str = "page"

    def split(self, values: Integers) -> Integers:
        return values

    def items(self, split: Integers) -> list[Items]:
        return [self.documents.take(split == group) for group in range(split.max() + 1)]


Shuffler = _UnitShuffler | _PageShuffler
"""A way to form random groups. Its `split` gives the group of each judgement or page, or -1, if the
units have some values. Its `items` gives the outcome of each group's vote."""


class _Judgements(NamedTuple):
    """The value, level, participant and session of each judgement, as numbers. -1 is unknown."""

    value: Integers
    level: Integers
    participant: Integers
    session: Integers


def make_shuffler(context: ContextGroups, groups: list[Group]) -> Shuffler:
    """Choose how to shuffle the judgements of `groups`, as docs/prediction.md describes.

    Of crossed contexts, the last is shuffled within the levels of the others. A unit that spans
    several levels keeps one value in all of them, as it did in the study.

    The narrowest strata are used, unless the levels leave most units nobody to swap with. For
    example, a participant often has only one session for each topic. Then the strata are widened
    until at least half of the units can move.
    """
    votes = context.votes
    judged, members, cells = _counted(context, groups)
    unit, owners, within = next(_possible_units(judged, votes))

    counted = np.flatnonzero(judged.value >= 0)
    units = np.full(len(owners), -1)
    _, first, units[counted] = np.unique(owners[counted], return_index=True, return_inverse=True)
    first = counted[first]
    values, levels = judged.value[first], judged.level[first]
    if not _is_constant(judged.level[counted], units[counted]):
        levels = np.zeros_like(levels)
    candidates = [ShuffleUnits(values, _renumber(outer[first], levels)) for outer in within]
    ignoring_levels = ShuffleUnits(values, _renumber(within[0][first]))
    assignment = candidates[0]
    if assignment.movable_share < ignoring_levels.movable_share / 2:
        assignment = next((c for c in candidates if c.movable_share >= 0.5), candidates[-1])

    shuffler = _UnitShuffler(unit, assignment, votes, units, judged.level, cells)
    if _is_tied_to_pages(shuffler, judged):
        return _page_shuffler([votes.vote(rows) for rows in members], [level for level, _ in cells])
    return shuffler


def make_block_shuffler(context: ContextGroups, groups: list[Group]) -> Shuffler | None:
    """Shuffle within or among whole topics, queries or hosts: the first of these that has enough.

    A topic may suit one group, and another topic the other. Shuffling participants would destroy
    that pattern, and so count it for the context. Here a topic's judgements of one group move
    together. They swap with those of the topic's other groups, or, if it has only one, with other
    such topics.
    """
    votes = context.votes
    if votes.design is None:
        return None
    judged, _, cells = _counted(context, groups)
    counted = np.flatnonzero(judged.value >= 0)
    for unit in (TOPIC, QUERY, HOST):
        if unit not in context.design.units:
            continue
        known = _by_content(votes.design.units[unit], votes)[counted]
        if not has_enough_values(known[known >= 0]):
            continue
        blocks = _renumber(known, np.where(known < 0, votes.pages[counted], -1))
        values, levels = judged.value[counted], judged.level[counted]
        if not _is_constant(levels, blocks):
            levels = np.zeros_like(levels)
        strata = _renumber(levels, np.where(_variety(values, blocks)[blocks] > 1, blocks, -1))
        parts = np.full(len(judged.value), -1)
        parts[counted] = _renumber(blocks, values)
        first = np.unique(parts[counted], return_index=True)[1]
        assignment = ShuffleUnits(values[first], strata[first])
        return _UnitShuffler(unit, assignment, votes, parts, judged.level, cells)
    return None


def _counted(
    context: ContextGroups, groups: list[Group]
) -> tuple[_Judgements, list[Flags], list[tuple[int, int]]]:
    """The judgements, with no value outside `groups`; each group's members; and its level and
    value. The groups are in an order that does not depend on their names."""
    votes = context.votes
    judged = _Judgements(*(_by_content(numbers, votes) for numbers in _judgements(context)))

    def cell(members: Flags) -> tuple[int, int]:
        return int(judged.level[members][0]), int(judged.value[members][0])

    members = sorted(map(votes.members, groups), key=cell)
    judged = judged._replace(value=np.where(np.any(members, axis=0), judged.value, -1))
    return judged, members, list(map(cell, members))


def _page_shuffler(groups: list[Items], group_levels: list[int]) -> _PageShuffler:
    """An item that is in two groups of a level does not move, or one group could get it twice."""
    documents = Items.joined(groups)
    group_of = np.repeat(np.arange(len(groups)), [len(group.pages) for group in groups])
    levels = np.array(group_levels)[group_of]
    items = _renumber(levels, documents.pages, documents.topics)
    own_stratum = np.where(np.bincount(items)[items] > 1, np.arange(len(items)), -1)
    strata = _renumber(levels, documents.labels, own_stratum)
    return _PageShuffler(ShuffleUnits(group_of, strata), documents)


def split_key(split: Integers) -> bytes:
    """A hash that is equal for splits which differ only in the numbering of their groups."""
    return hashlib.sha256(np.where(split < 0, -1, pd.factorize(split)[0]).tobytes()).digest()


def few_splits(shuffler: Shuffler, bound: int) -> int | None:
    """How many different splits the shuffles give, or None if they give `bound` or more."""
    rng = np.random.default_rng(0)
    seen = {split_key(shuffler.split(shuffler.assignment.values))}
    for _ in range(_DRAWS_PER_SPLIT * bound):
        seen.add(split_key(shuffler.split(shuffler.assignment.shuffled(rng))))
        if len(seen) >= bound:
            return None
    return len(seen)


def assignment_digest(context: ContextGroups) -> str:
    """A hash of who judged what in which session, and under which of the context's values."""
    votes = context.votes
    table = np.column_stack([votes.pages, votes.relevant, votes.measures, *_judgements(context)])
    return hashlib.sha256(table[np.lexsort(table.T)].tobytes()).hexdigest()


def _judgements(context: ContextGroups) -> _Judgements:
    splitter, rows = context.splitter, context.votes.rows
    *held, shuffled = context.context

    def numbers(name: str) -> Integers:
        return value_numbers(splitter.values(name)[rows])

    unknown = np.full(len(rows), -1)
    design = Design.of(splitter, context.votes.corpus.pages)
    units = design.units
    positions = splitter.columns.index.get_indexer(rows)
    participant, session = (
        units[unit][positions] if unit in units else unknown for unit in (PARTICIPANT, SESSION)
    )
    if SESSION not in units and not design.columns.keys().isdisjoint([SESSION, TOPIC]):
        session = participant  # Each participant has one session.
    if shuffled == "participant":  # Swapping whole participants would only rename the groups.
        participant = unknown
    elif shuffled == "session" and participant is unknown:
        session = unknown
    levels = [numbers(name) for name in held]
    value = numbers(shuffled)
    for level in levels:
        value = np.where(level < 0, -1, value)
    return _Judgements(value, _renumber(unknown, *levels), participant, session)


def _by_content(numbers: Integers, votes: Votes) -> Integers:
    """Number a column's values by the judgements that have them, so that their names decide no
    random draw. The number -1, for unknown, stays."""
    measures = (np.unique(values, return_inverse=True)[1] for values in votes.measures.T)
    contents = pd.Series(_renumber(votes.pages, votes.relevant, *measures))
    judgements = {
        number: sorted(judged) for number, judged in contents.groupby(numbers) if number != -1
    }
    in_order = sorted(judgements, key=lambda number: judgements[number])
    return np.asarray(pd.Index(in_order, np.int64).get_indexer(pd.Index(numbers)), np.int64)


def _possible_units(
    judged: _Judgements, votes: Votes
) -> Iterator[tuple[str, Integers, list[Integers]]]:
    """The kinds of unit that have one value each, the coarsest first.

    Yields the kind's name, each judgement's unit, and the possible strata, the narrowest first. A
    judgement that lacks a session is a session of its own. The judgements of one value that lack a
    participant may all be one person's, so they move together.
    """
    one_stratum = np.zeros_like(judged.value)
    # Number the judgements by their values, so that the order of the rows does not matter.
    alone = np.lexsort((*judged, *votes.measures.T, votes.relevant, votes.pages)).argsort()
    has_session, has_participant = judged.session >= 0, judged.participant >= 0
    sessions = _renumber(judged.participant, judged.session, np.where(has_session, -1, alone))
    participants = _renumber(judged.participant, np.where(has_participant, -1, judged.value))
    valued = judged.value >= 0
    if has_participant.any() and _is_constant(judged.value[valued], participants[valued]):
        yield "participant", participants, [has_participant.astype(np.int64)]
    if has_session.any() and _is_constant(judged.value[valued], sessions[valued]):
        yield "session", sessions, [_renumber(judged.participant, has_session), one_stratum]
    same_session = _renumber(judged.participant, judged.session)
    yield "judgement", alone, [same_session, judged.participant, one_stratum]


def _is_tied_to_pages(shuffler: _UnitShuffler, judged: _Judgements) -> bool:
    """Whether the pages that several units judged have a single value more often than by chance."""
    counted = shuffler.units >= 0
    units = shuffler.units[counted]
    pages = _renumber(judged.level[counted], shuffler.votes.items[counted])
    is_repeated = _variety(units, pages) > 1

    def single_share(values: Integers) -> float:
        return float((_variety(values[units], pages)[is_repeated] == 1).mean())

    if is_repeated.sum() < _LEAST_REPEATED:
        # Without participants and sessions, there is no larger unit than the page to keep whole.
        is_anonymous = (judged.participant < 0).all() and (judged.session < 0).all()
        return bool(
            is_anonymous
            and (not is_repeated.any() or single_share(shuffler.assignment.values) == 1)
        )
    rng = np.random.default_rng(0)
    by_chance = np.mean(
        [single_share(shuffler.assignment.shuffled(rng)) for _ in range(_CHANCE_DRAWS)]
    )
    return bool(by_chance < _TIED_SHARE <= single_share(shuffler.assignment.values))


def _renumber(*columns: Integers | Flags) -> Integers:
    """Number the distinct rows of some columns, from 0."""
    numbers = np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1]
    return np.asarray(numbers.ravel(), np.int64)


def _variety(values: Integers, owners: Integers) -> Integers:
    """How many different values each owner has."""
    return np.bincount(np.unique(np.column_stack([owners, values]), axis=0)[:, 0])


def _is_constant(values: Integers, owners: Integers) -> bool:
    """Whether each owner has only one value."""
    return bool(_variety(values, owners).max() <= 1)
