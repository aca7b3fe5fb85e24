"""Random stratified folds, and balanced samples."""

import numpy as np

from relctx.arrays import Integers


def stratified_folds(
    labels: Integers, clusters: Integers, n_folds: int, rng: np.random.Generator
) -> Integers:
    """Each row's fold. Rows of one cluster share a fold, and each class is spread evenly.

    scikit-learn's StratifiedGroupKFold takes milliseconds, and a group needs hundreds of these.
    """
    folds = np.empty(len(labels), np.int64)
    n_classes = int(labels.max()) + 1
    filled = np.zeros((n_folds, n_classes), np.int64)

    # Clusters of several rows go first, the largest to the fold with least of its classes.
    sizes = np.bincount(clusters)
    shared = rng.permutation(np.flatnonzero(sizes > 1))
    for cluster in shared[np.argsort(-sizes[shared], kind="stable")]:
        rows = clusters == cluster
        classes = np.bincount(labels[rows], minlength=n_classes)
        folds[rows] = fold = np.argmin(filled @ classes)
        filled[fold] += classes

    # Single rows fill up the folds that are short of their class, the smallest fold first.
    is_single = sizes[clusters] == 1
    for label in range(n_classes):
        singles = rng.permutation(np.flatnonzero(is_single & (labels == label)))
        smallest_first = np.argsort(filled.sum(axis=1), kind="stable")
        seats = filled[smallest_first, label] + np.arange(len(singles))[:, None]
        taken = np.argsort(seats.ravel(), kind="stable")[: len(singles)]
        folds[singles] = smallest_first[taken % n_folds]
        filled[:, label] += np.bincount(folds[singles], minlength=n_folds)
    return rng.permutation(n_folds)[folds]


def balanced_sample(rows: Integers, labels: Integers, rng: np.random.Generator) -> Integers:
    """What remains of `rows` when the larger of two classes is cut at random to the smaller."""
    classes = [rows[labels[rows] == label] for label in (0, 1)]
    size = min(map(len, classes))
    return np.sort(np.concatenate([rng.permutation(members)[:size] for members in classes]))
