"""Strata: the sets of documents within which relevant ones are compared with the others.

Some things change a document's chance of being relevant, and must not count as a prediction. One is
a topic that is held fixed. Another is the number of votes: the majority of many votes follows the
base rate more closely than a single vote does. A stratum's documents are alike in these things.
"""

from collections.abc import Iterable

import numpy as np

from relctx.learning.arrays import Floats, Integers

_STEPS_PER_DOUBLING = 4
"""Each number of votes up to 8 is a stratum. Larger numbers share one if they are within 19%."""


def stratum_numbers(votes: Integers, fixed_units: Iterable[Integers]) -> Integers:
    """Number the strata, given each document's number of votes and its value of each fixed unit.

    The values that only one document has count as one, since no model can learn their rates.
    """
    strata = np.round(_STEPS_PER_DOUBLING * np.log2(votes)).astype(np.int64)
    for values in fixed_units:
        _, numbers, sizes = np.unique(values, return_inverse=True, return_counts=True)
        shared = np.where((sizes[numbers] > 1) & (values >= 0), numbers + 1, 0)
        strata = strata * (len(sizes) + 1) + shared
    return in_order_of_appearance(strata)


def stratum_weights(labels: Integers, strata: Integers) -> Floats:
    """Mantel and Haenszel's weights, which spread both classes over the strata in the same way.

    A document weighs as much as the other class's share of its stratum, relative to that class's
    share of all documents. So knowing only the stratum gives a balanced accuracy of exactly 50%.
    With one stratum all weights are 1. A stratum that lacks one of the classes gets 0.
    """
    counts = _class_counts(labels, strata)
    shares = counts[strata, 1 - labels] / counts.sum(axis=1)[strata]
    overall = counts.sum(axis=0)[1 - labels] / max(1, len(labels))
    return np.asarray(np.divide(shares, overall, out=np.ones(len(labels)), where=overall > 0))


def balanced_size(labels: Integers, strata: Integers) -> int:
    """How many documents of each class are left if every stratum is balanced."""
    return int(_class_counts(labels, strata).min(axis=1).sum())


def balanced_within(
    rows: Integers, labels: Integers, strata: Integers, rng: np.random.Generator
) -> Integers:
    """Return `rows` with each stratum's larger class cut at random to the size of its smaller."""
    shuffled = np.concatenate([rng.permutation(rows[labels[rows] == label]) for label in (0, 1)])
    cells = 2 * strata[shuffled] + labels[shuffled]
    order = np.argsort(cells, kind="stable")
    shuffled, cells = shuffled[order], cells[order]
    ranks = np.arange(len(cells)) - cells.searchsorted(cells)
    kept = _class_counts(labels[rows], strata[rows]).min(axis=1)
    return np.sort(shuffled[ranks < kept[cells // 2]])


def in_order_of_appearance(values: Integers) -> Integers:
    """Number the values from 0, so that their names decide no random draw."""
    _, firsts, numbers = np.unique(values, return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[numbers], np.int64)


def _class_counts(labels: Integers, strata: Integers) -> Integers:
    """A row for each stratum and a column for each class."""
    size = 2 * (strata.max(initial=-1) + 1)
    return np.bincount(2 * strata + labels, minlength=size).reshape(-1, 2)
