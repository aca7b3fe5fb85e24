"""The features that `effects` searches, as columns of normal scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from relctx.contexts.data.corpus import Corpus
from relctx.contexts.data.votes import INTERACTION
from relctx.contexts.effects.inference.scores import Scores
from relctx.learning.arrays import Floats, Integers
from relctx.learning.normal_scores import normal_scores, varies_enough
from relctx.learning.partition import Partition

_MOST_LABELS = 20
"""Of a nominal feature's labels, only so many of the commonest are searched."""
MISSING = "missing"
"""The label of the feature that says whether another one lacks a value, as in `rank=missing`."""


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

    @classmethod
    def ranked(
        cls, name: str, category: str, values: Floats, positions: Integers, used: Integers
    ) -> Self:
        """Score the `used` values, each of them once."""
        scores, chosen = np.full(len(values), np.nan, np.float32), values[used]
        scores[used] = np.where(np.isnan(chosen), np.nan, normal_scores(chosen))
        return cls(name, category, values, positions, scores)


def find_features(corpus: Corpus, pages: Integers, measures: Mapping[str, Floats]) -> list[Feature]:
    """The features that vary enough among some judgements, whose `pages` are in the corpus.

    That a feature is missing is a feature too. Features that are missing together share it.
    """
    judged, every = np.flatnonzero(np.bincount(pages)), np.arange(len(pages))
    columns = [
        (name, category, values, corpus.labels.get(name), pages, judged, judged)
        for name, category, values in zip(
            corpus.names, corpus.categories, corpus.values.T, strict=True
        )
    ]
    columns += (
        (name, INTERACTION, values, None, every, every, pages) for name, values in measures.items()
    )
    found: list[Feature] = []
    gaps_seen = set()
    for name, category, values, labels, positions, used, used_pages in columns:
        candidates = {name: values} if labels is None else _indicators(name, values, used, labels)
        is_missing = np.isnan(values[used])
        if is_missing.any() and (gaps := np.packbits(is_missing).tobytes()) not in gaps_seen:
            gaps_seen.add(gaps)
            candidates.setdefault(f"{name}={MISSING}", np.isnan(values).astype(np.float64))
        found += (
            Feature.ranked(full_name, category, column, positions, used)
            for full_name, column in candidates.items()
            if varies_enough(column[used], used_pages)
        )
    return found


def averaged(features: Sequence[Feature], sets: Partition) -> Iterator[Feature]:
    """Each feature's mean within each of some sets of judgements, such as the sessions."""
    every = np.arange(sets.size)
    for feature in features:
        values = feature.values[feature.positions]
        counts = sets.sums(1.0 - np.isnan(values))
        means = sets.sums(np.nan_to_num(values)) / np.where(counts > 0, counts, np.nan)
        if varies_enough(means, every):
            yield Feature.ranked(feature.name, feature.category, means, sets.labels, every)


def scores_of(features: Sequence[Feature]) -> Scores:
    """The features' scores, as the tests take them."""
    positions = {id(feature.positions): feature.positions for feature in features}
    sources = [list(positions).index(id(feature.positions)) for feature in features]
    return Scores([feature.scores for feature in features], sources, list(positions.values()))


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
