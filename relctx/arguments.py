"""Checking the arguments of public functions, some of which take one value or several."""

import os
from collections.abc import Collection, Iterable
from numbers import Real
from typing import Any

import pandas as pd

from relctx_files.errors import InputError as InputError  # `relctx` exports it from here.
from relctx_files.paths import PathLike

Texts = str | float | Iterable[str | float]
Paths = PathLike | Iterable[PathLike]


def as_texts(name: str, given: Texts) -> list[str]:
    """Return one value or several as a list of strings. A number is converted to a string."""
    values = _as_list(name, given, (str, Real), "text or numbers, as on the command line")
    return list(map(str, values))


def as_paths(name: str, given: Paths) -> list[PathLike]:
    return _as_list(name, given, (str, os.PathLike), "paths. Save a DataFrame as a file first")


def as_path(name: str, given: PathLike) -> PathLike:
    [path] = as_paths(name, [given])
    return path


def _as_list(name: str, given: Any, kinds: tuple[type, ...], wanted: str) -> list[Any]:
    """List the values of the argument `name`, and refuse any that is not one of `kinds`."""
    is_single = isinstance(given, (*kinds, pd.DataFrame)) or not isinstance(given, Iterable)
    values = [given] if is_single else list(given)
    for value in values:
        if not isinstance(value, kinds):
            raise InputError(f"`{name}` holds a {type(value).__name__}.\nGive {wanted}.")
    return values


def require_at_least(minimum: int, **settings: int | None) -> None:
    for name, value in settings.items():
        if value is not None and value < minimum:
            option = name.replace("_", "-")
            raise InputError(f"--{option} is {value}.\nGive a whole number of {minimum} or more.")


def require_one_of(option: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f'--{option} is "{value}".\nGive one of: {", ".join(choices)}.')


def require_seed(seed: int) -> None:
    if not 0 <= seed < 2**63:
        raise InputError(f"--seed is {seed}.\nGive a whole number from 0 to 2^63 - 1.")
