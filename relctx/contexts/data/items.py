"""The items that a vote has labelled, and how the study's units arrange them in folds."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import compress, product
from typing import Self

import numpy as np

from relctx.contexts.data.folding import AUTO, CONTENT, merged_clusters
from relctx.contexts.data.strata import (
    balanced_size,
    in_order_of_appearance,
    stratum_numbers,
    stratum_weights,
)
from relctx.learning.arrays import Flags, Floats, Integers
from relctx_studies.grouping.design import HOST, PAGE, PARTICIPANT, QUERY, TOPIC
from relctx_studies.grouping.groups import MIN_CLASS_SIZE

UNITS = (HOST, TOPIC, QUERY, PARTICIPANT)
"""The units that documents share. If not all of them can be folded, the earlier ones are."""
_LEAST_CLUSTERS = 10
"""Each of ten test folds needs a cluster with each class."""
_LEAST_EFFECTIVE_CLUSTERS = 8
"""Clusters of unequal sizes must be worth this many equal ones."""


@dataclass(frozen=True)
class Items:
    """The items that have a majority. An item is a page for a topic."""

    pages: Integers
    """The position of each item's page in the corpus."""
    topics: Integers
    labels: Integers
    votes: Integers
    """How many judgements each item has, or 1 for all if that number cannot move a label."""
    measures: Floats
    """The means of its judgements' measures."""
    units: Integers
    """A column for each of `UNITS`, with -1 where it is unknown. An item that several queries
    found, or that several participants judged, counts for one of them."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        names = (field.name for field in fields(cls))
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    def take(self, rows: Integers | Flags) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def unit(self, name: str) -> Integers:
        return self.units[:, UNITS.index(name)]


@dataclass(frozen=True)
class Folding:
    """What is done with each unit. Identical pages, and so the items of a page, share a fold."""

    folded: tuple[str, ...] = ()
    """The items of one value share a fold, so that a gain generalises over these units."""
    fixed: tuple[str, ...] = ()
    """Items are compared only within one value, so that recognising it gains nothing."""

    def generalising_over(self, unit: str) -> Self:
        """The units of a result whose test allows for `unit`, whether or not its folds do."""
        folded = tuple(each for each in UNITS if each in (*self.folded, unit))
        return type(self)(folded, tuple(each for each in self.fixed if each != unit))

    def described(self, fold_by: str) -> dict[str, str | None]:
        """The columns `generalises_over` and `held_fixed` of a result."""
        asked = [] if fold_by in (AUTO, CONTENT) else [fold_by]
        return {
            "generalises_over": ", ".join([PAGE, *asked, *self.folded]),
            "held_fixed": ", ".join(self.fixed) or None,
        }

    def clusters(self, items: Items, of_pages: Integers) -> Integers:
        """Number the items that a chain of folded units and of the clusters `of_pages` connects."""
        clusters = of_pages
        for values in map(items.unit, self.folded):
            if (values >= 0).any():
                clusters = in_order_of_appearance(merged_clusters(clusters, values))
        return clusters

    def strata(self, items: Items) -> Integers:
        return stratum_numbers(items.votes, map(items.unit, self.fixed))


def choose_folding(groups: Sequence[Items], contents: Integers, units: Sequence[str]) -> Folding:
    """Fold as many of `units` as still leave enough clusters in each group, and fix the others.

    The groups share their folds. Those too small to model have no say. `contents` has a number for
    each page of the corpus.
    """
    if not units:
        return Folding()
    items = Items.joined(groups)
    ends = np.cumsum([len(group.labels) for group in groups])[:-1]
    of_pages = np.unique(contents[items.pages], return_inverse=True)[1]
    is_large = [np.bincount(group.labels, minlength=2).min() >= MIN_CLASS_SIZE for group in groups]
    for is_folded in product([True, False], repeat=len(units)):
        folded = tuple(compress(units, is_folded))
        folding = Folding(folded, tuple(unit for unit in units if unit not in folded))
        parts = zip(groups, np.split(folding.clusters(items, of_pages), ends), strict=True)
        if all(_has_enough_clusters(*part, folding) for part in compress(parts, is_large)):
            break
    return folding


def effective_count(sizes: Floats | Integers) -> float:
    """Kish's effective number: how many equal parts give a mean as precise as these parts do."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def has_enough_values(numbers: Integers) -> bool:
    """Whether a result can generalise over a unit, given each row's number of it."""
    sizes = np.unique(numbers, return_counts=True)[1]
    return len(sizes) >= _LEAST_CLUSTERS and effective_count(sizes) >= _LEAST_EFFECTIVE_CLUSTERS


def _has_enough_clusters(items: Items, clusters: Integers, folding: Folding) -> bool:
    strata = folding.strata(items)
    if balanced_size(items.labels, strata) < MIN_CLASS_SIZE:
        return False
    is_tested = stratum_weights(items.labels, strata) > 0
    with_class = (np.unique(clusters[is_tested & (items.labels == label)]) for label in (0, 1))
    return min(map(len, with_class)) >= _LEAST_CLUSTERS and has_enough_values(clusters[is_tested])
