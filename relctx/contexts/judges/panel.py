"""From a study in the warehouse to its judges, its reference and the items that they labelled."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.data.votes import INTERACTION
from relctx.contexts.effects.features import Feature
from relctx.contexts.effects.sample import Sample
from relctx.contexts.judges.labels import Labels, Pairs, Scale
from relctx.learning.arrays import Flags, Integers
from relctx.learning.partition import Partition
from relctx.output.text import listed
from relctx_files import limits
from relctx_files.errors import InputError, did_you_mean
from relctx_studies.grouping.agreement import comparable_grades
from relctx_studies.grouping.design import PAGE, PARTICIPANT, SESSION, TOPIC
from relctx_studies.grouping.groups import Splitter
from relctx_studies.grouping.sessions import value_numbers
from relctx_studies.grouping.vote import item_numbers
from relctx_studies.values import spelling_key
from relctx_warehouse.judgements import Study

MOST_JUDGES = 1_000
_VALUES_LISTED = 12
_NEGLIGIBLE_SHARE = 0.01


@dataclass(frozen=True)
class Items:
    """What was judged: a page for a topic. Each array has a row for each item."""

    topics: Integers
    """The number of each item's topic, or -1."""
    topic_names: list[str]
    page_names: np.ndarray
    """Each page as the judgements name it, which is also how a run names it."""
    units: dict[str, Partition]

    def count_topics(self, items: Integers) -> int:
        """The number of topics among some items."""
        return int(np.count_nonzero(np.bincount(self.topics[items] + 1)[1:]))


@dataclass(frozen=True)
class Panel:
    """The judges of one study. The arrays have a row for each judgement of `sample`."""

    sample: Sample
    scale: Scale
    items: Items
    reference_name: str
    item_of: Integers
    grades: Integers
    people: Integers
    """Who made each judgement, as far as the study tells. The unknown count as one person."""
    is_reference: Flags

    @classmethod
    def of(cls, context: ContextGroups, settings: Mapping[str, Any]) -> Self:
        splitter = context.splitter
        sample = Sample.of(context, {"by": settings["by"]})
        [(column, value)] = settings["reference"].items()
        reference_name, is_reference = _reference(splitter, column, value)
        scale, grades = _scale(splitter.study)
        people = sample.groups
        if PARTICIPANT in splitter.columns:
            people = value_numbers(splitter.columns[PARTICIPANT])[sample.rows]
        is_reference = is_reference[sample.rows]
        items, item_of = _items(splitter, sample)
        items = _with_assessors(items, item_of[is_reference], people[is_reference])
        grades = grades[sample.rows]
        return cls(sample, scale, items, reference_name, item_of, grades, people, is_reference)

    def digest(self) -> str:
        """A hash of all the data that the analysis reads from the warehouse."""
        scale, items = self.scale, self.items
        numbers = None if scale.numbers is None else scale.numbers.tolist()
        names = [self.reference_name, scale.names, numbers, items.topic_names]
        described = [self.sample.digest(), *names, items.page_names.tolist()]
        digest = hashlib.sha256(json.dumps(described).encode())
        columns = self.item_of, self.sample.groups, self.people, self.grades, self.is_reference
        digest.update(np.stack(columns)[:, np.lexsort(columns)].tobytes())
        return digest.hexdigest()

    @cached_property
    def reference(self) -> Labels:
        return self._labels(self.is_reference)

    @cached_property
    def judges(self) -> dict[str, Labels]:
        """The labels of each group of the context, without those that belong to the reference."""
        groups = np.where(self.is_reference, -1, self.sample.groups)
        numbers = np.unique(groups[groups >= 0]).tolist()
        if len(numbers) > MOST_JUDGES:
            raise InputError(
                f"There are {len(numbers):,} judges, past the limit of {MOST_JUDGES:,}.\n"
                "Give --by a context with fewer values, or choose judges with --where."
            )
        return {self.sample.group_names[each]: self._labels(groups == each) for each in numbers}

    @cached_property
    def ceiling(self) -> Pairs | None:
        """The reference's people with each other, if several of them judged some item."""
        rows = self.is_reference
        if np.ptp(self.people[rows]) == 0:
            return None
        pairs = Pairs.among(self.item_of[rows], self.grades[rows], self.people[rows])
        return pairs if len(pairs.items) else None

    @cached_property
    def features(self) -> list[Feature]:
        """The features of items, with a position for each item, which is -1 if it has no page.

        A feature of a judgement, such as its time or its cost, counts only if all the judgements
        of each item have the same value. Otherwise it describes the judge, and not the item.
        """
        sample = self.sample
        item_of = self.item_of[sample.has_features]
        some_row = np.full(len(self.items.topics), -1)
        some_row[item_of] = np.arange(len(item_of))
        features, positions = [], {}
        for feature in sample.features:
            if feature.category == INTERACTION:
                values = feature.values[feature.positions]
                if not np.array_equal(values, values[some_row[item_of]], equal_nan=True):
                    continue
            if (source := id(feature.positions)) not in positions:
                positions[source] = np.where(some_row < 0, -1, feature.positions[some_row])
            features.append(replace(feature, positions=positions[source]))
        return features

    def _labels(self, rows: Flags) -> Labels:
        return Labels.of(self.item_of[rows], self.grades[rows])


