"""The one tree grower, and its split rules.

At each node, a feature's values are tallied by class into a table, and a rule judges the table.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.special import xlogy

from relctx.arrays import MISSING, Codes, Flags, Floats, Integers
from relctx.classifiers.counts import MOST_BYTES, TooManyValues
from relctx.classifiers.frames import NUMERIC, Frame
from relctx.classifiers.trees.nodes import LEAF, Nodes
from relctx.compiled import kernel

INFORMATION_GAIN, GAIN_RATIO, GINI, C45, BAYES, SAMPLED_BAYES = range(6)

_SMALL = 1e-6
"""As in Weka, weights and scores that are closer count as equal."""
_NEAR_AVERAGE = 1e-3 * math.log(2)
_MANY_VALUES = 0.3
"""C4.5 leaves a feature out of the average gain if it has that many values for each row."""


class Rule(NamedTuple):
    kind: int
    least: float = 0.0
    """The weight that two branches of a split must each have."""
    draw: int = 0
    """Features are drawn so many at a time, until one is chosen. 0 considers all."""
    sample_size: float = 1.0
    """Of the Bayesian score's prior."""
    nonuniform: bool = False


class Columns(NamedTuple):
    """A frame as the grower reads it. A number is replaced by its rank among the distinct ones."""

    codes: Codes
    """Features by rows."""
    levels: Integers
    """How many codes each feature has."""
    is_numeric: Flags
    numbers: Floats
    """By feature and code."""
    labels: Integers
    n_classes: int
    n_log_n: Floats

    @classmethod
    def of(cls, frame: Frame) -> Self:
        values = np.array(frame.values.T, order="C")
        is_numeric, levels = frame.sizes == NUMERIC, frame.sizes.copy()
        numbers = np.empty(values.shape if is_numeric.any() else (0, 0))
        for j in np.flatnonzero(is_numeric):
            is_known = values[j] == values[j]
            distinct, values[j, is_known] = np.unique(values[j, is_known], return_inverse=True)
            levels[j], numbers[j, : len(distinct)] = len(distinct), distinct
        codes, n = np.fmax(values, MISSING).astype(np.int32), np.arange(len(frame.labels) + 1.0)
        return cls(codes, levels, is_numeric, numbers, frame.labels, frame.n_classes, xlogy(n, n))


def grow(
    columns: Columns,
    rule: Rule,
    weights: Floats | None = None,
    rng: np.random.Generator | None = None,
    *,
    trees: int = 1,
) -> Nodes:
    """`weights` are those of the rows. The tree must fit in memory beside `trees` of its size."""
    own = np.ones(len(columns.labels)) if weights is None else weights
    room = MOST_BYTES // (8 * (columns.n_classes + 4) * trees)
    nodes = Nodes(*_grow(columns, rule, own, rng or _UNUSED, room))
    if not len(nodes.feature):
        what = "The tree" if trees == 1 else f"{trees} trees"
        raise TooManyValues(f"{what} would take over {MOST_BYTES // 2**30} GiB.")
    return nodes


_UNUSED = np.random.default_rng(0)


@kernel
def _grow(
    columns: Columns, rule: Rule, all_weights: Floats, rng: np.random.Generator, room: int
) -> tuple[Integers, Floats, Integers, Integers, Floats]:
    """The fields of `Nodes`, which are empty if there would be more than `room`."""
    n_features, n_classes = len(columns.levels), columns.n_classes
    feature, threshold, first_child, n_children, parent = [LEAF], [np.nan], [0], [0], [-1]
    counts = np.zeros((256, n_classes))
    table = np.zeros((max(columns.levels.max(), 2) + 2, n_classes))
    candidates, is_used = np.empty(n_features, np.int64), np.zeros(n_features, np.bool_)
    verdicts, prior = np.empty((n_features, 3)), np.empty((1, n_classes))
    order, is_seen = np.empty(len(table), np.int64), np.zeros(len(table), np.bool_)

    everyone = np.flatnonzero(all_weights)
    waiting = [(0, everyone, all_weights[everyone])]
    while waiting:
        node, rows, weights = waiting.pop()
        for i in range(len(rows)):
            counts[node, columns.labels[rows[i]]] += weights[i]
        total = counts[node].sum()
        if total - counts[node].max() < _SMALL or total < 2 * rule.least - _SMALL:
            continue

        is_used[:], above, left = False, parent[node], 0
        while above >= 0:
            is_used[feature[above]] = not columns.is_numeric[feature[above]]
            above = parent[above]
        for j in range(n_features):
            candidates[left] = j
            left += not is_used[j] and columns.levels[j] > 1
        if rule.kind >= BAYES:
            fill_priors(counts[node : node + 1], rule.sample_size, rule.nonuniform, prior)
        start, chosen = 0, LEAF
        while chosen == LEAF and start < left:
            end = min(start + rule.draw, left) if rule.draw else left
            for i in range(start, end):
                other = i + int(rng.random() * (left - i)) if rule.draw else i
                candidates[i], candidates[other] = candidates[other], candidates[i]
                j = candidates[i]
                seen = _tally(columns, j, rows, weights, table, is_seen, order)
                if rule.kind >= BAYES:
                    verdicts[j, 0] = _bayesian_gain(table, seen, counts[node], prior[0])
                elif columns.is_numeric[j]:
                    verdicts[j] = _best_cut(table, seen, total, rule, columns.n_log_n)
                else:
                    verdicts[j] = _nominal_gain(table, seen, total, rule, columns.n_log_n)
                for code in seen:
                    table[code], is_seen[code] = 0.0, False
            chosen, start = _choose(candidates[start:end], verdicts, rule, columns, rng), end
        if chosen == LEAF:
            continue

        cut, size = -1, columns.levels[chosen]
        if columns.is_numeric[chosen]:
            cut, size = int(verdicts[chosen, 2]), 2
            threshold[node] = _threshold(columns, chosen, cut, rows, rule)
        feature[node], first_child[node], n_children[node] = chosen, len(feature), size
        if len(feature) + size > room:
            return everyone[:0], all_weights[:0], everyone[:0], everyone[:0], counts[:0]
        if len(feature) + size > len(counts):
            counts = np.concatenate((counts, np.zeros((len(counts) + size, n_classes))))
        ends, own_rows, own_weights = _partition(columns.codes[chosen], cut, size, rows, weights)
        for branch in range(size):
            a, b = ends[branch], ends[branch + 1]
            if a < b:
                waiting.append((len(feature), own_rows[a:b], own_weights[a:b]))
            feature.append(LEAF)
            threshold.append(np.nan)
            first_child.append(0)
            n_children.append(0)
            parent.append(node)
    links = np.array(first_child), np.array(n_children)
    return np.array(feature), np.array(threshold), *links, counts[: len(feature)].copy()


