"""Classifiers in which each feature depends on the class and on a few other features."""

from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from relctx.classifiers.base import Classes, CountingClassifier
from relctx.classifiers.bayes.attributes import Compound, sum_log_factors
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
"""The count that is added to every cell of every table, as in Weka's BayesNet."""
_DIGITS = 10
"""Scores are rounded to this many decimals, so that rounding error cannot decide a tie."""


class _Network(CountingClassifier):
    """A Bayesian network in which the class is a parent of every feature."""

    _steps = ("mdl", "impute")

    @abstractmethod
    def _choose_parents(self, counts: Counts) -> list[tuple[int, ...]]:
        """Return the columns of each feature's parents, apart from the class."""

    @property
    def network_(self) -> "nx.DiGraph":
        """The network as a graph, with a node named after each feature and the node "class".

        If a feature is called "class", underscores are added to the name of the class's node.
        """
        import networkx as nx  # networkx is slow to load, and predicting does not need it.

        target = "class"
        while target in self._names:
            target += "_"
        graph = nx.DiGraph([(target, name) for name in self._names])
        for name, parents in self.parents_.items():
            graph.add_edges_from((parent, name) for parent in parents)
        return graph

    def _learn(self, sample: Sample) -> None:
        parents = self._choose_parents(count_sample(sample, with_pairs=True))
        self.parents_ = dict(zip(self._names, map(self._named, parents), strict=True))
        self._prior = np.log(sample.class_counts + _PRIOR)
        self._factors, cells = [], 1.0
        for j, of_feature in enumerate(parents):
            given = Compound.of(sample, of_feature)
            family = given.times(Compound.of(sample, (j,)))
            numerators = np.log(family.attribute.counts(sample) + _PRIOR)
            denominators = np.log(given.attribute.counts(sample) + _PRIOR * sample.sizes[j])
            self._factors += [(family.lookup, numerators), (given.lookup, -denominators)]
            cells += family.attribute.size
        self.n_parameters_ = sample.n_classes * cells

    def _log_joint(self, codes: Codes) -> Floats:
        return sum_log_factors(self._prior, self._factors, codes)


class TAN(_Network):
    """Tree-augmented naive Bayes: each feature depends on the class and at most one other feature.

    The edges between features form a maximum spanning tree.

    Parameters
    ----------
    edges : {"information", "bayes"}, default="information"
        How edges are weighted. "information" uses conditional mutual information, and roots the
        tree at the first feature. "bayes" uses a Bayesian score, as Weka's TAN does.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    parents_ : dict of str to list of str
        The parents of each feature, apart from the class.
    network_ : networkx.DiGraph
        The whole network, with a node for the class.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Numbers are quantities, unless they are all 0 or 1, or `categories` declares them nominal.
    They are binned as by `MDLDiscretizer`. Missing values are then filled with
    the training mode.

    References
    ----------
    Friedman, Geiger and Goldszmidt, "Bayesian network classifiers", Machine Learning 29, 1997.

    Examples
    --------
    >>> from relctx.classifiers import TAN
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10
    >>> y = ["same", "different", "different", "same"] * 10
    >>> model = TAN().fit(X, y)
    >>> model.parents_, model.predict([[0, 1]]).tolist()
    ({'x0': [], 'x1': ['x0']}, ['different'])
    """

    def __init__(
        self, *, edges: str = "information", categories: Categories = None, classes: Classes = None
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
    """The k-dependence Bayesian classifier: each feature depends on the class and up to k others.

    Features are ranked by their mutual information with the class. A feature's parents are the `k`
    higher-ranked features with which it shares the most information, given the class.

    Parameters
    ----------
    k : int, default=2
        The largest number of parents that a feature has, apart from the class.
    categories : sequence of (sequence or None), "all" or None, default=None
        The possible values of each feature. An entry makes its feature nominal. For None, the
        values are a categorical column's categories, or else those seen in training. "all" makes
        every feature nominal, as for an array of codes.
    classes : sequence or None, default=None
        The possible classes, which are kept in sorted order. By default, those seen in training.

    Attributes
    ----------
    parents_ : dict of str to list of str
        The parents of each feature, apart from the class.
    network_ : networkx.DiGraph
        The whole network, with a node for the class.
    classes_ : ndarray of shape (n_classes,)
        The classes, in sorted order.
    categories_ : list of (ndarray or None)
        The values of each nominal feature, and None for each numeric feature.
    n_parameters_ : int or float
        The size of the model.

    Notes
    -----
    Numbers are quantities, unless they are all 0 or 1, or `categories` declares them nominal.
    They are binned as by `MDLDiscretizer`. Missing values are then filled with
    the training mode.

    References
    ----------
    Sahami, "Learning limited dependence Bayesian classifiers", KDD, 1996.

    Examples
    --------
    >>> from relctx.classifiers import KDB
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10
    >>> y = ["same", "different", "different", "same"] * 10
    >>> model = KDB(k=1).fit(X, y)
    >>> model.parents_, model.predict([[0, 1]]).tolist()
    ({'x0': [], 'x1': ['x0']}, ['different'])
    """

    def __init__(
        self, *, k: int = 2, categories: Categories = None, classes: Classes = None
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
            strongest_first = earlier[np.argsort(-shared[j, earlier], kind="stable")]
            parents[j] = tuple(strongest_first[: self.k].tolist())
        return parents


def _spanning_tree(weights: Floats, start: int) -> list[tuple[tuple[int, int], int, int]]:
    """Find a maximum spanning tree by Prim's algorithm, where each ordered pair has a weight.

    The earliest pair wins a tie. Each step of the result holds the chosen pair, its node that was
    already in the tree, and its new node.
    """
    size, steps, newest = len(weights), [], start
    nodes, is_outside = np.arange(size), np.ones(size, np.bool_)
    best, pairs = np.full(size, -np.inf), np.zeros(size, np.int64)
    for _ in range(size - 1):
        is_outside[newest] = False
        for offered, offered_pairs in (
            (weights[newest], newest * size + nodes),
            (weights[:, newest], nodes * size + newest),
        ):
            is_better = (offered > best) | ((offered == best) & (offered_pairs < pairs))
            best, pairs = (
                np.where(is_better, offered, best),
                np.where(is_better, offered_pairs, pairs),
            )
        tied = np.flatnonzero(is_outside & (best == best[is_outside].max()))
        newest = int(tied[pairs[tied].argmin()])
        a, b = divmod(int(pairs[newest]), size)
        steps.append(((a, b), a + b - newest, newest))
    return steps
