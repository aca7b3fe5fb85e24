"""PageRank among a collection's pages or hosts.

The scores equal those of networkx, whose graph would take gigabytes for a few million links.
"""

import numpy as np
from numpy.typing import ArrayLike

_DAMPING = 0.85
_ROUNDS = 200
"""The number of iterations. Each multiplies the error by the damping, so it ends under 1e-14."""


def pagerank(size: int, origins: ArrayLike, targets: ArrayLike) -> list[float]:
    """Return the PageRank of `size` nodes numbered from 0, scaled to mean 1.

    A repeated edge counts once. Scores are rounded to eight digits, so that equivalent nodes get
    the same number whatever the order of summation, and fall into the same bin.
    """
    if not np.size(origins):
        return [1.0] * size
    from scipy.sparse import csr_array  # It is slow to load, and many collections have no links.

    links = csr_array((np.ones(np.size(origins)), (targets, origins)), shape=(size, size))
    degrees = np.bincount(links.indices, minlength=size)
    links.data = _DAMPING / degrees[links.indices]
    scores = np.ones(size)
    for _ in range(_ROUNDS):
        scores = links @ scores
        scores += 1 - scores.mean()  # Spread the rank of random jumps and dead ends evenly.
    return [float(f"{score:.8g}") for score in scores]
