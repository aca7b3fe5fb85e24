"""C4.5's pruning, by a pessimistic estimate of each subtree's errors."""

import math

import numpy as np
from scipy.special import ndtri

from relctx.classifiers.trees.columns import Columns, Split, count_classes, queue_branches
from relctx.classifiers.trees.nodes import LEAF, Nodes
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.compiled import allocating_kernel, inlined, kernel, subroutine
from relctx.learning.reductions import largest_of, total_of

_Level = tuple[float, float]
"""The confidence level, and the normal deviate that is exceeded with that chance."""

_SLACK = 0.1 + 1e-6
"""The smaller tree is preferred unless its expected errors are higher by at least this."""


def prune(nodes: Nodes, columns: Columns, confidence: float) -> Nodes:
    """Prune from the leaves up. A subtree may be replaced by a leaf, or by its largest branch."""
    errors, is_opened = np.empty(len(nodes.feature)), np.zeros(len(nodes.feature), np.bool_)
    _collapse(nodes, errors)
    rows, level = np.arange(len(columns.labels)), (confidence, float(ndtri(1 - confidence)))
    _prune(nodes, columns, rows, np.ones(len(rows)), level, errors, is_opened)
    return _reachable(nodes)


def _reachable(nodes: Nodes) -> Nodes:
    """Keep the nodes that can still be reached from the root, in breadth-first order."""
    ends = nodes.first_child + nodes.n_children * (nodes.feature != LEAF)
    children, reached = list(map(range, nodes.first_child.tolist(), ends.tolist())), [0]
    for node in reached:
        reached += children[node]
    kept, new_numbers = np.array(reached), np.zeros(len(children), np.int64)
    new_numbers[kept] = np.arange(len(kept))
    renumbered = nodes._replace(first_child=new_numbers[nodes.first_child])
    return Nodes(*(field[kept] for field in renumbered))


@kernel
def _collapse(nodes: Nodes, errors: Floats) -> None:
    """Replace by a leaf each subtree that makes no fewer training errors than the leaf would."""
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
    columns: Columns,
    all_rows: Integers,
    all_weights: Floats,
    level: _Level,
    errors: Floats,
    is_opened: Flags,
) -> None:
    """Prune in place. A node is visited twice: to queue its children, and then to judge it."""
    waiting = [(0, all_rows, all_weights)]
    while waiting:
        node, rows, weights = waiting[-1]
        if not is_opened[node]:  # Count again, since raising a branch changes a node's rows.
            count_classes(columns, rows, weights, nodes.counts[node])
        as_leaf = _expected_errors(nodes.counts[node], level)
        if nodes.feature[node] != LEAF and not is_opened[node]:
            is_opened[node] = True
            queue_branches(columns, _split(nodes, node), rows, weights, waiting)
            continue
        is_opened[node], errors[node] = False, as_leaf
        if nodes.feature[node] != LEAF:
            largest, as_tree = nodes.first_child[node], 0.0
            for child in range(largest, largest + nodes.n_children[node]):
                as_tree += errors[child]
                if total_of(nodes.counts[child]) > total_of(nodes.counts[largest]) - 1e-6:
                    largest = child
            as_branch = _errors_below(nodes, largest, columns, rows, weights, level)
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


@inlined
def _errors_below(
    nodes: Nodes, top: int, columns: Columns, all_rows: Integers, all_weights: Floats, level: _Level
) -> float:
    """Return the errors that the subtree at `top` is expected to make on these rows."""
    waiting, errors = [(top, all_rows, all_weights)], 0.0
    counts = np.empty(nodes.counts.shape[1])
    while waiting:
        node, rows, weights = waiting.pop()
        if nodes.feature[node] == LEAF:
            count_classes(columns, rows, weights, counts)
            errors += _expected_errors(counts, level)
        else:
            queue_branches(columns, _split(nodes, node), rows, weights, waiting)
    return errors


@subroutine
def _split(nodes: Nodes, node: int) -> Split:
    feature, threshold, first_child, n_children, _ = nodes
    return feature[node], threshold[node], first_child[node], n_children[node]


@subroutine
def _expected_errors(counts: Floats, level: _Level) -> float:
    """Return the upper confidence limit of the number of errors at a leaf.

    The limit is exact for no observed errors, and a normal approximation for one or more. Between 0
    and 1 it is interpolated linearly.
    """
    confidence, z = level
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
