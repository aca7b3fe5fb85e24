"""How strongly features depend on the class and on each other, from counts of complete data."""

import math

import numpy as np
from scipy.special import gammaln

from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.counts import Counts, Table

WEKA_FLOOR = 1e-6
"""Weka omits a term of mutual information if its numerator or denominator is below this."""


def class_information(counts: Counts, floor: float = 0) -> Floats:
    """Return each feature's mutual information with the class, I(X_j; C), in nats."""
    joint = counts.singles / counts.classes.sum()
    independent = np.outer(joint.sum(axis=1), counts.classes / counts.classes.sum())
    counted = (joint > 0) & (np.minimum(joint, independent) >= floor)
    ratios = np.divide(joint, independent, np.ones_like(joint), where=counted)
    return np.add.reduceat((joint * np.log(ratios)).sum(axis=1), counts.first - 1)


def conditional_information(counts: Counts, floor: float = 0) -> Floats:
    """Return the conditional mutual information I(X_i; X_j | C) of each pair, in nats."""
    found = np.zeros((len(counts.sizes),) * 2)
    tables = counts.sizes, counts.first, counts.classes, counts.singles, counts.pairs
    _sum_information(*tables, float(counts.classes.sum()), float(floor), found)
    return found + found.T


def bayesian_gains(counts: Counts, prior: float) -> Floats:
    """Return the Bayesian score of each possible edge between two features.

    Entry [a, b] is the gain in the log marginal likelihood of feature a when b becomes its parent
    beside the class. `prior` is the Dirichlet prior's weight in each cell.
    """
    sizes, first, singles = counts.sizes, counts.first, counts.singles
    cell_terms = gammaln(np.arange(counts.classes.max() + 1) + prior) - gammaln(prior)
    gains = np.zeros((len(sizes),) * 2)
    _sum_cells(sizes, first, counts.pairs, cell_terms, gains)
    gains += gains.T
    gains -= np.add.reduceat(cell_terms[singles].sum(axis=1), first - 1)[:, None]
    for size in np.unique(sizes):
        # The term for a table row's total, for features with `size` values.
        row_terms = gammaln(size * prior) - gammaln(np.arange(len(cell_terms)) + size * prior)
        given = np.add.reduceat(row_terms[singles].sum(axis=1), first - 1)
        gains[sizes == size] += given - row_terms[counts.classes].sum()
    return gains


@kernel
def _sum_information(
    sizes: Integers,
    first: Integers,
    classes: Integers,
    singles: Table,
    pairs: Table,
    rows: float,
    floor: float,
    found: Floats,
) -> None:
    """Fill the upper triangle of `found` with the conditional mutual information of each pair."""
    least = floor * rows * rows
    for i in range(len(sizes)):
        for a in range(first[i], first[i] + sizes[i]):
            for j in range(i + 1, len(sizes)):
                for b in range(first[j], first[j] + sizes[j]):
                    for c in range(len(classes)):
                        both = pairs[a, b, c]
                        if both:
                            joint = float(both) * classes[c]
                            independent = float(singles[a, c]) * singles[b, c]
                            if joint >= least and independent >= least:
                                found[i, j] += both / rows * math.log(joint / independent)


@kernel
def _sum_cells(
    sizes: Integers, first: Integers, pairs: Table, terms: Floats, found: Floats
) -> None:
    """Fill the upper triangle of `found` with the sum of `terms[count]` over each pair's cells."""
    for i in range(len(sizes)):
        for a in range(first[i], first[i] + sizes[i]):
            for j in range(i + 1, len(sizes)):
                for b in range(first[j], first[j] + sizes[j]):
                    for c in range(pairs.shape[2]):
                        found[i, j] += terms[pairs[a, b, c]]
