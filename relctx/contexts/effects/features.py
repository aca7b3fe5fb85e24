"""The features that `effects` searches, as columns of normal scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from relctx.learning.arrays import Floats, Integers
from relctx.learning.normal_scores import normal_scores, varies_enough

_MOST_LABELS = 20
"""Of a nominal feature's labels, only so many of the commonest are searched."""


@dataclass(frozen=True)
class Feature:
    """A numeric feature, or one label of a nominal feature, named as in `body_color=white`."""

    name: str
    category: str
    values: Floats
    """The value of each page, or of each judgement. A label has 1 where it applies, else 0."""
    scores: Floats
    """The normal score of each of the values."""
    positions: Integers
    """Where each judgement's value stands among them."""


def page_features(
    name: str, category: str, values: Floats, labels: Sequence[str] | None, pages: Integers
) -> Iterator[Feature]:
    """The columns of a feature that has one value for each page. Each page is ranked once.

    `pages` gives each judgement's position in `values`, and every position occurs in it. A nominal
    feature's values are positions in `labels`.
    """
    columns = [(name, values)] if labels is None else _indicators(name, values, labels)
    for own_name, column in columns:
        if varies_enough(column, np.arange(len(column))):
            yield Feature(own_name, category, column, normal_scores(column), pages)


def judgement_features(
    name: str, category: str, values: Floats, pages: Integers
) -> Iterator[Feature]:
    """The column of a feature that has a value for each judgement, if it varies enough."""
    if varies_enough(values, pages):
        yield Feature(name, category, values, normal_scores(values), np.arange(len(values)))


def score_table(features: Sequence[Feature], judgements: int) -> Floats:
    """The scores with a row for each judgement, and a column for each feature."""
    table = np.empty((judgements, len(features)))
    for column, feature in enumerate(features):
        table[:, column] = feature.scores[feature.positions]
    return table


def _indicators(name: str, values: Floats, labels: Sequence[str]) -> list[tuple[str, Floats]]:
    is_known = ~np.isnan(values)
    codes, counts = np.unique(values[is_known], return_counts=True)
    commonest = codes[np.argsort(-counts, kind="stable")][:_MOST_LABELS]
    if len(codes) == 2:  # One label says all that the other does.
        commonest = codes[1:]
    return [
        (f"{name}={labels[int(code)]}", np.where(is_known, values == code, np.nan))
        for code in commonest
    ]
