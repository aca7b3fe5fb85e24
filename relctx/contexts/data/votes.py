"""One study's judgements as arrays, from which the documents of any group follow quickly."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from relctx.contexts.data.corpus import Corpus
from relctx.contexts.data.documents import Documents, hash_of
from relctx.learning.arrays import Flags, Floats, Integers
from relctx_studies.grouping.groups import Group, document_keys
from relctx_studies.grouping.vote import majority_vote
from relctx_studies.importing.own_features import free_name, measures
from relctx_warehouse.judgements import Study

INTERACTION = "interaction"


@dataclass(frozen=True)
class VotedPages:
    """The pages that have a majority, with their labels and their judgements' mean measures."""

    pages: Integers
    labels: Integers
    measures: Floats

    def take(self, rows: Integers | Flags) -> Self:
        return type(self)(self.pages[rows], self.labels[rows], self.measures[rows])


@dataclass(frozen=True)
class Votes:
    """The judgements whose pages are in the corpus. They are sorted by their values, so that
    results do not depend on the order of the rows."""

    corpus: Corpus
    rows: pd.Index
    """The index of each judgement among the study's rows."""
    pages: Integers
    """The position of each judgement's page in the corpus."""
    relevant: Flags
    measures: Floats
    """The values of the features that belong to a judgement, such as dwell time."""
    measure_names: list[str]

    @classmethod
    def of(cls, study: Study, corpus: Corpus, *, with_measures: bool = True) -> Self:
        judged = study.rows[study.rows["relevant"].notna()]
        pages = corpus.pages.index.get_indexer(document_keys(judged)).astype(np.int64)
        relevant = judged["relevant"].to_numpy(np.bool_)
        names = study.features if with_measures else []
        values = np.empty((len(judged), len(names)))
        for position, name in enumerate(names):
            values[:, position] = measures(study.contexts[name])[0][judged.index]
        order = np.lexsort((*values.T, relevant, pages))
        order = order[pages[order] >= 0]
        free_names = [free_name(name, corpus.names) for name in names]
        return cls(
            corpus, judged.index[order], pages[order], relevant[order], values[order], free_names
        )

    @property
    def categories(self) -> dict[str, str]:
        """The category of each feature, by its name."""
        of_pages = dict(zip(self.corpus.names, self.corpus.categories, strict=True))
        return of_pages | dict.fromkeys(self.measure_names, INTERACTION)

    def only(self, chosen: Collection[str]) -> Self:
        """The same judgements, with only the features whose name or category is chosen."""
        kept = [name for name, own in self.categories.items() if name in chosen or own in chosen]
        is_measure_kept = np.isin(self.measure_names, kept)
        values = self.measures[:, is_measure_kept]
        order = np.lexsort((*values.T, self.relevant, self.pages))
        return type(self)(
            self.corpus.only(np.isin(self.corpus.names, kept)),
            self.rows[order],
            self.pages[order],
            self.relevant[order],
            values[order],
            list(compress(self.measure_names, is_measure_kept)),
        )

    def digest(self) -> str:
        """A hash of the judgements and all their pages, also those on which the votes tie."""
        corpus = self.corpus
        judged, pages = np.unique(self.pages, return_inverse=True)
        owners = [own for own in (corpus.contents, corpus.families) if own is not None]
        sharing = (np.unique(numbers[judged], return_inverse=True)[1] for numbers in owners)
        description = [corpus.names, corpus.categories, self.measure_names]
        features = corpus.values[judged], corpus.is_nominal, self.measures
        return hash_of(description, pages, self.relevant, *features, *sharing)

    def members(self, group: Group) -> Flags:
        """Whether each judgement belongs to the group."""
        return np.asarray(self.rows.isin(group.rows))

    def vote(self, members: Flags) -> VotedPages:
        """Each page gets the majority of these judgements. Ties are discarded."""
        pages, margins, page_of = majority_vote(self.pages[members], self.relevant[members])
        means = np.full((len(pages), self.measures.shape[1]), np.nan)
        for column, values in enumerate(self.measures[members].T):
            known = np.bincount(page_of, ~np.isnan(values))
            sums = np.bincount(page_of, np.nan_to_num(values))
            np.divide(sums, known, out=means[:, column], where=known > 0)
        return VotedPages(pages, (margins > 0).astype(np.int64), means).take(margins != 0)

    def documents(self, voted: VotedPages) -> tuple[Documents, Integers]:
        """The documents to model, and the position of each one's page in the corpus."""
        corpus = self.corpus
        values = np.hstack([corpus.values[voted.pages], voted.measures])
        order = np.lexsort((*values.T, voted.labels, corpus.contents[voted.pages]))
        pages = voted.pages[order]
        categories = np.array(corpus.categories + [INTERACTION for _ in self.measure_names])
        documents = Documents(
            values[order],
            voted.labels[order],
            corpus.clusters(pages),
            [*corpus.names, *self.measure_names],
            np.append(corpus.is_nominal, np.zeros(len(self.measure_names), np.bool_)),
            {str(name): np.flatnonzero(categories == name) for name in dict.fromkeys(categories)},
        )
        return documents, pages

    def of_group(self, group: Group) -> tuple[Documents, Integers]:
        """A group's documents, and the position of each one's page in the corpus."""
        return self.documents(self.vote(self.members(group)))
