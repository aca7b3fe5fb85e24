"""Random stratified folds, and balanced samples."""

import numpy as np

from relctx.learning.arrays import Integers
from relctx.learning.compiled import kernel


def stratified_folds(
    labels: Integers, clusters: Integers, n_folds: int, rng: np.random.Generator
) -> Integers:
    """Each row's fold. Rows of one cluster share a fold, and each class is spread evenly.

    scikit-learn's StratifiedGroupKFold takes milliseconds, and a group needs hundreds of these.
    """
    n_clusters, n_classes = int(clusters.max()) + 1, int(labels.max()) + 1
    classes = np.bincount(clusters * n_classes + labels, minlength=n_clusters * n_classes)
    classes = classes.reshape(n_clusters, n_classes)
    sizes = np.bincount(clusters)
    shuffled = rng.permutation(np.flatnonzero(sizes))
    # The largest first, and among equals one class after another.
    order = shuffled[np.lexsort((classes.argmax(axis=1)[shuffled], -sizes[shuffled]))]
    folds = np.empty(n_clusters, np.int64)
    _deal(order, classes, np.zeros((n_folds, n_classes), np.int64), folds)
    return rng.permutation(n_folds)[folds[clusters]]


@kernel
def _deal(order: Integers, classes: Integers, filled: Integers, folds: Integers) -> None:
    """Give each cluster to the fold that has least of its classes, and among those the smallest."""
    n_folds, n_classes = filled.shape
    for cluster in order:
        least = (0, 0)
        for fold in range(n_folds):
            overlap = size = 0
            for c in range(n_classes):
                overlap += filled[fold, c] * classes[cluster, c]
                size += filled[fold, c]
            if fold == 0 or (overlap, size) < least:
                least, folds[cluster] = (overlap, size), fold
        for c in range(n_classes):
            filled[folds[cluster], c] += classes[cluster, c]


def balanced_sample(rows: Integers, labels: Integers, rng: np.random.Generator) -> Integers:
    """What remains of `rows` when the larger of two classes is cut at random to the smaller."""
    classes = [rows[labels[rows] == label] for label in (0, 1)]
    size = min(map(len, classes))
    return np.sort(np.concatenate([rng.permutation(members)[:size] for members in classes]))