def reference_rows(splitter: Splitter, column: str, value: str) -> Flags:
    """Whether each judgement has this value of a context, in any spelling."""
    if column not in splitter.columns:
        return np.zeros(len(splitter.columns), np.bool_)
    cells = splitter.columns[column]
    spellings = [
        text for text in cells.dropna().unique() if spelling_key(text) == spelling_key(value)
    ]
    return np.asarray(cells.isin(spellings), np.bool_)


def unknown_reference(splitter: Splitter, column: str, value: str) -> InputError:
    """The error for a reference that a study lacks."""
    kind, wanted, known = "context", column, list(splitter.columns)
    if column in splitter.columns:
        kind, wanted, known = column, value, sorted(splitter.columns[column].dropna().unique())
    hint = did_you_mean(wanted, known)
    return InputError(
        f'--reference {column}={value}: study {splitter.study.name} has no {kind} "{wanted}".'
        f"{hint}\nIt has: {listed(known, most=_VALUES_LISTED)}."
    )


def _reference(splitter: Splitter, column: str, value: str) -> tuple[str, Flags]:
    """The reference's name as the study spells it, and its judgements."""
    rows = reference_rows(splitter, column, value)
    if not rows.any():
        raise unknown_reference(splitter, column, value)
    return min(splitter.columns[column][rows].unique()), rows


def _scale(study: Study) -> tuple[Scale, Integers]:
    """The study's scale, and the position of each judgement's grade on it."""
    comparable = comparable_grades(study)
    positions, distinct = pd.factorize(comparable, sort=True)
    if len(distinct) > limits.CLASSES:
        raise InputError(
            f"Study {study.name} has {len(distinct):,} different grades, past the limit of "
            f"{limits.CLASSES:,} for an audit.\nRound the grades, and import them again."
        )
    spellings = study.judged[["grade", "relevant"]].assign(position=positions).drop_duplicates()
    grades = spellings.sort_values(["position", "grade"]).drop_duplicates("position")
    numbers = distinct.to_numpy(np.float64) if comparable.dtype == float else None
    if numbers is not None and study.scale and not all(study.scale.values()):
        numbers = numbers - 1  # The lowest label has no gain, as the grade 0 of qrels has none.
    scale = Scale(grades["grade"].tolist(), grades["relevant"].to_numpy(np.bool_), numbers)
    return scale, positions.astype(np.int64)


def _items(splitter: Splitter, sample: Sample) -> tuple[Items, Integers]:
    """The items, numbered in the order of their pages' names, and the item of each judgement."""
    name_numbers, names = pd.factorize(splitter.study.judged["page"], sort=True)
    pages = Partition(splitter.votes["page"].to_numpy(np.int64))
    named = pages.spread(pages.maxima(name_numbers.astype(np.float64))).astype(np.int64)
    named, topics = named[sample.rows], splitter.topics[sample.rows]
    _, firsts, item_of = np.unique(
        item_numbers(named, topics), return_index=True, return_inverse=True
    )
    units = {
        name: unit.take(firsts)
        for name, unit in sample.partitions.items()
        if name not in (PARTICIPANT, SESSION)
    }
    if TOPIC in units:
        units[PAGE] = _within_topics(units[PAGE], units[TOPIC])
    topic_names = splitter.topic_names[:-1].tolist()
    return Items(topics[firsts], topic_names, names.to_numpy(object)[named[firsts]], units), item_of


def _within_topics(pages: Partition, topics: Partition) -> Partition:
    """Count a page once for each topic, if so few are shared that they add no variance to speak of.

    Most pools have a handful of such pages. Crossing the two units would double the work.
    """
    split = pages.crossed(topics)
    pairs_across_topics = (pages.counts**2).sum() - (split.counts**2).sum()
    return split if pairs_across_topics <= _NEGLIGIBLE_SHARE * len(pages.labels) else pages


def _with_assessors(items: Items, item_of: Integers, people: Integers) -> Items:
    """Make the reference's people a unit, if they divided the items among them."""
    assessors = np.full(len(items.topics), -1)
    assessors[item_of] = people
    if np.ptp(people) == 0 or not np.array_equal(assessors[item_of], people):
        return items
    return replace(items, units={PARTICIPANT: Partition(assessors), **items.units})
