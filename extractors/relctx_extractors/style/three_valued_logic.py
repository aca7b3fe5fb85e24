"""Logic with three values, for conditions that only a browser could decide."""

from collections.abc import Iterable

Truth = bool | None
"""True, False, or None for "not known"."""


def all_hold(values: Iterable[Truth]) -> Truth:
    result: Truth = True
    for value in values:
        if value is False:
            return False
        if value is None:
            result = None
    return result


def any_holds(values: Iterable[Truth]) -> Truth:
    return negate(all_hold(map(negate, values)))


def negate(value: Truth) -> Truth:
    return None if value is None else not value
