"""Variance that one kind of unit sees, although it cancels within another kind.

In a Latin square, each participant's own level cancels in a comparison of the conditions. The sums
over topics still hold those levels, and would take them for noise. So each level is predicted from
the participant's other topics, and taken out of the topic's sum. The prediction knows nothing of
that topic, and so cannot hide the topic's own effect.
"""

from collections.abc import Iterable

import numpy as np

from relctx.learning.arrays import Floats
from relctx.learning.partition import Partition

_LARGEST_FACTOR = 2.0
"""This factor turns the shrunken mean of one other piece into its plain mean."""


def cancelling_parts(
    columns: Floats,
    residuals: Floats,
    weights: Floats,
    clusters: Partition,
    units: Iterable[Partition],
) -> Floats:
    """How much of each cluster's product of `columns` and `residuals` cancels within `units`."""
    parts = np.zeros((clusters.size, columns.shape[1]))
    for unit in sorted(units, key=lambda unit: unit.size):
        if unit.is_nested_in(clusters):
            continue
        pieces = unit.crossed(clusters)
        owners, sizes = Partition(pieces.owners(unit)), pieces.sums(weights)
        levels = _predicted_levels(pieces.sums(residuals), sizes, owners)
        sums = pieces.sums(columns, weights)
        means = owners.sums(sums) / owners.sums(sizes)[:, None]
        within = sums - sizes[:, None] * owners.spread(means)
        parts += Partition(pieces.owners(clusters)).sums(within, levels)
        residuals = residuals - weights * pieces.spread(levels)
    return parts


def _predicted_levels(totals: Floats, sizes: Floats, owners: Partition) -> Floats:
    """Predict each piece's mean from the other pieces of its unit, by least squares."""
    other_totals = owners.spread(owners.sums(totals)) - totals
    other_sizes = owners.spread(owners.sums(sizes)) - sizes
    means = other_totals / (other_sizes + sizes.mean())
    information = sizes @ means**2
    factor = means @ totals / information if information > 0 else 0.0
    return np.asarray(np.clip(factor, 0, _LARGEST_FACTOR) * means)
