"""The tree grower, which every tree and forest uses.

At each node, a feature's values are counted by class into a table, and a split rule scores it.
"""

import numpy as np

from relctx.classifiers.trees.columns import Columns, count_classes, queue_branches, tally
from relctx.classifiers.trees.nodes import LEAF, Nodes
from relctx.classifiers.trees.split_rules import (
    BAYES,
    C45,
    SMALL,
    Rule,
    bayesian_gain,
    best_cut,
    choose,
    fill_priors,
    nominal_gain,
)
from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import allocating_kernel, subroutine
from relctx.learning.counts import MOST_BYTES, TooManyValues
from relctx.learning.reductions import largest_of, total_of


def grow(
    columns: Columns,
    rule: Rule,
    weights: Floats | None = None,
    rng: np.random.Generator | None = None,
    *,
    trees: int = 1,
) -> Nodes:
    """Grow one tree from rows with the given weights, which are 1 by default.

    `trees` is the size of the forest. The tree is refused if that many of its size would exceed the
    memory limit.
    """
    if weights is None:
        weights = np.ones(len(columns.labels))
    max_nodes = MOST_BYTES // (8 * (columns.n_classes + 4) * trees)
    rows = np.flatnonzero(weights)
    table = np.zeros((max(columns.levels.max(), 2) + 2, columns.n_classes))
    nodes = Nodes(*_grow(columns, rule, rows, weights[rows], table, rng or _UNUSED_RNG, max_nodes))
    if not len(nodes.feature):
        what = "The tree" if trees == 1 else f"{trees} trees"
        raise TooManyValues(f"{what} would take over {MOST_BYTES // 2**30} GiB.")
    return nodes


_UNUSED_RNG = np.random.default_rng(0)
"""The compiled grower needs a generator even for a rule that draws nothing."""


@allocating_kernel
def _grow(
    columns: Columns,
    rule: Rule,
    all_rows: Integers,
    all_weights: Floats,
    table: Floats,
    rng: np.random.Generator,
    max_nodes: int,
) -> tuple[Integers, Floats, Integers, Integers, Floats]:
    """Return the fields of `Nodes`, which are empty if the tree would exceed `max_nodes`.

    `table` is working space, filled with zeros. It has a row for each code, and two more.
    """
    n_features, n_classes = len(columns.levels), columns.n_classes
    feature, threshold, first_child, n_children, parent = [LEAF], [np.nan], [0], [0], [-1]
    counts = np.zeros((256, n_classes))
    candidates, is_used = np.empty(n_features, np.int64), np.zeros(n_features, np.bool_)
    scores, prior = np.empty((n_features, 3)), np.empty((1, n_classes))
    order, is_seen = np.empty(len(table), np.int64), np.zeros(len(table), np.bool_)

    waiting = [(0, all_rows, all_weights)]
    while waiting:
        node, rows, weights = waiting.pop()
        if not len(rows):
            continue
        count_classes(columns, rows, weights, counts[node])
        total = total_of(counts[node])
        if total - largest_of(counts[node]) < SMALL or total < 2 * rule.least - SMALL:
            continue

        is_used[:], ancestor, n_candidates = False, parent[node], 0
        while ancestor >= 0:
            is_used[feature[ancestor]] = not columns.is_numeric[feature[ancestor]]
            ancestor = parent[ancestor]
        for j in range(n_features):
            if not is_used[j] and columns.levels[j] > 1:
                candidates[n_candidates] = j
                n_candidates += 1
        if rule.kind >= BAYES:
            fill_priors(counts[node : node + 1], rule.sample_size, rule.nonuniform, prior)
        start, chosen = 0, LEAF
        while chosen == LEAF and start < n_candidates:
            end = min(start + rule.draw, n_candidates) if rule.draw else n_candidates
            for i in range(start, end):
                other = i + int(rng.random() * (n_candidates - i)) if rule.draw else i
                candidates[i], candidates[other] = candidates[other], candidates[i]
                j = candidates[i]
                seen = order[: tally(columns, j, rows, weights, table, is_seen, order)]
                if rule.kind >= BAYES:
                    scores[j, 0] = bayesian_gain(table, seen, counts[node], prior[0])
                else:
                    if columns.is_numeric[j]:
                        score = best_cut(table, seen, total, rule, columns.n_log_n)
                    else:
                        score = nominal_gain(table, seen, total, rule, columns.n_log_n)
                    scores[j, 0], scores[j, 1], scores[j, 2] = score
                for code in seen:
                    table[code], is_seen[code] = 0.0, False
            chosen, start = choose(candidates[start:end], scores, rule, columns, rng), end
        if chosen == LEAF:
            continue

        size = columns.levels[chosen]
        if columns.is_numeric[chosen]:
            cut, size = int(scores[chosen, 2]), 2
            threshold[node] = _threshold(columns, chosen, cut, rows, rule)
        feature[node], first_child[node], n_children[node] = chosen, len(feature), size
        if len(feature) + size > max_nodes:
            return all_rows[:0], all_weights[:0], all_rows[:0], all_rows[:0], counts[:0]
        if len(feature) + size > len(counts):
            counts = _resized(counts, 2 * len(counts) + size)
        split = chosen, threshold[node], len(feature), size
        queue_branches(columns, split, rows, weights, waiting)
        for _ in range(size):
            feature.append(LEAF)
            threshold.append(np.nan)
            first_child.append(0)
            n_children.append(0)
            parent.append(node)
    links = np.array(first_child), np.array(n_children)
    return np.array(feature), np.array(threshold), *links, _resized(counts, len(feature))


@allocating_kernel
def _resized(counts: Floats, n_nodes: int) -> Floats:
    """Return a copy with so many rows. New rows hold zeros."""
    resized = np.zeros((n_nodes, counts.shape[1]))
    for node in range(min(n_nodes, len(counts))):
        for c in range(counts.shape[1]):
            resized[node, c] = counts[node, c]
    return resized


@subroutine
def _threshold(columns: Columns, j: int, cut: int, rows: Integers, rule: Rule) -> float:
    """Return the threshold midway between the value of code `cut` and the node's next value.

    C4.5 lowers the threshold to the nearest value in the training set.
    """
    numbers, following = columns.numbers[j], columns.levels[j] - 1
    for row in rows:
        if columns.codes[j, row] > cut:
            following = min(following, columns.codes[j, row])
    middle = numbers[cut] / 2 + numbers[following] / 2
    if rule.kind != C45 and middle < numbers[following]:
        return float(middle)
    while cut + 1 < following and numbers[cut + 1] <= middle + 1e-12 * abs(middle):
        cut += 1
    return float(numbers[cut])
