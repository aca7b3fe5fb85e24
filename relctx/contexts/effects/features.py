"""The features that `effects` searches, as columns of normal scores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from relctx.contexts.data.corpus import Corpus
from relctx.contexts.data.item_features import MATCH, ItemFeatures
from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.data.votes import INTERACTION
from relctx.contexts.effects.inference.scores import Scores
from relctx.learning.arrays import Floats, Integers
from relctx.learning.normal_scores import normal_scores, varies_enough
from relctx.learning.partition import Partition
from relctx.output.vocabulary import MISSING_LABEL
from relctx_studies.grouping.groups import Splitter

_MOST_LABELS = 20
"""Of a nominal feature's labels, only so many of the commonest are searched."""


@dataclass(frozen=True)
class Feature:
    """A numeric feature, or one label of a nominal feature, named as in `body_color=white`."""

    name: str
    category: str
    values: Floats
    """The value of each page, or of each judgement. A label has 1 where it applies, else 0."""
    positions: Integers
    """Where each judgement's value stands among them."""
    scores: NDArray[np.float32]
    """The normal score of each value that a judgement has, and otherwise NaN."""


@dataclass(frozen=True, eq=False)
class PageFeatures:
    """The features of a study's judged pages. They are ranked once, for all its contexts."""

    corpus: Corpus
    judged: Integers
    """The positions of those pages in the corpus."""

    @classmethod
    def of(cls, context: ContextGroups) -> "PageFeatures":
        splitter, votes = context.splitter, context.votes
        if splitter not in _OF_STUDY or _OF_STUDY[splitter].corpus is not votes.corpus:
            _OF_STUDY[splitter] = cls(votes.corpus, np.flatnonzero(np.bincount(votes.pages)))
        return _OF_STUDY[splitter]

    def at(self, pages: Integers) -> list[Feature]:
        """The features of some judgements, given the position of each one's page."""
        return [replace(feature, positions=pages) for feature in self._ranked]

    @cached_property
    def _ranked(self) -> list[Feature]:
        corpus = self.corpus
        columns = zip(corpus.names, corpus.categories, corpus.values.T, strict=True)
        return list(_features(columns, corpus.labels, self.judged, self.judged))


_OF_STUDY: WeakKeyDictionary[Splitter, PageFeatures] = WeakKeyDictionary()


def match_features(items: ItemFeatures, rows: Integers) -> list[Feature]:
    """The features of `match` for some judgements, given the row of each one's item."""
    columns = ((name, MATCH, items.values[:, column]) for column, name in enumerate(items.names))
    ranked = _features(columns, {}, np.arange(len(items.keys)), items.pages)
    return [replace(feature, positions=rows) for feature in ranked]


def judgement_features(measures: Mapping[str, Floats], pages: Integers) -> list[Feature]:
    """The features that belong to some judgements, such as dwell time, given each one's page."""
    columns = ((name, INTERACTION, values) for name, values in measures.items())
    return list(_features(columns, {}, np.arange(len(pages)), pages))


def _features(
    columns: Iterable[tuple[str, str, Floats]],
    labels: Mapping[str, Sequence[str]],
    used: Integers,
    pages: Integers,
) -> Iterator[Feature]:
    """The features that vary enough in the `used` rows of some named columns, which have `pages`.

    That a feature is missing is a feature too. Features that are missing together share it.
    """
    gaps_seen = set()
    for name, category, values in columns:
        is_nominal = name in labels
        candidates = _indicators(name, values, used, labels[name]) if is_nominal else {name: values}
        used_values = values[used]  # A column of the corpus is slow to read, so it is read once.
        is_missing = np.isnan(used_values)
        if is_missing.any() and (gaps := np.packbits(is_missing).tobytes()) not in gaps_seen:
            gaps_seen.add(gaps)
            candidates.setdefault(f"{name}={MISSING_LABEL}", np.isnan(values).astype(np.float64))
        for full_name, column in candidates.items():
            chosen = used_values if column is values else column[used]
            if varies_enough(chosen, pages):
                yield Feature(full_name, category, column, used, _scores(chosen, used, len(column)))


def averaged(features: Sequence[Feature], sets: Partition) -> Iterator[Feature]:
    """Each feature's mean within each of some sets of judgements, such as the sessions."""
    every = np.arange(sets.size)
    for feature in features:
        values = feature.values[feature.positions]
        counts = sets.sums(1.0 - np.isnan(values))
        means = sets.sums(np.nan_to_num(values)) / np.where(counts > 0, counts, np.nan)
        if varies_enough(means, every):
            scores = _scores(means, every, sets.size)
            yield Feature(feature.name, feature.category, means, sets.labels, scores)


def scores_of(features: Sequence[Feature]) -> Scores:
    """The features' scores, as the tests take them."""
    positions = {id(feature.positions): feature.positions for feature in features}
    sources = [list(positions).index(id(feature.positions)) for feature in features]
    return Scores([feature.scores for feature in features], sources, list(positions.values()))


def _scores(values: Floats, places: Integers, size: int) -> NDArray[np.float32]:
    """The normal scores of `values`, at their `places` in a column that is otherwise NaN."""
    scores = np.full(size, np.nan, np.float32)
    scores[places] = np.where(np.isnan(values), np.nan, normal_scores(values))
    return scores


def _indicators(
    name: str, values: Floats, used: Integers, labels: Sequence[str]
) -> dict[str, Floats]:
    is_known = ~np.isnan(values)
    codes, counts = np.unique(values[used][is_known[used]], return_counts=True)
    commonest = codes[np.argsort(-counts, kind="stable")][:_MOST_LABELS]
    if len(codes) == 2:  # One label says all that the other does.
        commonest = codes[1:]
    return {
        f"{name}={labels[int(code)]}": np.where(is_known, values == code, np.nan)
        for code in commonest
    }
