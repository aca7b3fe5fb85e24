"""The split rules, which score each feature's table of values by classes and choose a feature."""

import math
from typing import NamedTuple

import numpy as np

from relctx.classifiers.trees.columns import Columns
from relctx.classifiers.trees.nodes import LEAF
from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import kernel, subroutine
from relctx.learning.reductions import total_of

INFORMATION_GAIN, GAIN_RATIO, GINI, C45, BAYES, SAMPLED_BAYES = range(6)
SMALL = 1e-6
"""As in Weka, weights and scores that differ by less than this count as equal."""
_NEAR_AVERAGE = 1e-3 * math.log(2)
"""C4.5 considers only features whose gain is at least the average gain minus this."""
_MANY_VALUES = 0.3
"""C4.5 leaves a feature out of the average gain if it has at least this many values per row."""


class Rule(NamedTuple):
    """How the grower scores and chooses splits."""

    kind: int
    least: float = 0.0
    """A split needs at least two branches with this weight of rows each."""
    draw: int = 0
    """Features are drawn this many at a time, until one is chosen. With 0, all are considered."""
    sample_size: float = 1.0
    """The total weight of the Bayesian score's Dirichlet prior."""
    nonuniform: bool = False


@subroutine
def choose(
    features: Integers, scores: Floats, rule: Rule, columns: Columns, rng: np.random.Generator
) -> int:
    """Return the feature to split on, or `LEAF` if no split is worth making.

    `scores[j]` starts with feature j's gain, which is NaN if it cannot be split. The second entry
    is the split information, by which the gain ratio divides.
    """
    chosen, best, floor = LEAF, 0.0, -np.inf
    if rule.kind == C45:
        many = _MANY_VALUES * len(columns.labels) - SMALL
        are_all_many = True
        for j in range(len(columns.levels)):
            are_all_many &= not columns.is_numeric[j] and columns.levels[j] >= many
        gains, n = 0.0, 0
        for j in features:
            is_averaged = columns.is_numeric[j] or are_all_many or columns.levels[j] < many
            if is_averaged and not np.isnan(scores[j, 0]):
                gains, n = gains + scores[j, 0], n + 1
        floor = gains / n - _NEAR_AVERAGE if n else np.inf
    elif rule.kind == SAMPLED_BAYES:  # With Gumbel noise, the best is a draw from the posterior.
        best = -math.log(rng.standard_exponential())
    for j in features:
        score = scores[j, 0]
        if rule.kind == SAMPLED_BAYES:
            score -= math.log(rng.standard_exponential())
        elif rule.kind == GAIN_RATIO or rule.kind == C45:
            score = score / scores[j, 1] if score >= floor else 0.0
        if score > best + SMALL:
            chosen, best = j, score
    return chosen


@subroutine
def nominal_gain(
    table: Floats, seen: Integers, total: float, rule: Rule, n_log_n: Floats
) -> tuple[float, float, float]:
    """Score a split with one branch for each value.

    The result holds the gain per row of the node, the split information in nats, and NaN for the
    cut. All three are NaN if fewer than two branches are large enough.
    """
    known, impurity, terms, n_large = table[-1], 0.0, 0.0, 0
    known[:] = 0.0
    for code in seen:
        weight = 0.0
        for c in range(len(known)):
            known[c], weight = known[c] + table[code, c], weight + table[code, c]
        impurity += _impurity(table[code], rule.kind, n_log_n)
        terms += _x_log_x(weight, n_log_n)
        if weight > rule.least - SMALL:
            n_large += 1
    if n_large < 2:
        return np.nan, np.nan, np.nan
    gain = (_impurity(known, rule.kind, n_log_n) - impurity) / total
    return gain, _split_information(terms, total_of(known), total, n_log_n), np.nan


