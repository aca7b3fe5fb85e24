"""C4.5's pruning, by a pessimistic estimate of each subtree's errors."""

import math

import numpy as np
from scipy.special import ndtri

from relctx.classifiers.trees.nodes import LEAF, Nodes
from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import allocating_kernel, subroutine
from relctx.learning.frames import Frame
from relctx.learning.reductions import largest_of, total_of

_SLACK = 0.1 + 1e-6
"""The smaller tree is preferred unless its expected errors are higher by at least this."""


def prune(nodes: Nodes, frame: Frame, confidence: float) -> Nodes:
    """Prune from the leaves up. A subtree may be replaced by a leaf, or by its largest branch."""
    values, z = np.ascontiguousarray(frame.values.T), float(ndtri(1 - confidence))
    _collapse(nodes)
    rows = np.arange(len(frame.labels))
    _prune(nodes, values, frame.labels, rows, np.ones(len(rows)), confidence, z)
    kept = _reachable(nodes)
    new_numbers = np.zeros(len(nodes.feature), np.int64)
    new_numbers[kept] = np.arange(len(kept))
    renumbered = nodes._replace(first_child=new_numbers[nodes.first_child])
    return Nodes(*(field[kept] for field in renumbered))


@allocating_kernel
def _collapse(nodes: Nodes) -> None:
    """Replace by a leaf each subtree that makes no fewer training errors than the leaf would."""
    errors = np.zeros(len(nodes.feature))
    for node in range(len(errors) - 1, -1, -1):
        errors[node] = as_leaf = total_of(nodes.counts[node]) - largest_of(nodes.counts[node])
        if nodes.feature[node] != LEAF:
            first = nodes.first_child[node]
            errors[node] = total_of(errors[first : first + nodes.n_children[node]])
            if errors[node] >= as_leaf - 1e-3:
                nodes.feature[node] = LEAF


@allocating_kernel
def _prune(
    nodes: Nodes,
    values: Floats,
    labels: Integers,
    all_rows: Integers,
    all_weights: Floats,
    confidence: float,
    z: float,
) -> None:
    """Prune in place. A node is visited twice: to queue its children, and then to judge it."""
    errors = np.zeros(len(nodes.feature))
    waiting = [(0, all_rows, all_weights)]
    is_opened = np.zeros(len(errors), np.bool_)
    while waiting:
        node, rows, weights = waiting[-1]
        if not is_opened[node]:  # Count again, since raising a branch changes a node's rows.
            _count(labels, rows, weights, nodes.counts[node])
        as_leaf = _expected_errors(nodes.counts[node], confidence, z)
        if nodes.feature[node] != LEAF and not is_opened[node]:
            is_opened[node] = True
            _queue_branches(nodes, node, values, rows, weights, waiting)
            continue
        is_opened[node], errors[node] = False, as_leaf
        if nodes.feature[node] != LEAF:
            largest, as_tree = nodes.first_child[node], 0.0
            for child in range(largest, largest + nodes.n_children[node]):
                as_tree += errors[child]
                if total_of(nodes.counts[child]) > total_of(nodes.counts[largest]) - 1e-6:
                    largest = child
            as_branch = _errors_below(nodes, largest, values, labels, rows, weights, confidence, z)
            if as_leaf < min(as_tree, as_branch) + _SLACK:
                nodes.feature[node] = LEAF
            elif as_branch < as_tree + _SLACK:
                nodes.feature[node] = nodes.feature[largest]
                nodes.threshold[node] = nodes.threshold[largest]
                nodes.first_child[node] = nodes.first_child[largest]
                nodes.n_children[node] = nodes.n_children[largest]
                continue
            else:
                errors[node] = as_tree
        waiting.pop()


@allocating_kernel
def _errors_below(
    nodes: Nodes,
    top: int,
    values: Floats,
    labels: Integers,
    all_rows: Integers,
    all_weights: Floats,
    confidence: float,
    z: float,
) -> float:
    """Return the errors that the subtree at `top` is expected to make on these rows."""
    waiting, errors = [(top, all_rows, all_weights)], 0.0
    counts = np.empty(nodes.counts.shape[1])
    while waiting:
        node, rows, weights = waiting.pop()
        if nodes.feature[node] == LEAF:
            _count(labels, rows, weights, counts)
            errors += _expected_errors(counts, confidence, z)
        else:
            _queue_branches(nodes, node, values, rows, weights, waiting)
    return errors


@allocating_kernel
def _queue_branches(
    nodes: Nodes,
    node: int,
    values: Floats,
    rows: Integers,
    weights: Floats,
    waiting: list[tuple[int, Integers, Floats]],
) -> None:
    """Append each child of the node, with the rows that reach it and their weights."""
    taken, threshold = np.empty(len(rows)), nodes.threshold[node]
    known = np.zeros(nodes.n_children[node])
    for i in range(len(rows)):
        taken[i] = values[nodes.feature[node], rows[i]]
        if not np.isnan(taken[i]):
            taken[i] = taken[i] if np.isnan(threshold) else taken[i] > threshold
            known[int(taken[i])] += weights[i]
    total = total_of(known)
    for branch in range(len(known)):
        capacity = len(rows) if known[branch] else 0
        branch_rows, branch_weights, n = np.empty(capacity, np.int64), np.empty(capacity), 0
        for i in range(capacity):
            share = 1.0 if taken[i] == branch else 0.0
            if np.isnan(taken[i]):
                share = known[branch] / total
            if share > 0:
                branch_rows[n], branch_weights[n] = rows[i], weights[i] * share
                n += 1
        waiting.append((nodes.first_child[node] + branch, branch_rows[:n], branch_weights[:n]))


@subroutine
def _count(labels: Integers, rows: Integers, weights: Floats, counts: Floats) -> None:
    counts[:] = 0.0
    for i in range(len(rows)):
        counts[labels[rows[i]]] += weights[i]


@subroutine
def _expected_errors(counts: Floats, confidence: float, z: float) -> float:
    """Return the upper confidence limit of the number of errors at a leaf.

    The limit is exact for no observed errors, and a normal approximation for one or more. Between 0
    and 1 it is interpolated linearly.
    """
    n = total_of(counts)
    if n < 1e-6:
        return 0.0
    seen = n - largest_of(counts)
    wrong = max(seen, 1.0)
    limit, rate = max(n, wrong), (wrong + 0.5) / n
    if rate < 1:
        margin = z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
        limit = n * (rate + z * z / (2 * n) + margin) / (1 + z * z / n)
    limit_at_zero = n * (1 - confidence ** (1 / n))
    return float(limit if seen >= 1 else limit_at_zero + seen * (limit - limit_at_zero))


@allocating_kernel
def _reachable(nodes: Nodes) -> Integers:
    """Return the nodes that can still be reached from the root, in breadth-first order."""
    kept, done = [0], 0
    while done < len(kept):
        node, done = kept[done], done + 1
        if nodes.feature[node] != LEAF:
            for child in range(nodes.n_children[node]):
                kept.append(nodes.first_child[node] + child)
    return np.array(kept)
