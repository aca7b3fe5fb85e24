"""From a study in the warehouse to the single judgements that `effects` works on."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from relctx.contexts.data.item_features import ItemFeatures
from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.effects.features import (
    Feature,
    PageFeatures,
    averaged,
    judgement_features,
    match_features,
    scores_of,
)
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.outcome import Outcome, outcome_named
from relctx.contexts.effects.term import Term
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.partition import Partition
from relctx_files.errors import InputError
from relctx_studies.grouping.columns import column_numbers
from relctx_studies.grouping.design import HOST, PAGE, PARTICIPANT, QUERY, SESSION, TOPIC, Design
from relctx_studies.grouping.groups import Splitter
from relctx_studies.grouping.requested_groups import column_names

_PAGES_HASHED_AT_ONCE = 10_000


@dataclass(frozen=True)
class Sample:
    """All judgements of a study, sorted by their values so that the order of rows cannot matter.

    Each array has a row for each judgement. Among its numbers, -1 stands for none.
    """

    rows: Integers
    """The position of each judgement in `Study.judged`."""
    outcome: Outcome
    values: Floats
    """The outcome that is tested, with NaN where a judgement has none."""
    relevant: Flags
    group_names: list[str]
    groups: Integers
    strata: Integers
    units: dict[str, Integers]
    names_participants: bool
    """Whether the study names its participants. They are no unit where they are the context."""
    fixed: frozenset[str]
    required: frozenset[str]
    page_features: PageFeatures
    pages: Integers
    """The position of each judgement's page in the corpus."""
    measures: dict[str, Floats]
    """The features that belong to a judgement, such as dwell time."""
    item_features: ItemFeatures
    item_rows: Integers
    """The row of each judgement's item in `item_features`."""

    @classmethod
    def of(cls, context: ContextGroups, settings: Mapping[str, Any]) -> Self:
        """Read a context's judgements as a run's settings ask."""
        splitter, votes = context.splitter, context.votes
        index, outcome = splitter.columns.index, outcome_named(settings.get("outcome", "relevant"))
        pages = _spread(votes.pages, votes.rows, index, -1)
        item_rows = _spread(
            votes.item_features.rows(votes.pages, votes.topics), votes.rows, index, -1
        )
        measures = {
            name: _spread(column, votes.rows, index, np.nan)
            for name, column in zip(votes.measure_names, votes.measures.T, strict=True)
            if not (outcome.is_column and name.removeprefix("own_") == outcome.name)
        }
        groups = np.full(len(index), -1)
        for number, group in enumerate(context.groups):
            groups[index.get_indexer(group.rows)] = number

        design = Design.of(splitter, votes.corpus.pages)
        adjusted, clusters = settings.get("adjust", ()), settings.get("cluster", ())
        levels = [_column(splitter, design, name, "adjust") for name in adjusted]
        strata = _crossed(np.zeros_like(groups), *levels)
        required = {
            _unit_name(design, name): _column(splitter, design, name, "cluster")
            for name in clusters
        }
        # A column of ids is not overlooked if the run tests it, allows for it or predicts it.
        named = [*clusters, outcome.name]
        if not context.context:
            named += column_names("by", [*settings.get("by", ()), *settings.get("interaction", ())])
        units = design.tested_among([named]).without(context.context).units | required
        fixed = frozenset(_fixed_unit(design, name) for name in settings.get("fixed", ()))
        values, relevant = (
            outcome.values(splitter),
            splitter.study.judged["relevant"].to_numpy(bool),
        )

        # The tests' sums are fastest if each group's judgements on each topic stand together.
        leading = [*([units[TOPIC]] if TOPIC in units else []), strata, groups]
        details = item_rows, *measures.values(), relevant, values, pages
        order = np.lexsort((*details, *units.values(), *leading))
        return cls(
            order,
            outcome,
            values[order],
            relevant[order],
            [group.label["group"] for group in context.groups],
            groups[order],
            strata[order],
            {name: numbers[order] for name, numbers in units.items()},
            PARTICIPANT in design.units,
            fixed,
            frozenset(required),
            PageFeatures.of(context),
            pages[order],
            {name: column[order] for name, column in measures.items()},
            votes.item_features,
            item_rows[order],
        )

    def digest(self) -> str:
        """A hash of all the data that the analysis reads."""
        corpus, pages = self.page_features.corpus, self.pages[self.has_features]
        names = [self.group_names, list(self.units), list(self.measures)]
        described = [*names, corpus.names, corpus.categories, corpus.labels]
        digest = hashlib.sha256(json.dumps(described).encode())
        numbers = [self.groups, self.strata, *self.units.values(), Partition(pages).labels]
        for array in (*numbers, self.relevant, self.has_features):
            digest.update(array.tobytes())
        for column in (self.values, *self.measures.values()):
            digest.update(_with_one_nan(column))
        if self.item_features.names:
            digest.update(json.dumps(self.item_features.names).encode())
            digest.update(self.item_rows.tobytes() + _with_one_nan(self.item_features.values))
        judged = np.flatnonzero(np.bincount(pages))
        for start in range(0, len(judged), _PAGES_HASHED_AT_ONCE):
            digest.update(
                _with_one_nan(corpus.values[judged[start : start + _PAGES_HASHED_AT_ONCE]])
            )
        return digest.hexdigest()

    @property
    def has_features(self) -> Flags:
        """Whether each judgement's page is in the corpus."""
        return self.pages >= 0

    @property
    def is_complete(self) -> Flags:
        """Whether each judgement has a group, a stratum and an outcome."""
        return (self.groups >= 0) & (self.strata >= 0) & ~np.isnan(self.values)

    @cached_property
    def counted_once_for(self) -> str | None:
        """The participant or the session, if the outcome's column is constant within each."""
        is_known = ~np.isnan(self.values)
        if not self.outcome.is_column or not is_known.any():
            return None
        levels = Partition(np.unique(self.values[is_known], return_inverse=True)[1])
        for name in (PARTICIPANT, SESSION):
            if name in self.units and levels.size > 1:
                unit = self.partitions[name].take(is_known)
                if unit.size < is_known.sum() and unit.is_nested_in(levels):
                    return name
        return None

    @cached_property
    def features(self) -> list[Feature]:
        """The features that vary enough, for the judgements that have features.

        They are ranked over the whole study, so a slope has the same unit in every context.
        """
        rows = self.has_features
        measures = {name: column[rows] for name, column in self.measures.items()}
        pages = self.pages[rows]
        features = [
            *self.page_features.at(pages),
            *match_features(self.item_features, self.item_rows[rows]),
            *judgement_features(measures, pages),
        ]
        return (
            list(averaged(features, self._sets.take(rows))) if self.counted_once_for else features
        )

    def counted(self, rows: Flags) -> Flags:
        """The `rows` that count: all, or one for each session if its outcome counts once."""
        if not self.counted_once_for:
            return rows
        firsts = np.unique(self._sets.labels[rows], return_index=True)[1]
        is_counted = np.zeros_like(rows)
        is_counted[np.flatnonzero(rows)[firsts]] = True
        return is_counted

    def represented(self, counted: Flags) -> Flags:
        """The judgements that some counted rows stand for."""
        if not self.counted_once_for:
            return counted
        return np.isin(self._sets.labels, self._sets.labels[counted])

    def judgements(self, counted: Flags, term: Term, *, with_features: bool) -> Judgements:
        """Some counted rows as the tests take them. They must all have a group and an outcome."""
        scores = scores_of(self.features if with_features else [])
        units = self.partitions
        counts = None
        if self.counted_once_for:
            units = {name: unit for name, unit in units.items() if self._sets.is_nested_in(unit)}
            counts = self._sets.counts[self._sets.labels[counted]]
        groups = self.groups[counted]
        places = term.places_of(groups)
        return Judgements(
            self.values[counted],
            scores.take(counted[self.has_features]),
            Partition(places),
            Partition(self.strata[counted]),
            {name: unit.take(counted) for name, unit in units.items()},
            self.fixed,
            self.required,
            None if term.steps is None else np.array(term.steps)[places],
            tuple(Partition(each.places_of(groups)) for each in term.factors),
            counts,
        )

    @cached_property
    def _sets(self) -> Partition:
        """The judgements that count once together: a session's, in one group and one stratum."""
        assert self.counted_once_for is not None
        sets = self.partitions[self.counted_once_for]
        for numbers in (self.groups, self.strata, np.isnan(self.values).astype(np.int64)):
            sets = sets.crossed(Partition(numbers))
        return sets

    @cached_property
    def partitions(self) -> dict[str, Partition]:
        """The judgements of each unit. Those that lack one are kept together as far as is known.

        The judgements without a participant or a topic count as one more participant's or topic's,
        which is the cautious choice. A session falls back on its participant, a query on its topic,
        and a host or a cluster on its page.
        """
        coarser = {PARTICIPANT: PARTICIPANT, SESSION: PARTICIPANT, TOPIC: TOPIC, QUERY: TOPIC}
        partitions = {}
        for name, numbers in self.units.items():
            if name == HOST:  # Copies of a page are one page, so they have one host.
                pages = Partition(self.units[PAGE])
                numbers = pages.spread(pages.maxima(numbers.astype(np.float64))).astype(np.int64)
            fallback = self.units.get(coarser.get(name, PAGE), numbers)
            partitions[name] = Partition(np.where(numbers < 0, -2 - fallback, numbers))
        return partitions


