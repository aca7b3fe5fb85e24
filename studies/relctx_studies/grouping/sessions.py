"""What a search session is, and which session each judgement belongs to."""

from collections.abc import Callable, Container

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_studies.values import spelling_key


def session_columns(available: Container[str], topic: str = "") -> list[str]:
    """The names of the columns that together identify a session.

    A session is a value of the `session` column within one participant. Without that column, it is
    one participant's work on one topic, or all of their work if the study has no topics. `topic`
    names the topics' column, and is blank if there is none.
    A study with neither participants nor sessions gives an empty list.
    """
    names = [name for name in ("participant", "session") if name in available]
    if names == ["participant"] and topic in available:
        names.append(topic)
    return names


def session_numbers(columns: pd.DataFrame, topic: str) -> NDArray[np.int64]:
    """The number of each row's session, or -1 where it is unknown.

    `columns` holds the participants, sessions and contexts that a study has, as `Splitter.columns`
    does. The numbers may have gaps, and do not depend on the order of the rows. A row that has a
    session or a topic, but no participant, still gets a number.
    """
    parts = [value_numbers(columns[name]) for name in session_columns(columns, topic)]
    if not parts:
        return np.full(len(columns), -1)
    pairs = parts[0] * (len(columns) + 1) + parts[-1]
    return np.where(parts[-1] < 0, -1, pd.factorize(pairs, sort=True)[0])


def value_numbers(
    values: pd.Series, key: Callable[[str], str | None] = spelling_key
) -> NDArray[np.int64]:
    """Number a column's values in the sorted order of their keys. One without a key is -1.

    The default key ignores case and spacing.
    """
    positions, texts = pd.factorize(values)
    keys = np.array([*map(key, texts.tolist()), None], object)
    return np.asarray(pd.factorize(keys, sort=True)[0][positions], np.int64)
