"""Arguments that take one value or several, as a notebook's user would give them."""

import os
from collections.abc import Iterable
from numbers import Real
from typing import Any

import pandas as pd

from relctx.errors import InputError
from relctx_files.paths import PathLike

Texts = str | float | Iterable[str | float]
Paths = PathLike | Iterable[PathLike]


def as_texts(name: str, given: Texts) -> list[str]:
    """A number stands for its digits."""
    values = _each(name, given, (str, Real), "text or numbers, as on the command line")
    return list(map(str, values))


def as_paths(name: str, given: Paths) -> list[PathLike]:
    return _each(name, given, (str, os.PathLike), "paths. Save a DataFrame as a file first")


def as_path(name: str, given: PathLike) -> PathLike:
    [path] = as_paths(name, [given])
    return path


def _each(name: str, given: Any, kinds: tuple[type, ...], wanted: str) -> list[Any]:
    is_single = isinstance(given, (*kinds, pd.DataFrame)) or not isinstance(given, Iterable)
    values = [given] if is_single else list(given)
    for value in values:
        if not isinstance(value, kinds):
            raise InputError(f"`{name}` holds a {type(value).__name__}.\nGive {wanted}.")
    return values
