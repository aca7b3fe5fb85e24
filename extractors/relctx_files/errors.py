"""The errors of bad input. They live in the lowest layer so that all may raise them."""


class InputError(ValueError):
    """Bad input. The message says where, what is wrong, and what to do next."""


class Unreadable(Exception):
    """Why some bytes cannot be used. Whoever catches it knows which file they are, and says so."""
