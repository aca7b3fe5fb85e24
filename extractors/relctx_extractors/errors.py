"""The error for what a user can mend. It lives in the lowest layer so that all may raise it."""


class InputError(ValueError):
    """Bad input. The message says where, what is wrong, and what to do next."""
