"""What a search session is, and which session each judgement belongs to."""

from collections.abc import Container

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_studies.values import spelling_key

TOPIC_COLUMNS = ("topic", "topic_id")


def session_columns(available: Container[str]) -> list[str]:
    """The names of the columns that together identify a session.

    A session is a value of the `session` column within one participant. Without that column, it is
    one participant's work on one topic, or all of their work if the study has no topics. A study
    with neither participants nor sessions gives an empty list.
    """
    names = [name for name in ("participant", "session") if name in available]
    if names == ["participant"]:
        names += [name for name in TOPIC_COLUMNS if name in available][:1]
    return names


def session_numbers(columns: pd.DataFrame) -> NDArray[np.int64]:
    """The number of each row's session, or -1 where it is unknown.

    `columns` holds the participants, sessions and contexts that a study has, as `Splitter.columns`
    does. The numbers may have gaps, and do not depend on the order of the rows. A row that has a
    session or a topic, but no participant, still gets a number.
    """
    parts = [value_numbers(columns[name]) for name in session_columns(columns)]
    if not parts:
        return np.full(len(columns), -1)
    numbers = np.unique(np.column_stack(parts), axis=0, return_inverse=True)[1].ravel()
    return np.where(parts[-1] < 0, -1, numbers)


def value_numbers(values: pd.Series) -> NDArray[np.int64]:
    """Number a column's values in sorted order, ignoring case and spacing. A missing one is -1."""
    keys = values.map(spelling_key, na_action="ignore")
    return np.asarray(pd.factorize(keys, sort=True)[0], np.int64)
