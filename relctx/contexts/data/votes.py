"""One study's judgements as arrays, from which the documents of any group follow quickly."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from relctx.contexts.data.corpus import Corpus
from relctx.contexts.data.documents import Documents, hash_of
from relctx.contexts.data.item_features import MATCH, ItemFeatures
from relctx.contexts.data.items import UNITS, Folding, Items, choose_folding
from relctx.learning.arrays import Flags, Floats, Integers
from relctx_studies.grouping.design import PARTICIPANT, Design
from relctx_studies.grouping.groups import Context, Group, Splitter
from relctx_studies.grouping.vote import item_numbers, majority_vote
from relctx_studies.importing.own_features import free_name, measures

INTERACTION = "interaction"


class GroupDocuments(NamedTuple):
    """A group's documents, the items that they stand for, and how their folds are arranged."""

    documents: Documents
    items: Items
    folding: Folding


@dataclass(frozen=True)
class Votes:
    """The judgements whose pages are in the corpus. They are sorted by their values, so that
    results do not depend on the order of the rows."""

    corpus: Corpus
    rows: pd.Index
    """The index of each judgement among the study's rows."""
    pages: Integers
    """The position of each judgement's page in the corpus."""
    topics: Integers
    """The number of each judgement's topic, or -1. A page and a topic make an item."""
    relevant: Flags
    measures: Floats
    """The values of the features that belong to a judgement, such as dwell time."""
    measure_names: list[str]
    design: Design | None = None
    """The units of these judgements, if those decide the folds, and not `--fold-by`."""
    is_stratified: bool = True
    """Whether the documents have strata. In the thesis's protocol they have none."""
    left_out: tuple[str, ...] = ()
    """The features that were taken out because they give the judgement without an exception."""
    item_features: ItemFeatures = field(default_factory=ItemFeatures)

    @classmethod
    def of(
        cls,
        splitter: Splitter,
        corpus: Corpus,
        design: Design | None = None,
        *,
        with_measures: bool = True,
    ) -> Self:
        study, judged = splitter.study, splitter.study.judged
        pages = corpus.pages.index.get_indexer(splitter.documents).astype(np.int64)
        relevant = judged["relevant"].to_numpy(np.bool_)
        names = study.features if with_measures else []
        values = np.empty((len(judged), len(names)))
        for position, name in enumerate(names):
            values[:, position] = measures(study.contexts[name])[0][judged.index]
        free_names = [free_name(name, corpus.names) for name in names]
        topics = splitter.topics
        return cls(
            corpus, judged.index, pages, topics, relevant, values, free_names, design
        )._sorted()

    def _sorted(self) -> Self:
        """The judgements whose pages are in the corpus, in the order of their values."""
        design = self.design
        units = {} if design is None else design.units
        keys = *units.values(), self.topics, *self.measures.T, self.relevant, self.pages
        order = np.lexsort(keys)
        order = order[self.pages[order] >= 0]
        if design is not None:
            design = replace(design, units={unit: units[unit][order] for unit in units})
        return replace(
            self,
            rows=self.rows[order],
            pages=self.pages[order],
            topics=self.topics[order],
            relevant=self.relevant[order],
            measures=self.measures[order],
            design=design,
        )

    def as_in_thesis(self) -> Self:
        """The same judgements for the thesis's protocol, which knows no topics and no strata."""
        topics, item_features = np.full_like(self.topics, -1), self.item_features.without_topics()
        return replace(self, topics=topics, is_stratified=False, item_features=item_features)

    @cached_property
    def has_strata_of_votes(self) -> bool:
        """Whether documents are compared only with those that have as many votes.

        If no item's votes disagree, a majority is the same as a single vote, whatever their number.
        """
        relevant, others = self.items[self.relevant], self.items[~self.relevant]
        return self.is_stratified and bool(np.isin(relevant, others).any())

    @cached_property
    def items(self) -> Integers:
        """The number of each judgement's item."""
        return item_numbers(self.pages, self.topics)

    @cached_property
    def units(self) -> dict[str, Integers]:
        """Each judgement's number for those of `UNITS` that a model could recognise.

        A feature of judgements, such as dwell time, can tell who judged. That matters where most
        documents are one participant's, so that their labels follow that person's strictness.
        Judgements without a participant count as one more person's, which is the cautious choice.
        """
        known = {} if self.design is None else self.design.units
        units = {unit: known[unit] for unit in UNITS if unit in known}
        people = units.pop(PARTICIPANT, None)
        if people is not None and self.measure_names:
            raters = pd.Series(people).groupby(self.items).nunique()
            if (raters == 1).mean() > 0.5:
                units[PARTICIPANT] = np.where(people < 0, people.max() + 1, people)
        return units

    @property
    def categories(self) -> dict[str, str]:
        """The category of each feature, by its name."""
        of_pages = dict(zip(self.corpus.names, self.corpus.categories, strict=True))
        of_items = dict.fromkeys(self.item_features.names, MATCH)
        return of_pages | of_items | dict.fromkeys(self.measure_names, INTERACTION)

    def only(self, chosen: Collection[str]) -> Self:
        """The same judgements, with only the features whose name or category is chosen."""
        kept = [
            name
            for name, category in self.categories.items()
            if name in chosen or category in chosen
        ]
        if MATCH in chosen:
            kept += self.item_features.replaced
        is_measure_kept = np.isin(self.measure_names, kept)
        return replace(
            self,
            corpus=self.corpus.only(np.isin(self.corpus.names, kept)),
            measures=self.measures[:, is_measure_kept],
            measure_names=list(compress(self.measure_names, is_measure_kept)),
            item_features=self.item_features.only(kept),
        )._sorted()

    def digest(self) -> str:
        """A hash of the judgements and all their pages, also those on which the votes tie."""
        corpus = self.corpus
        judged, pages = np.unique(self.pages, return_inverse=True)
        owners = [numbers for numbers in (corpus.contents, corpus.families) if numbers is not None]
        sharing = (np.unique(numbers[judged], return_inverse=True)[1] for numbers in owners)
        shared = self.units.values()
        description = [corpus.names, corpus.categories, self.measure_names]
        features = [corpus.values[judged], corpus.is_nominal, self.measures]
        if self.item_features.names:
            description.append(self.item_features.names)
            features.append(self.item_features.at(self.pages, self.topics))
        return hash_of(description, pages, self.topics, self.relevant, *features, *sharing, *shared)

    def members(self, group: Group) -> Flags:
        """Whether each judgement belongs to the group."""
        return np.asarray(self.rows.isin(group.rows))

    def vote(self, members: Flags) -> Items:
        """Each item gets the majority of these judgements. Ties are discarded."""
        vote = majority_vote(self.items[members], self.relevant[members])
        firsts, item_of = np.flatnonzero(members)[vote.firsts], vote.positions
        means = np.full((len(firsts), self.measures.shape[1]), np.nan)
        for column, values in enumerate(self.measures[members].T):
            known = np.bincount(item_of, ~np.isnan(values))
            sums = np.bincount(item_of, np.nan_to_num(values))
            np.divide(sums, known, out=means[:, column], where=known > 0)
        units = np.full((len(firsts), len(UNITS)), -1)
        for column, unit in enumerate(UNITS):
            if unit in self.units:
                np.maximum.at(units[:, column], item_of, self.units[unit][members])
        labels = (vote.margins > 0).astype(np.int64)
        votes = np.bincount(item_of) if self.has_strata_of_votes else np.ones_like(labels)
        items = Items(self.pages[firsts], self.topics[firsts], labels, votes, means, units)
        return items.take(vote.margins != 0)

    def folding(self, context: Context, groups: Sequence[Items]) -> Folding:
        """How to arrange the folds that some groups of a context share."""
        known = {} if self.design is None else self.design.without(context).units
        units = [unit for unit in self.units if unit in known]
        return choose_folding(groups, self.corpus.contents, units)

    def clusters(self, items: Items, folding: Folding) -> Integers:
        """Number the items so that those which must share a fold get the same number."""
        return folding.clusters(items, self.corpus.clusters(items.pages))

    def documents(self, items: Items, folding: Folding) -> tuple[Documents, Items]:
        """The documents to model, and the items in their order."""
        corpus = self.corpus
        match = self.item_features.at(items.pages, items.topics)
        values = np.hstack([corpus.values[items.pages], match, items.measures])
        contents = corpus.contents[items.pages]
        # Sorting by every feature is slow, and only decides among items of one content.
        tie_breakers = values.T if len(np.unique(contents)) < len(contents) else ()
        order = np.lexsort((*tie_breakers, items.labels, contents))
        items = items.take(order)
        categories = np.array(list(self.categories.values()))
        documents = Documents(
            values[order],
            items.labels,
            self.clusters(items, folding),
            list(self.categories),
            np.append(corpus.is_nominal, np.zeros(len(categories) - len(corpus.names), np.bool_)),
            {str(name): np.flatnonzero(categories == name) for name in dict.fromkeys(categories)},
            folding.strata(items) if self.is_stratified else None,
        )
        return documents, items

    def of_groups(self, groups: Sequence[Group]) -> list[GroupDocuments]:
        """The documents of groups that share their folds. Clusters are numbered across them."""
        voted = [self.vote(self.members(group)) for group in groups]
        folding = self.folding(groups[0].context, voted)
        parts = [GroupDocuments(*self.documents(items, folding), folding) for items in voted]
        if len(parts) == 1:
            return parts
        clusters = self.clusters(Items.joined([part.items for part in parts]), folding)
        ends = np.cumsum([len(items.pages) for items in voted])[:-1]
        return [
            part._replace(documents=replace(part.documents, clusters=shared))
            for part, shared in zip(parts, np.split(clusters, ends), strict=True)
        ]

    def of_group(self, group: Group) -> GroupDocuments:
        """The documents of a group that has its folds to itself."""
        return self.of_groups([group])[0]
