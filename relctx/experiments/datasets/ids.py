"""Finding the columns of a data set that name or count its rows, and so are no features."""

import re
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from relctx.learning.arrays import Floats, Integers
from relctx_files.tables import snake_case

_ID_NAME = re.compile(r"(?:.+_)?ids?|id_.+|index|level_0|unnamed_0")
_LEAST_VALUES = 10
"""Fewer different values than this are a feature's, whatever their order."""
_LEAST_ROWS = 4
_NEARLY_ALL = 0.9
_MOST = 0.8
_IN_ORDER = 0.99
"""A column whose ranks correlate this well with the rows' positions follows their order."""


class Column(NamedTuple):
    """A column as plain numbers, which are far quicker to examine than thousands of Series."""

    name: str
    values: Floats
    """The numbers, or the codes of the labels. NaN is missing."""
    is_nominal: bool

    @classmethod
    def of(cls, name: str, cells: pd.Series) -> Self:
        if isinstance(labels := cells.array, pd.Categorical):
            return cls(name, np.where(labels.codes < 0, np.nan, labels.codes), True)
        return cls(name, cells.to_numpy(float), False)


def is_id(column: Column) -> bool:
    """Whether a column numbers the rows from 0 or 1, or gives nearly each row a name of its own."""
    values = column.values
    known = values[~np.isnan(values)]
    is_distinct = len(pd.unique(known)) >= max(_LEAST_VALUES, _NEARLY_ALL * len(values))
    if is_distinct and (column.is_nominal or _is_named_id(column.name, known)):
        return True
    if column.is_nominal or len(values) < _LEAST_ROWS:
        return False
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def may_be_leaking_id(column: Column, labels: Integers) -> bool:
    """Whether a column is like an id or a time stamp, and rows that are near in it share a class.

    `labels` is -1 for a row without a class. A measurement by which the table was sorted can look
    the same as an id, so only the user can tell.
    """
    is_known = ~np.isnan(column.values) & (labels >= 0)
    values = column.values[is_known]
    ranks, distinct = pd.factorize(values, sort=not column.is_nominal)
    if len(distinct) < _LEAST_VALUES:
        return False
    is_count = not column.is_nominal and _counts(values)
    is_like_id = _is_named_id(column.name, values) or is_count or _follows_rows(ranks)
    return is_like_id and _groups_classes(ranks, labels[is_known])


def _is_named_id(name: str, known: Floats) -> bool:
    return bool(_ID_NAME.fullmatch(snake_case(name)) and (known % 1 == 0).all())


def _counts(values: Floats) -> bool:
    """Whether numbers go up by one, in the order of the rows or in their own."""
    return any((np.diff(each) == 1).mean() >= _NEARLY_ALL for each in (values, np.sort(values)))


def _follows_rows(ranks: Integers) -> bool:
    """Whether values rise or fall with the rows: in the whole table, or in blocks of it."""
    steps = np.diff(ranks)
    steps = steps[steps != 0]
    never_returns = ranks.max() >= _NEARLY_ALL * len(steps)
    if never_returns and max((steps == 1).mean(), (steps == -1).mean()) >= _MOST:
        return True
    return bool(abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]) >= _IN_ORDER)


def _groups_classes(ranks: Integers, labels: Integers) -> bool:
    """Whether, in the order of `ranks`, the class changes under half as often as by chance."""
    # Ties are broken at random, since the rows themselves may be in the order of their classes.
    order = np.lexsort((np.random.default_rng(0).random(len(ranks)), ranks))
    by_chance = 1 - np.square(np.bincount(labels) / len(labels)).sum()
    return bool((np.diff(labels[order]) != 0).mean() < by_chance / 2)
