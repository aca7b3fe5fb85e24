"""Finding the columns of a data set that name or count its rows, and so are no features."""

import re

import numpy as np
import pandas as pd

from relctx.learning.arrays import Integers
from relctx_files.tables import snake_case

_ID_NAME = re.compile(r"(?:.+_)?ids?|id_.+|index|level_0|unnamed_0")
_LEAST_VALUES = 10
"""Fewer different values than this are a feature's, whatever their order."""
_LEAST_ROWS = 4
_NEARLY_ALL = 0.9
_MOST = 0.8
_IN_ORDER = 0.99
"""A column whose ranks correlate this well with the rows' positions follows their order."""


def varied_columns(table: pd.DataFrame) -> list[str]:
    """The columns that have enough values to be examined. A wide table has thousands of others."""
    return [str(name) for name, cells in table.items() if len(cells.unique()) >= _LEAST_ROWS]


def is_id(column: pd.Series) -> bool:
    """Whether a column numbers the rows from 0 or 1, or gives nearly each row a name of its own."""
    is_distinct = column.nunique() >= max(_LEAST_VALUES, _NEARLY_ALL * len(column))
    if is_distinct and (column.dtype == "category" or _is_named_id(column)):
        return True
    if column.dtype == "category" or len(column) < _LEAST_ROWS:
        return False
    return column.iloc[0] in (0, 1) and bool((np.diff(column) == 1).all())


def may_be_leaking_id(column: pd.Series, classes: pd.Series) -> bool:
    """Whether a column is like an id or a time stamp, and rows that are near in it share a class.

    A measurement by which the table was sorted can look the same, so only the user can tell.
    """
    is_known = (column.notna() & classes.notna()).to_numpy()
    column, labels = column[is_known], pd.factorize(classes[is_known])[0]
    ranks, values = pd.factorize(column, sort=column.dtype != "category")
    if len(values) < _LEAST_VALUES:
        return False
    is_like_id = _is_named_id(column) or _counts(column) or _follows_rows(ranks)
    return is_like_id and _groups_classes(ranks, labels)


def _is_named_id(column: pd.Series) -> bool:
    if not _ID_NAME.fullmatch(snake_case(str(column.name))):
        return False
    return column.dtype == "category" or bool((column.dropna() % 1 == 0).all())


def _counts(column: pd.Series) -> bool:
    """Whether numbers go up by one, in the order of the rows or in their own."""
    if column.dtype == "category":
        return False
    return any((np.diff(each) == 1).mean() >= _NEARLY_ALL for each in (column, np.sort(column)))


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
