"""PageRank among a collection's pages or hosts."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import networkx as nx

Node = TypeVar("Node", bound=Hashable)


def pagerank(nodes: Iterable[Node], edges: Iterable[tuple[Node, Node]]) -> dict[Node, float]:
    """PageRank with damping 0.85, scaled to mean 1.

    Scores are rounded to eight digits. Nodes in like positions then get the same number
    whatever the order of summation, so binning cannot part them.
    """
    graph = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges)
    size = len(graph)
    if not size:
        return {}
    scores = nx.pagerank(graph, alpha=0.85, tol=1e-13 / size, max_iter=1000)
    return {node: float(f"{score * size:.8g}") for node, score in scores.items()}