@subroutine
def best_cut(
    table: Floats, seen: Integers, total: float, rule: Rule, n_log_n: Floats
) -> tuple[float, float, float]:
    """Score the best threshold as `nominal_gain` does, with the last code on its left as the cut.

    C4.5 lowers the gain by the cost of choosing among the possible cuts.
    """
    left, right = table[-2], table[-1]
    left[:], right[:] = 0.0, 0.0
    for code in seen:
        for c in range(len(right)):
            right[c] += table[code, c]
    known, whole, least = total_of(right), _impurity(right, rule.kind, n_log_n), rule.least
    if rule.kind == C45 and 0.1 * known / len(right) > least:
        least = min(0.1 * known / len(right), 25.0)
    gain, cut, cut_weight, weight, tried = 0.0, -1, 0.0, 0.0, 0
    for code in seen[:-1]:
        for c in range(len(right)):
            left[c], right[c] = left[c] + table[code, c], right[c] - table[code, c]
            weight += table[code, c]
        if min(weight, known - weight) > least - SMALL:
            tried += 1
            rest = _impurity(left, rule.kind, n_log_n) + _impurity(right, rule.kind, n_log_n)
            if (whole - rest) / total > gain + SMALL:
                gain, cut, cut_weight = (whole - rest) / total, code, weight
    if rule.kind == C45 and tried:
        gain -= math.log(tried) / total
    if gain < SMALL:
        return np.nan, np.nan, np.nan
    terms = _x_log_x(cut_weight, n_log_n) + _x_log_x(known - cut_weight, n_log_n)
    return gain, _split_information(terms, known, total, n_log_n), float(cut)


@subroutine
def _split_information(terms: float, known: float, total: float, n_log_n: Floats) -> float:
    """Return the entropy of the branch sizes. Rows with a missing value are one more branch."""
    return (_x_log_x(total, n_log_n) - terms - _x_log_x(total - known, n_log_n)) / total


@subroutine
def _impurity(counts: Floats, kind: int, n_log_n: Floats) -> float:
    """Return the entropy or the Gini index of the counts, multiplied by their total."""
    weight, terms = 0.0, 0.0
    for c in range(len(counts)):
        weight += counts[c]
        terms += counts[c] * counts[c] if kind == GINI else _x_log_x(counts[c], n_log_n)
    return weight - terms / weight if kind == GINI else _x_log_x(weight, n_log_n) - terms


@subroutine
def _x_log_x(x: float, n_log_n: Floats) -> float:
    """Return x log x, from the table `n_log_n` if x is a whole number."""
    whole = int(x)
    if whole == x and 0 <= whole < len(n_log_n):
        return float(n_log_n[whole])
    return x * math.log(x) if x > SMALL else 0.0


@subroutine
def bayesian_gain(table: Floats, seen: Integers, counts: Floats, prior: Floats) -> float:
    """Return the log Bayes factor of a split against keeping the node as a leaf."""
    gain = -_evidence(counts, prior)
    for code in seen:
        gain += _evidence(table[code], prior)
    return gain


@subroutine
def _evidence(counts: Floats, prior: Floats) -> float:
    """Return the log marginal likelihood of class counts under a Dirichlet prior."""
    score, size, weight = 0.0, 0.0, 0.0
    for c in range(len(counts)):
        size, weight = size + prior[c], weight + counts[c]
        if counts[c]:
            score += math.lgamma(counts[c] + prior[c]) - math.lgamma(prior[c])
    return score + math.lgamma(size) - math.lgamma(size + weight)


@kernel
def fill_priors(counts: Floats, sample_size: float, nonuniform: bool, priors: Floats) -> None:
    """Fill `priors` with a Dirichlet prior for each row of `counts`.

    The classes share `sample_size` equally. If `nonuniform`, the absent classes count together as
    one class.
    """
    n_classes = counts.shape[1]
    for node in range(len(counts)):
        absent = 0
        for c in range(n_classes):
            absent += counts[node, c] == 0
        absent = max(absent, 1) if nonuniform else 1
        for c in range(n_classes):
            share = sample_size / (n_classes - absent + 1)
            priors[node, c] = share if counts[node, c] else share / absent