def _unit_name(design: Design, name: str) -> str:
    """The kind of unit that an option names, by the kind's own name or by its column's."""
    kinds = design.other_names | {column: unit for unit, column in design.columns.items()}
    return name if name in design.units else kinds.get(name, name)


def _column(splitter: Splitter, design: Design, name: str, option: str) -> Integers:
    """Number each judgement's value of a unit or a context that an option names."""
    if name in design.units:
        return design.units[name]
    return column_numbers(splitter, name, [None] * len(splitter.columns), option)


def _fixed_unit(design: Design, name: str) -> str:
    if (unit := _unit_name(design, name)) not in design.units:
        raise InputError(
            f'--fixed is "{name}", which is no unit of study {design.study}.\n'
            f"Give one of: {', '.join(design.units)}."
        )
    return unit


def _spread(values: Any, rows: pd.Index, index: pd.Index, missing: object) -> Any:
    """Give each of `index` its value among those of `rows`, or `missing`."""
    spread = np.full(len(index), missing, values.dtype)
    spread[index.get_indexer(rows)] = values
    return spread


def _crossed(*columns: Integers) -> Integers:
    """Number the combinations of the columns' values, with -1 where any of them is -1."""
    crossing = Partition(columns[0])
    for column in columns[1:]:
        crossing = crossing.crossed(Partition(column))
    return np.where(np.min(columns, axis=0) < 0, -1, crossing.labels)


def _with_one_nan(values: Floats) -> bytes:
    """The values' bytes. NaN has many patterns of bits, so it is replaced."""
    return np.where(np.isnan(values), np.inf, values).tobytes()
