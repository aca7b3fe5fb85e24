"""The features of the category `match`, which belong to an item: a page for a topic."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from relctx.contexts.data.corpus import Corpus
from relctx.learning.arrays import Floats, Integers
from relctx_extractors.catalogue import Category
from relctx_extractors.match_catalogue import COSINE, MATCH_FEATURES
from relctx_studies.grouping.groups import Splitter
from relctx_warehouse.match_features import MatchSettings, load_match_features, match_settings

log = logging.getLogger("relctx")

MATCH = Category.MATCH.value

_TOPIC_BITS = 32


@dataclass(frozen=True)
class ItemFeatures:
    """Some features of a study's judged items. A study without queries or texts has none."""

    names: list[str] = field(default_factory=list)
    keys: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    """The `_item_keys` of the items, sorted."""
    values: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """A row for each item and a column for each feature."""
    replaced: frozenset[str] = frozenset()
    """The features in whose place the study brings its own."""
    settings: MatchSettings | None = None
    lacks_vectors: bool = False
    """Whether the cosine was asked for, but is left out because some vectors are missing."""
    queries: NDArray[np.object_] | None = None
    """Each item's query, or None if it has several."""

    @property
    def pages(self) -> Integers:
        """The position of each item's page in the corpus."""
        return self.keys >> _TOPIC_BITS

    @property
    def topics(self) -> Integers:
        """The number of each item's topic, or -1."""
        return self.keys - (self.pages << _TOPIC_BITS) - 1

    def rows(self, pages: Integers, topics: Integers) -> Integers:
        """The row in `values` of each of these judged items."""
        return np.searchsorted(self.keys, _item_keys(pages, topics))

    def at(self, pages: Integers, topics: Integers) -> Floats:
        """The features of some judged items, given their pages' positions and topics' numbers."""
        return self.values[self.rows(pages, topics)] if self.names else np.empty((len(pages), 0))

    def only(self, names: Collection[str]) -> Self:
        is_kept = np.array([name in names for name in self.names], np.bool_)
        kept = list(compress(self.names, is_kept))
        return replace(self, names=kept, values=self.values[:, is_kept])

    def without_topics(self) -> Self:
        """Make each page one item, with the mean over its topics."""
        means = mean_by(
            pd.DataFrame(self.values), _item_keys(self.pages, np.full_like(self.keys, -1))
        )
        return replace(
            self, keys=means.index.to_numpy(np.int64), values=means.to_numpy(float), queries=None
        )


def load_item_features(
    connection: DuckDBPyConnection, splitter: Splitter, corpus: Corpus
) -> ItemFeatures:
    """A study's features of `match`. An item that several queries found has the mean over them.

    A feature that no item has is left out. So is the cosine while some vectors are missing.
    """
    study = splitter.study
    if (settings := match_settings(connection, study.name)) is None or study.is_pageless:
        return ItemFeatures()
    stored = load_match_features(connection, study.name)
    names = [feature.name for feature in MATCH_FEATURES]
    replaced = frozenset(names).intersection([*corpus.names, *study.features])
    if has_gaps := bool(stored[COSINE].isna().any()):
        names.remove(COSINE)
    lacks_vectors = has_gaps and settings.sentence_model is not None

    # The features are stored by the topics of the import, which `--derive` may have added to.
    roles = (study.roles.get(role) for role in ("topic", "query"))
    column = next(name for name in roles if name and name not in study.derived)
    pages = corpus.pages.index.get_indexer(splitter.documents).astype(np.int64)
    judged = pd.DataFrame(
        {
            "key": _item_keys(pages, splitter.topics),
            "topic": splitter.contexts[column].astype(object),
            "page_id": study.judged["page_id"],
        }
    )
    items = judged[pages >= 0].drop_duplicates().astype({"page_id": np.int64})
    pairs = _with_blank_topics(items).merge(
        _with_blank_topics(stored), "left", ["topic", "page_id"]
    )
    pairs = pairs.sort_values(["key", "query"])
    means = mean_by(pairs[[name for name in names if name not in replaced]], pairs["key"])
    means = means.dropna(axis="columns", how="all")
    keys, values = means.index.to_numpy(np.int64), means.to_numpy(float)
    by_item = pairs.groupby("key")["query"]
    queries = np.where(by_item.nunique() == 1, by_item.first().to_numpy(object), np.array(None))
    return ItemFeatures(
        list(means.columns), keys, values, replaced, settings, lacks_vectors, queries
    )


def check_item_features(study: str, features: ItemFeatures, corpus: Corpus) -> None:
    """Warn of judged items that lack the features."""
    if features.names and (is_lacking := np.isnan(features.values).all(axis=1)).any():
        example = corpus.pages["name"].iloc[features.pages[is_lacking][0]]
        log.warning(
            f"{study}: {is_lacking.sum()} of {len(features.keys)} judged documents have no match "
            f"features, such as {example}. They need a query, and `relctx extract --with text`."
        )
    if features.lacks_vectors:
        log.warning(
            f"{study}: {COSINE} is left out, since some texts or queries have no vector yet. "
            "Run `relctx extract --with semantic` again."
        )


def mean_by(values: pd.DataFrame, keys: object) -> pd.DataFrame:
    """The mean for each key, rounded so that a mean of equal values does not show their number."""
    return values.groupby(keys).mean().round(9)


def _item_keys(pages: Integers, topics: Integers) -> Integers:
    """One number for each page's position and topic's number. The latter may be -1."""
    return (pages << _TOPIC_BITS) + topics + 1


def _with_blank_topics(rows: pd.DataFrame) -> pd.DataFrame:
    """Spell a missing topic in one way, so that it can be joined on."""
    return rows.assign(topic=rows["topic"].where(rows["topic"].notna(), "").astype(object))
