"""Random stratified folds, and balanced samples."""

import numpy as np

from relctx.learning.arrays import Integers
from relctx.learning.compiled import kernel


def stratified_folds(
    labels: Integers, clusters: Integers, n_folds: int, rng: np.random.Generator
) -> Integers:
    """Return each row's fold. Rows of one cluster share a fold, and each class is spread evenly.

    The largest clusters are placed first, and those of equal size in order of their commonest
    class. scikit-learn's StratifiedGroupKFold is too slow here: it takes milliseconds, and the
    analysis of one group needs hundreds of splits.
    """
    n_clusters, n_classes = int(clusters.max()) + 1, int(labels.max()) + 1
    classes = np.bincount(clusters * n_classes + labels, minlength=n_clusters * n_classes)
    classes = classes.reshape(n_clusters, n_classes)
    sizes = np.bincount(clusters)
    shuffled = rng.permutation(np.flatnonzero(sizes))
    order = shuffled[np.lexsort((classes.argmax(axis=1)[shuffled], -sizes[shuffled]))]
    folds = np.empty(n_clusters, np.int64)
    _assign_folds(order, classes, np.zeros((n_folds, n_classes), np.int64), folds)
    return rng.permutation(n_folds)[folds[clusters]]


@kernel
def _assign_folds(order: Integers, classes: Integers, filled: Integers, folds: Integers) -> None:
    """Give each cluster to the fold with the fewest rows of its classes, then the smallest fold."""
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
    """Return `rows` with the larger of two classes cut at random to the size of the smaller."""
    classes = [rows[labels[rows] == label] for label in (0, 1)]
    size = min(map(len, classes))
    return np.sort(np.concatenate([rng.permutation(members)[:size] for members in classes]))
