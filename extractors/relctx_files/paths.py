"""Paths of users' files."""

import os

PathLike = str | os.PathLike[str]


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def printable(path: PathLike) -> str:
    """File names need not be UTF-8, but the warehouse's text must be."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


_CLUTTER = ("__MACOSX", "Thumbs.db", "desktop.ini")


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER
