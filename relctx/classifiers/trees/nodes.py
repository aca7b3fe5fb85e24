"""A grown tree as arrays, and the walk of new rows down it."""

from typing import NamedTuple

import numpy as np

from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import kernel

LEAF = -1


class Nodes(NamedTuple):
    """Node 0 is the root. A node's children stand together, somewhere after it."""

    feature: Integers
    """That of its split, or `LEAF`."""
    threshold: Floats
    """Values up to it take the first branch. NaN for a nominal split, with a branch a value."""
    first_child: Integers
    n_children: Integers
    counts: Floats
    """The weight of its training rows in each class."""

    @property
    def n_parameters(self) -> int:
        return int(self.counts.shape[1] * (self.feature == LEAF).sum())

    @property
    def parents(self) -> Integers:
        """The root counts as its own."""
        inner = np.flatnonzero(self.feature != LEAF)
        inner = inner[self.first_child[inner].argsort()]
        return np.append(0, np.repeat(inner, self.n_children[inner]))


def leaf_estimates(nodes: Nodes, values: Floats, table: Floats, prior: float = 0) -> Floats:
    """Each row gets its leaf's row of `table`, or the parent's if that is empty, with `prior` added
    to each class and normalised. A row that lacks a split's feature goes down every branch, in the
    proportions of the training rows."""
    found = np.zeros((len(values), table.shape[1]))
    _walk(*nodes, np.ascontiguousarray(values), table, float(prior), found)
    return found


@kernel
def _walk(
    feature: Integers,
    threshold: Floats,
    first_child: Integers,
    n_children: Integers,
    counts: Floats,
    values: Floats,
    table: Floats,
    prior: float,
    found: Floats,
) -> None:
    waiting, shares = np.empty(len(feature), np.int64), np.empty(len(feature))
    for row in range(len(values)):
        waiting[0], shares[0], left = 0, 1.0, 1
        while left:
            left -= 1
            parent = node = waiting[left]
            share = shares[left]
            while feature[node] != LEAF and not np.isnan(values[row, feature[node]]):
                value = values[row, feature[node]]
                branch = int(value) if np.isnan(threshold[node]) else int(value > threshold[node])
                parent, node = node, first_child[node] + branch
            if feature[node] == LEAF:
                own = table[node if table[node].sum() else parent]
                scale = share / (own.sum() + prior * len(own))
                for c in range(len(own)):
                    found[row, c] += (own[c] + prior) * scale
                continue
            for child in range(first_child[node], first_child[node] + n_children[node]):
                waiting[left], shares[left] = (
                    child,
                    share * counts[child].sum() / counts[node].sum(),
                )
                left += shares[left] > 0
