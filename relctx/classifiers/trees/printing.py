"""A tree as text, with a rule for each leaf."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from relctx.classifiers.trees.nodes import LEAF, Nodes
from relctx.learning.arrays import Floats


class Wording(NamedTuple):
    """How to describe a feature's branches: by its nominal `values`, or by its bins' `cuts`.

    A feature that has neither is split at thresholds.
    """

    name: str
    values: NDArray[Any] | None
    cuts: Floats | None


_Condition = tuple[float, float] | str
"""A range of numbers, or a value."""


def rules(
    nodes: Nodes, table: Floats, features: Sequence[Wording], classes: Sequence[Any]
) -> Iterator[str]:
    """Yield a rule for each leaf that has training rows. It names the best class in `table`."""
    waiting: list[tuple[int, dict[int, _Condition]]] = [(0, {})]
    while waiting:
        node, conditions = waiting.pop()
        j, counts = int(nodes.feature[node]), nodes.counts[node]
        if j != LEAF:
            for branch in reversed(range(nodes.n_children[node])):
                condition = _condition(
                    features[j], nodes.threshold[node], branch, conditions.get(j)
                )
                waiting.append((nodes.first_child[node] + branch, conditions | {j: condition}))
        elif counts.any():
            tests = " and ".join(
                _text(features[j].name, condition) for j, condition in conditions.items()
            )
            winner = table[node].argmax()
            support = f"{round(counts[winner], 1):g} of {round(counts.sum(), 1):g} rows"
            opening = f"if {tests} then" if tests else "always"
            yield f"{opening} {classes[winner]} ({support})"


def _condition(
    feature: Wording, threshold: float, branch: int, earlier: _Condition | None
) -> _Condition:
    """Return the condition for taking a branch, within an `earlier` range of the same feature."""
    if feature.values is not None:
        return str(feature.values[branch])
    low, high = earlier if isinstance(earlier, tuple) else (-math.inf, math.inf)
    cuts = [threshold] if feature.cuts is None else feature.cuts[np.isfinite(feature.cuts)]
    edges = [low, *cuts, high]
    return edges[branch], edges[branch + 1]


def _text(name: str, condition: _Condition) -> str:
    if isinstance(condition, str):
        return f"{name} = {condition}"
    low, high = condition
    if math.isinf(high):
        return f"{name} > {low:.10g}"
    return f"{name} <= {high:.10g}" if math.isinf(low) else f"{low:.10g} < {name} <= {high:.10g}"
