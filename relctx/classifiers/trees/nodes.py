"""A grown tree as arrays, and the prediction of new rows from it."""

from typing import NamedTuple

import numpy as np

from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.reductions import total_of

LEAF = -1


class Nodes(NamedTuple):
    """A tree, as arrays with an entry for each node.

    Node 0 is the root. A node's children have consecutive numbers, which are higher than its own.
    """

    feature: Integers
    """The feature on which each node splits, or `LEAF`."""
    threshold: Floats
    """Values up to this take the first branch. It is NaN for a split with one branch per value."""
    first_child: Integers
    n_children: Integers
    counts: Floats
    """The weight of each node's training rows in each class."""

    @property
    def n_parameters(self) -> int:
        return int(self.counts.shape[1] * (self.feature == LEAF).sum())

    @property
    def parents(self) -> Integers:
        """The parent of each node. The root counts as its own parent."""
        inner = np.flatnonzero(self.feature != LEAF)
        inner = inner[self.first_child[inner].argsort()]
        return np.append(0, np.repeat(inner, self.n_children[inner]))


def leaf_estimates(nodes: Nodes, values: Floats, table: Floats, prior: float = 0) -> Floats:
    """Return the class probabilities of each row, from the leaf that it reaches.

    `table` holds class weights for each node, and a leaf whose weights are all 0 uses its parent's.
    `prior` is added to each weight before they are normalised. A row that lacks the feature of a
    split goes down every branch, in the proportions of the training rows.
    """
    found = np.zeros((len(values), table.shape[1]))
    stack = np.empty(len(nodes.feature), np.int64), np.empty(len(nodes.feature))
    _walk(*nodes, np.ascontiguousarray(values), table, float(prior), found, *stack)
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
    waiting: Integers,
    shares: Floats,
) -> None:
    """Fill `found`. `waiting` and `shares` are room for a stack of nodes and their row's shares."""
    for row in range(len(values)):
        waiting[0], shares[0], n_waiting = 0, 1.0, 1
        while n_waiting:
            n_waiting -= 1
            parent = node = waiting[n_waiting]
            share = shares[n_waiting]
            while feature[node] != LEAF and not np.isnan(values[row, feature[node]]):
                value = values[row, feature[node]]
                branch = int(value) if np.isnan(threshold[node]) else int(value > threshold[node])
                parent, node = node, first_child[node] + branch
            if feature[node] == LEAF:
                weights = table[node if total_of(table[node]) else parent]
                scale = share / (total_of(weights) + prior * len(weights))
                for c in range(len(weights)):
                    found[row, c] += (weights[c] + prior) * scale
                continue
            for child in range(first_child[node], first_child[node] + n_children[node]):
                child_share = share * total_of(counts[child]) / total_of(counts[node])
                if child_share > 0:
                    waiting[n_waiting], shares[n_waiting] = child, child_share
                    n_waiting += 1
