"""A Bayesian network over yes-or-no variables, and its most probable configurations."""

import heapq
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.search.climbing import Subset, climb

_MOST_PARENTS = 3


class Node(NamedTuple):
    """One variable of the network, with its table of conditional probabilities."""

    parents: Subset
    """The numbers of its parents, which are all earlier variables."""
    logs: Floats
    """log P(value | parents), with an axis for each parent and then its own."""


def learn_network(cases: Flags) -> list[Node]:
    """Learn a network by K2 (Cooper and Herskovits, 1992), ordering the variables by column."""
    network = []
    for j in range(cases.shape[1]):
        parents: Subset = ()
        score = float(_score(_counts(cases, j, parents)))
        parents = climb(parents, score, partial(_more_parents, cases, j))
        counts = _counts(cases, j, parents) + 1
        logs = np.log(counts / counts.sum(axis=1, keepdims=True))
        network.append(Node(parents, logs.reshape((2,) * (len(parents) + 1))))
    return network


def likeliest(network: list[Node]) -> Iterator[tuple[tuple[int, ...], float]]:
    """Yield every configuration with its log probability, the most probable first.

    This is an A* search. It ranks a partial configuration as if each remaining variable took the
    best entry of its table.
    """
    bests = [float(node.logs.max()) for node in network]
    arrivals = count(0, -1)  # The newest entry wins a tie, so that the search goes deep first.
    queue: list[tuple[float, int, tuple[int, ...]]] = [(0.0, next(arrivals), ())]
    while queue:
        shortfall, _, values = heapq.heappop(queue)
        if len(values) == len(network):
            yield values, sum(bests) - shortfall
            continue
        parents, logs = network[len(values)]
        for value, log_chance in enumerate(logs[tuple(values[i] for i in parents)].tolist()):
            loss = bests[len(values)] - log_chance
            heapq.heappush(queue, (shortfall + loss, next(arrivals), (*values, value)))


def _more_parents(cases: Flags, j: int, parents: Subset) -> Iterator[tuple[float, Subset]]:
    """Score variable `j` with each further parent that it could take."""
    if len(parents) == _MOST_PARENTS:
        return iter([])
    others = [i for i in range(j) if i not in parents]
    # One count serves every candidate: the cases of each cell in which the candidate is true.
    cells = _cells(cases, j, parents)[:, None] == np.arange(2 ** (len(parents) + 1))
    true = (cases[:, others].T.astype(np.int64) @ cells).reshape(len(others), len(cells.T) // 2, 2)
    scores = _score(true) + _score(_counts(cases, j, parents) - true)
    return ((score, (*parents, i)) for i, score in zip(others, scores.tolist(), strict=True))


def _cells(cases: Flags, j: int, parents: Subset) -> Integers:
    """Return each case's cell in the table of variable `j` and its parents."""
    return np.asarray(cases[:, [*parents, j]] @ 2 ** np.arange(len(parents), -1, -1))


def _counts(cases: Flags, j: int, parents: Subset) -> Integers:
    """Count the cases by the parents' configuration, and then by the variable's value."""
    return np.bincount(_cells(cases, j, parents), minlength=2 ** (len(parents) + 1)).reshape(-1, 2)


def _score(counts: Integers) -> Floats:
    """Return the K2 score, which is the log marginal likelihood under a uniform prior."""
    rows = gammaln(counts + 1).sum(axis=-1) - gammaln(counts.sum(axis=-1) + 2)
    return np.asarray(rows.sum(axis=-1))
