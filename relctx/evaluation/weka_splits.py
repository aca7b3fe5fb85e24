"""The splits of Weka's Experimenter, row for row, as scikit-learn splitters."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from relctx.learning.arrays import Integers
from relctx.learning.compiled import kernel

Split = tuple[Integers, Integers]
"""Training rows and test rows."""

_MULTIPLIER = 0x5DEECE66D
_MASK = 2**48 - 1


@dataclass(frozen=True)
class WekaKFold:
    """Repeated stratified cross-validation, with the same folds as Weka's Experimenter.

    Pass it as `cv` to scikit-learn. Its `split` method needs the classes `y`.

    Parameters
    ----------
    n_splits : int, default=10
        The number of folds, from 2 to the number of rows.
    n_repeats : int, default=10
        The number of cross-validations.
    seed : int, default=1
        The seed of the first repeat. Each later repeat takes the next number.

    Examples
    --------
    >>> from relctx.evaluation import WekaKFold
    >>> y = ["a", "a", "a", "b", "b", "b"]
    >>> for train, test in WekaKFold(n_splits=3, n_repeats=1).split(None, y):
    ...     print(len(train), sorted(y[row] for row in test))
    4 ['a', 'b']
    4 ['a', 'b']
    4 ['a', 'b']
    """

    n_splits: int = 10
    n_repeats: int = 10
    seed: int = 1

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Return the number of splits in all repeats. The arguments are ignored."""
        return self.n_splits * self.n_repeats

    def split(self, X: object, y: ArrayLike, groups: object = None) -> Iterator[Split]:
        """Yield the training rows and the test rows of each split. Only `y` is used."""
        labels = _labels(y)
        if not 2 <= self.n_splits <= len(labels):
            raise ValueError(f"{len(labels)} rows cannot make {self.n_splits} folds.")
        for repeat in range(self.n_repeats):
            yield from _cross_validation(labels, self.n_splits, _generator(int(self.seed) + repeat))


@dataclass(frozen=True)
class WekaHoldout:
    """Repeated stratified holdout, with the same splits as Weka's Experimenter.

    Pass it as `cv` to scikit-learn. Its `split` method needs the classes `y`. The splits depend
    on the order of the classes, which is sorted order unless `y` is a pandas categorical. To
    match Weka, give the categories in the order of the ARFF file.

    Parameters
    ----------
    n_repeats : int, default=50
        The number of splits.
    train_size : float, default=0.9
        The share of each class's rows that is used for training.
    seed : int, default=1
        The seed of the first split. Each later split takes the next number.

    Examples
    --------
    >>> from relctx.evaluation import WekaHoldout
    >>> y = ["a"] * 10 + ["b"] * 10
    >>> splitter = WekaHoldout(n_repeats=2, train_size=0.8)
    >>> [(len(train), len(test)) for train, test in splitter.split(None, y)]
    [(16, 4), (16, 4)]
    """

    n_repeats: int = 50
    train_size: float = 0.9
    seed: int = 1

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Return the number of splits. The arguments are ignored."""
        return self.n_repeats

    def split(self, X: object, y: ArrayLike, groups: object = None) -> Iterator[Split]:
        """Yield the training rows and the test rows of each split. Only `y` is used."""
        labels = _labels(y)
        for repeat in range(self.n_repeats):
            state, order = _generator(int(self.seed) + repeat), np.arange(len(labels))
            _shuffle(order, state)
            is_train = np.zeros(len(labels), np.bool_)
            for label in range(labels.max() + 1):
                rows = order[labels[order] == label]
                share = len(rows) * round(100 * self.train_size, 10) / 100
                draw = ((_next(state, 26) << 27) + _next(state, 27)) / 2**53
                is_train[rows[: math.floor(share) + (draw < share % 1)]] = True
            if is_train.all() or not is_train.any():
                raise ValueError(
                    f"A share of {self.train_size} of {len(labels)} rows leaves one side empty."
                )
            yield order[is_train[order]], order[~is_train[order]]


def wrapper_folds(labels: Integers, n_folds: int, repeats: int, seed: int) -> Integers:
    """Return each row's fold in each repeat, as Weka's wrapper draws them from one generator."""
    state, folds = _generator(seed), np.empty((repeats, len(labels)), np.int64)
    for repeat_folds in folds:
        for fold, (_, test) in enumerate(_cross_validation(labels, n_folds, state)):
            repeat_folds[test] = fold
    return folds


def _labels(y: ArrayLike) -> Integers:
    return np.asarray(pd.Categorical(y).codes, np.int64)


def _cross_validation(labels: Integers, n_folds: int, state: Integers) -> Iterator[Split]:
    order = np.arange(len(labels))
    _shuffle(order, state)
    _gather_classes(order, labels)
    folds = [order[fold::n_folds] for fold in range(n_folds)]
    for fold, test in enumerate(folds):
        train = np.concatenate([*folds[:fold], *folds[fold + 1 :], test[:0]])
        _shuffle(train, state)
        yield train, test


def _generator(seed: int) -> Integers:
    """Return the state of a new `java.util.Random` with this seed."""
    return np.array([(int(seed) ^ _MULTIPLIER) & _MASK])


@kernel
def _next(state: Integers, bits: int) -> int:
    """Advance the generator and return `bits` random bits, as Java's `Random.next` does."""
    state[0] = (state[0] * _MULTIPLIER + 11) & _MASK  # An overflow loses only bits above the mask.
    return int(state[0] >> (48 - bits))


@kernel
def _shuffle(rows: Integers, state: Integers) -> None:
    """Shuffle `rows` in place, as Weka's `Instances.randomize` does."""
    for j in range(len(rows) - 1, 0, -1):
        bound, bits = j + 1, _next(state, 31)
        if bound & j == 0:  # For a power of two, Java uses the high bits.
            other = (bound * bits) >> 31
        else:
            while bits - bits % bound + j >= 2**31:
                bits = _next(state, 31)
            other = bits % bound
        rows[j], rows[other] = rows[other], rows[j]


@kernel
def _gather_classes(rows: Integers, labels: Integers) -> None:
    """Bring the rows of each class together, with the same swaps as Weka's stratification."""
    placed = 0
    while placed < len(rows):
        label = labels[rows[placed]]
        for j in range(placed, len(rows)):
            if labels[rows[j]] == label:
                rows[placed], rows[j] = rows[j], rows[placed]
                placed += 1
