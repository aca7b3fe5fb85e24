"""Checks of an estimator's parameters."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils import check_random_state

Seed = int | np.random.RandomState | None


def require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ValueError(f"`{name}` must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def require_count(name: str, value: object, least: int, most: float = 2**31 - 1) -> None:
    if not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"`{name}` must be a whole number of at least {least}, not {value!r}.")
    if int(value) > most:
        raise ValueError(f"`{name}` must be at most {most:,}, not {value!r}.")


def draw_seed(random_state: Seed) -> int:
    """Return `random_state` if it is a number. Otherwise draw a seed, as scikit-learn does."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    require_count("random_state", random_state, 0, np.inf)
    return int(random_state)


def require_between(name: str, value: object, above: float, most: float) -> None:
    if not isinstance(value, int | float | np.number) or not above < float(value) <= most:
        raise ValueError(f"`{name}` must be above {above:g} and at most {most:g}, not {value!r}.")
