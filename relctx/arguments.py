"""Checking the arguments of public functions, some of which take one value or several."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, KeysView, Mapping, ValuesView
from functools import wraps
from numbers import Real
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from relctx_files.errors import InputError as InputError  # `relctx` exports it from here.
from relctx_files.paths import PathLike
from relctx_studies.choosing.choices import Choices

Texts = str | float | Iterable[str | float]
Paths = PathLike | Iterable[PathLike]
Assignments = Texts | Mapping[str, Any]
"""Options of the form NAME=VALUE: as they are typed, or as a dictionary."""

LARGEST_COUNT = 1_000_000
"""The limit of every option that counts something, such as folds, repeats or shuffles."""

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def plain_arguments(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Make a public function get built-in numbers for numpy's, and lists for generators and arrays.

    It can then read an argument twice, and store it as JSON.
    """

    @wraps(function)
    def call(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        named = {name: _plain(value) for name, value in kwargs.items()}
        return function(*map(_plain, args), **named)

    return call


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, list | Iterator | KeysView | ValuesView | pd.Index | pd.Series):
        return [_plain(item) for item in value]
    return value


def as_texts(name: str, given: Texts) -> list[str]:
    """Return one value or several as a list of strings. A number is converted to a string."""
    values = _as_list(name, given, (str, Real), "text or numbers, as on the command line")
    return list(map(str, values))


def as_names(name: str, given: Texts) -> list[str]:
    """Like `as_texts`, where each value may also be a list separated by commas."""
    return [part.strip() for text in as_texts(name, given) for part in text.split(",")]


def as_assignments(
    option: str,
    given: Assignments,
    form: str,
    key: Callable[[str], str] = str.strip,
    *,
    allows_blanks: bool = False,
) -> dict[str, Any]:
    """Return the value of each name, as `key` spells that. An error advises to write `form`."""
    if isinstance(given, Mapping):
        parts = [(str(name), "=", value) for name, value in given.items()]
    else:
        parts = [text.partition("=") for text in as_texts(option, given)]
    values: dict[str, Any] = {}
    for name, sign, value in parts:
        is_filled = name.strip() and str(value).strip()
        if not (sign and (is_filled or allows_blanks)):
            raise InputError(f'--{option} is "{name}{sign}{value}".\nWrite {form}.')
        if key(name) in values and values[key(name)] != value:
            raise InputError(f"--{option} is given twice for {key(name)}.\nGive it once.")
        values[key(name)] = value
    return values


def as_choices(
    where: Texts | None = None,
    derive: Texts | Mapping[str, str] = (),
    relevant: Texts | None = None,
    features: Texts = (),
) -> Choices:
    """Read the arguments that choose what is analysed."""
    if isinstance(derive, Mapping):
        derive = [f"{name}={sql}" for name, sql in derive.items()]
    conditions = [] if where is None else as_texts("where", where)
    definitions = as_texts("derive", derive)
    for sql in [*conditions, *definitions]:
        require_utf8("The SQL of --where or --derive", sql)
    rule = None if relevant is None else ", ".join(as_texts("relevant", relevant))
    return Choices.parse(conditions, definitions, rule, as_texts("features", features))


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
    """Refuse a count that is below `minimum`, or above `LARGEST_COUNT`."""
    for name, value in settings.items():
        if value is not None and not minimum <= value <= LARGEST_COUNT:
            bound = f"{minimum} or more" if value < minimum else f"at most {LARGEST_COUNT:,}"
            option = name.replace("_", "-")
            raise InputError(f"--{option} is {value}.\nGive a whole number of {bound}.")


def require_utf8(name: str, text: str) -> None:
    """Refuse text with bytes that Python could not decode, as a command line may hold them."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{name} holds a byte that is not UTF-8, at position {error.start + 1}.\n"
            "Type it again, or save the script that holds it as UTF-8."
        ) from None


def require_one_of(option: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f'--{option} is "{value}".\nGive one of: {", ".join(choices)}.')


def require_seed(seed: int) -> None:
    if not 0 <= seed < 2**63:
        raise InputError(f"--seed is {seed}.\nGive a whole number from 0 to 2^63 - 1.")
