"""Paths of users' files."""

import os

PathLike = str | os.PathLike[str]


def is_inside(path: str, folder: str) -> bool:
    """Return whether `path` is `folder` or is below it. Both must be normalised."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def printable(path: PathLike) -> str:
    """Return a path as valid UTF-8 text, with other bytes escaped, so that it can be stored."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


_SYSTEM_FILES = ("__MACOSX", "Thumbs.db", "desktop.ini")


def is_hidden(name: str) -> bool:
    """Return whether a file is hidden, or is one that an operating system adds to folders."""
    return name.startswith(".") or name in _SYSTEM_FILES