@kernel
def _tally(
    columns: Columns,
    j: int,
    rows: Integers,
    weights: Floats,
    table: Floats,
    is_seen: Flags,
    order: Integers,
) -> Integers:
    """Add the rows to table[code, class]. Returns the codes seen, ascending for a number."""
    codes, labels, n = columns.codes[j], columns.labels, 0
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        if codes[row] != MISSING:
            code = np.uint64(codes[row])
            table[code, np.uint64(labels[row])] += weights[i]
            order[n] = code
            n += not is_seen[code]
            is_seen[code] = True
    if columns.is_numeric[j] and n * n > 8 * columns.levels[j]:
        n = 0
        for level in range(columns.levels[j]):
            order[n] = level
            n += is_seen[level]
    elif columns.is_numeric[j]:  # They are so few that an insertion sort is faster.
        for i in range(1, n):
            moved, place = order[i], i
            while place and order[place - 1] > moved:
                order[place], place = order[place - 1], place - 1
            order[place] = moved
    return order[:n]


@kernel
def _partition(
    codes: Codes, cut: int, size: int, rows: Integers, weights: Floats
) -> tuple[Integers, Integers, Floats]:
    """Where each branch starts, then all their rows and weights. A row without a value goes down
    every branch that has others, with a share of its weight."""
    branches, known = np.empty(len(rows), np.int64), np.zeros(size)
    ends, lacking = np.zeros(size + 2, np.int64), 0
    for i in range(len(rows)):
        code = codes[rows[i]]
        branches[i] = code if cut < 0 or code == MISSING else int(code > cut)
        if code == MISSING:
            lacking += 1
        else:
            known[branches[i]] += weights[i]
            ends[branches[i] + 2] += 1
    for branch in range(size):
        ends[branch + 2] += ends[branch + 1] + lacking * (known[branch] > 0)
    own_rows, own_weights, total = np.empty(ends[-1], np.int64), np.empty(ends[-1]), known.sum()
    for i in range(len(rows)):
        is_known = branches[i] != MISSING
        for branch in range(branches[i], branches[i] + 1) if is_known else range(size):
            if known[branch]:
                own_rows[ends[branch + 1]] = rows[i]
                own_weights[ends[branch + 1]] = weights[i] * (is_known or known[branch] / total)
                ends[branch + 1] += 1
    return ends, own_rows, own_weights


@kernel
def _threshold(columns: Columns, j: int, cut: int, rows: Integers, rule: Rule) -> float:
    """Midway to the node's next value. C4.5 lowers that to a value of the training set."""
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


@kernel
def _choose(
    features: Integers, verdicts: Floats, rule: Rule, columns: Columns, rng: np.random.Generator
) -> int:
    """From each feature's gain and, for a ratio, the information of its split. NaN is no split."""
    chosen, best, floor = LEAF, 0.0, -np.inf
    if rule.kind == C45:
        many = _MANY_VALUES * len(columns.labels) - _SMALL
        are_all_many = not columns.is_numeric.any() and columns.levels.min() >= many
        gains, n = 0.0, 0
        for j in features:
            is_fair = columns.is_numeric[j] or are_all_many or columns.levels[j] < many
            if is_fair and not np.isnan(verdicts[j, 0]):
                gains, n = gains + verdicts[j, 0], n + 1
        floor = gains / n - _NEAR_AVERAGE if n else np.inf
    elif rule.kind == SAMPLED_BAYES:  # With Gumbel noise, the best is a draw from the posterior.
        best = -math.log(rng.standard_exponential())
    for j in features:
        score = verdicts[j, 0]
        if rule.kind == SAMPLED_BAYES:
            score -= math.log(rng.standard_exponential())
        elif rule.kind == GAIN_RATIO or rule.kind == C45:
            score = score / verdicts[j, 1] if score >= floor else 0.0
        if score > best + _SMALL:
            chosen, best = j, score
    return chosen


