"""The one error that relctx's functions raise for bad input, and checks of their settings."""

from collections.abc import Collection

from relctx_files.errors import InputError

__all__ = ["InputError", "require_at_least", "require_one_of", "require_seed"]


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
