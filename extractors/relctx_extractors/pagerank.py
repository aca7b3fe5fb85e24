"""PageRank among a collection's pages or hosts.

It equals networkx's, whose graph would take gigabytes for a few million links.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

_DAMPING = 0.85
_ROUNDS = 200
"""The error falls by the damping factor in each round, and so ends under 1e-14."""


def pagerank(size: int, origins: ArrayLike, targets: ArrayLike) -> list[float]:
    """Of nodes numbered from 0, scaled to mean 1. A repeated edge counts once.

    Scores are rounded to eight digits. Nodes in like positions then get the same number
    whatever the order of summation, so binning cannot part them.
    """
    if not size:
        return []
    links = csr_array((np.ones(np.size(origins)), (targets, origins)), shape=(size, size))
    degrees = np.bincount(links.indices, minlength=size)
    links.data = _DAMPING / degrees[links.indices]
    scores = np.ones(size)
    for _ in range(_ROUNDS):
        scores = links @ scores
        scores += 1 - scores.mean()  # Random jumps, and what pages without links hold.
    return [float(f"{score:.8g}") for score in scores]