@kernel
def _nominal_gain(
    table: Floats, seen: Integers, total: float, rule: Rule, n_log_n: Floats
) -> tuple[float, float, float]:
    """The gain for each row of the node, and the information of the split, in nats."""
    known, impurity, terms, large = table[-1], 0.0, 0.0, 0
    known[:] = 0.0
    for code in seen:
        weight = 0.0
        for c in range(len(known)):
            known[c], weight = known[c] + table[code, c], weight + table[code, c]
        impurity += _impurity(table[code], rule.kind, n_log_n)
        terms, large = terms + _x_log_x(weight, n_log_n), large + (weight > rule.least - _SMALL)
    if large < 2:
        return np.nan, np.nan, np.nan
    gain = (_impurity(known, rule.kind, n_log_n) - impurity) / total
    return gain, _split_information(terms, known.sum(), total, n_log_n), np.nan


@kernel
def _best_cut(
    table: Floats, seen: Integers, total: float, rule: Rule, n_log_n: Floats
) -> tuple[float, float, float]:
    """As `_nominal_gain`, and the last code to the left. C4.5 charges for the choice of the cut."""
    left, right = table[-2], table[-1]
    left[:], right[:] = 0.0, 0.0
    for code in seen:
        for c in range(len(right)):
            right[c] += table[code, c]
    known, whole, least = right.sum(), _impurity(right, rule.kind, n_log_n), rule.least
    if rule.kind == C45 and 0.1 * known / len(right) > least:
        least = min(0.1 * known / len(right), 25.0)
    gain, cut, cut_weight, weight, tried = 0.0, -1, 0.0, 0.0, 0
    for code in seen[:-1]:
        for c in range(len(right)):
            left[c], right[c] = left[c] + table[code, c], right[c] - table[code, c]
            weight += table[code, c]
        if min(weight, known - weight) > least - _SMALL:
            tried += 1
            rest = _impurity(left, rule.kind, n_log_n) + _impurity(right, rule.kind, n_log_n)
            if (whole - rest) / total > gain + _SMALL:
                gain, cut, cut_weight = (whole - rest) / total, code, weight
    if rule.kind == C45 and tried:
        gain -= math.log(tried) / total
    if gain < _SMALL:
        return np.nan, np.nan, np.nan
    terms = _x_log_x(cut_weight, n_log_n) + _x_log_x(known - cut_weight, n_log_n)
    return gain, _split_information(terms, known, total, n_log_n), float(cut)


@kernel
def _split_information(terms: float, known: float, total: float, n_log_n: Floats) -> float:
    """The rows without a value count as one more branch."""
    return (_x_log_x(total, n_log_n) - terms - _x_log_x(total - known, n_log_n)) / total


@kernel
def _impurity(counts: Floats, kind: int, n_log_n: Floats) -> float:
    """The entropy or Gini's index, times the weight."""
    weight, terms = 0.0, 0.0
    for c in range(len(counts)):
        weight += counts[c]
        terms += counts[c] * counts[c] if kind == GINI else _x_log_x(counts[c], n_log_n)
    return weight - terms / weight if kind == GINI else _x_log_x(weight, n_log_n) - terms


@kernel
def _x_log_x(x: float, n_log_n: Floats) -> float:
    whole = int(x)
    if whole == x and 0 <= whole < len(n_log_n):
        return float(n_log_n[whole])
    return x * math.log(x) if x > _SMALL else 0.0


@kernel
def _bayesian_gain(table: Floats, seen: Integers, counts: Floats, prior: Floats) -> float:
    gain = -_evidence(counts, prior)
    for code in seen:
        gain += _evidence(table[code], prior)
    return gain


@kernel
def _evidence(counts: Floats, prior: Floats) -> float:
    """The log marginal likelihood of class counts under a Dirichlet prior."""
    score, size, weight = 0.0, 0.0, 0.0
    for c in range(len(counts)):
        size, weight = size + prior[c], weight + counts[c]
        if counts[c]:
            score += math.lgamma(counts[c] + prior[c]) - math.lgamma(prior[c])
    return score + math.lgamma(size) - math.lgamma(size + weight)


@kernel
def fill_priors(counts: Floats, sample_size: float, nonuniform: bool, priors: Floats) -> None:
    """For each row of counts. If `nonuniform`, its absent classes share one class's weight."""
    n_classes = counts.shape[1]
    for node in range(len(counts)):
        absent = 0
        for c in range(n_classes if nonuniform else 0):
            absent += counts[node, c] == 0
        absent = max(absent, 1)
        for c in range(n_classes):
            share = sample_size / (n_classes - absent + 1)
            priors[node, c] = share if counts[node, c] else share / absent
