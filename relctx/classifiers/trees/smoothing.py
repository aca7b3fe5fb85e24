"""The thesis's Algorithm 7, in logarithms: a leaf's estimate averages those along its path."""

import numpy as np
from scipy.special import gammaln

from relctx.classifiers.trees.nodes import Nodes
from relctx.classifiers.trees.split_rules import Rule, fill_priors
from relctx.learning.arrays import Floats, Integers
from relctx.learning.compiled import kernel


def smoothed_estimates(nodes: Nodes, rule: Rule) -> Floats:
    """Return each node's class probabilities, averaged over the path from the root.

    A node's weight is its parent's weight times the Bayes factor of the parent's split.
    """
    counts, parents = nodes.counts, nodes.parents
    priors = np.empty_like(counts)
    fill_priors(counts, rule.sample_size, rule.nonuniform, priors)
    priors = priors[parents]  # A node's prior follows from its parent's counts.
    priors[0] = rule.sample_size / counts.shape[1]
    totals = counts.sum(axis=1) + rule.sample_size
    evidence = (gammaln(counts + priors) - gammaln(priors)).sum(axis=1) - gammaln(totals)
    evidence += gammaln(rule.sample_size)
    gains = np.bincount(parents[1:], evidence[1:], len(counts)) - evidence
    estimates = (counts + priors) / totals[:, None]
    _mix_down(parents, gains, estimates, *np.zeros((2, len(parents))))
    return np.asarray(estimates)


@kernel
def _mix_down(
    parents: Integers, gains: Floats, estimates: Floats, of_node: Floats, of_path: Floats
) -> None:
    """Replace each node's estimate by the weighted mean along its path, from the root down.

    `of_node` and `of_path` start as zeros, and take the log weight of each node and of its path.
    """
    for node in range(1, len(parents)):
        parent = parents[node]
        of_node[node] = of_node[parent] + gains[parent]
        of_path[node] = np.logaddexp(of_path[parent], of_node[node])
        new, old = np.exp(of_node[node] - of_path[node]), np.exp(of_path[parent] - of_path[node])
        for c in range(estimates.shape[1]):
            estimates[node, c] = new * estimates[node, c] + old * estimates[parent, c]
