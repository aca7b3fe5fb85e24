"""Classifiers in which each feature depends on the class and on a few other features."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from relctx.classifiers.base import CountingClassifier
from relctx.classifiers.bayes.attributes import Compound
from relctx.classifiers.bayes.dependence import (
    bayesian_gains,
    class_information,
    conditional_information,
)
from relctx.learning.arrays import Codes, Floats
from relctx.learning.coding import Categories
from relctx.learning.counts import Counts, count_sample
from relctx.learning.frames import Sample
from relctx.learning.parameters import require_choice, require_count

if TYPE_CHECKING:
    import networkx as nx

_PRIOR = 0.5
"""Added to every cell of every table, as in Weka's BayesNet."""
_DIGITS = 10
"""Scores are rounded, so that a tie goes to the earlier feature and not to rounding error."""


class _Network(CountingClassifier):
    _steps = ("mdl", "impute")

    @abstractmethod
    def _choose_parents(self, counts: Counts) -> list[tuple[int, ...]]: ...

    @property
    def network_(self) -> "nx.DiGraph":
        """A node for each feature by its name, and the node "class" (with `_` added if taken)."""
        import networkx as nx  # It is slow to load, and a prediction has no need of it.

        target = "class"
        while target in self._names:
            target += "_"
        graph = nx.DiGraph([(target, name) for name in self._names])
        graph.add_edges_from(
            (parent, name) for name, own in self.parents_.items() for parent in own
        )
        return graph

    def _learn(self, sample: Sample) -> None:
        parents = self._choose_parents(count_sample(sample, with_pairs=True))
        self.parents_ = dict(zip(self._names, map(self._named, parents), strict=True))
        self._prior = np.log(sample.class_counts + _PRIOR)
        self._factors, cells = [], 1.0
        for j, own in enumerate(parents):
            given = Compound.of(sample, own)
            family = given.times(Compound.of(sample, (j,)))
            above = np.log(family.attribute.counts(sample) + _PRIOR)
            below = np.log(given.attribute.counts(sample) + _PRIOR * sample.sizes[j])
            self._factors += [(family.lookup, above), (given.lookup, -below)]
            cells += family.attribute.size
        self.n_parameters_ = sample.n_classes * cells

    def _log_joint(self, codes: Codes) -> Floats:
        scores = np.tile(self._prior, (len(codes), 1))
        for lookup, logs in self._factors:
            scores += logs[lookup(codes)]
        return scores


class TAN(_Network):
    """Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997).

    See `parents_` and `network_`.

    Parameters
    ----------
    edges
        "information" weighs them by conditional mutual information, in a tree rooted at the first
        feature. "bayes" is Weka's TAN, which uses a Bayesian score.
    categories, classes
        As for `NaiveBayes`.
    """

    def __init__(
        self,
        *,
        edges: str = "information",
        categories: Categories = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.edges = edges

    def _choose_parents(self, counts: Counts) -> list[tuple[int, ...]]:
        require_choice("edges", self.edges, ("information", "bayes"))
        parents: list[tuple[int, ...]] = [()] * len(counts.sizes)
        if self.edges == "information":
            for _, inside, new in _spanning_tree(conditional_information(counts).round(_DIGITS), 0):
                parents[new] = (inside,)
            return parents
        gains = bayesian_gains(counts, _PRIOR).round(_DIGITS - 2)
        np.fill_diagonal(gains, -np.inf)
        # Weka points an edge against the direction in which it scored it, wherever it can.
        for (a, b), _, _ in _spanning_tree(gains, int(gains.argmax()) // len(gains)):
            parent, child = (b, a) if parents[b] else (a, b)
            parents[child] = (parent,)
        return parents


class KDB(_Network):
    """The k-dependence Bayesian classifier (Sahami, 1996). See `parents_` and `network_`.

    Features are ranked by their information on the class. Each takes as its parents the `k` earlier
    ones with which it shares most, given the class. For `categories` and `classes`, see
    `NaiveBayes`.
    """

    def __init__(
        self, *, k: int = 2, categories: Categories = None, classes: Sequence[Any] | None = None
    ) -> None:
        super().__init__(categories=categories, classes=classes)
        self.k = k

    def _choose_parents(self, counts: Counts) -> list[tuple[int, ...]]:
        require_count("k", self.k, 0)
        ranked = np.argsort(-class_information(counts).round(_DIGITS), kind="stable")
        shared = conditional_information(counts).round(_DIGITS)
        parents: list[tuple[int, ...]] = [()] * len(ranked)
        for position, j in enumerate(ranked):
            earlier = ranked[:position]
            parents[j] = tuple(
                earlier[np.argsort(-shared[j, earlier], kind="stable")[: self.k]].tolist()
            )
        return parents


def _spanning_tree(weights: Floats, start: int) -> list[tuple[tuple[int, int], int, int]]:
    """Prim's algorithm over ordered pairs, of which the earliest wins a tie. Each step gives the
    pair, its end that was in the tree, and its new end."""
    size, steps, newest = len(weights), [], start
    nodes, is_outside = np.arange(size), np.ones(size, np.bool_)
    best, pairs = np.full(size, -np.inf), np.zeros(size, np.int64)
    for _ in range(size - 1):
        is_outside[newest] = False
        for offered, own in (
            (weights[newest], newest * size + nodes),
            (weights[:, newest], nodes * size + newest),
        ):
            is_better = (offered > best) | ((offered == best) & (own < pairs))
            best, pairs = np.where(is_better, offered, best), np.where(is_better, own, pairs)
        tied = np.flatnonzero(is_outside & (best == best[is_outside].max()))
        newest = int(tied[pairs[tied].argmin()])
        a, b = divmod(int(pairs[newest]), size)
        steps.append(((a, b), a + b - newest, newest))
    return steps
