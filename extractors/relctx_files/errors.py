"""The errors for bad input. They are in the lowest package, so that all others can raise them."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """An error in a file or an argument that the user gave.

    The message says where the error is, what is wrong, and what to do next. This is a subclass of
    `ValueError`. The command line prints the message and exits with status 2.

    Examples
    --------
    >>> import relctx
    >>> try:
    ...     relctx.extract_pages("no-such-folder")
    ... except relctx.InputError as error:
    ...     print(error)
    no-such-folder: no such file or folder.
    Give the folder of your saved pages.
    """


class MachineError(InputError):
    """A failure of the machine or the cluster. The command line exits with status 1."""


class Unreadable(Exception):
    """The reason why some bytes cannot be used. The code that catches it adds the file's name."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, after a space, that offers the nearest known name, if one is near."""
    spellings = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(name.casefold(), spellings, n=1)
    return f' Did you mean "{spellings[close[0]]}"?' if close else ""
