"""Paths of users' files."""

import os
import re

from relctx_files.limits import check_size

PathLike = str | os.PathLike[str]

_ESCAPED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")


def is_inside(path: str, folder: str) -> bool:
    """Return whether `path` is `folder` or is below it. Both must be normalised."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def printable(path: PathLike) -> str:
    """Return a path as valid UTF-8 text, with other bytes escaped, so that it can be stored."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def is_gone(stored: str) -> bool:
    """Return whether no file has this path, which `printable` may have escaped.

    A file that cannot be examined, as in a folder without permission, does not count as gone.
    """
    unescaped = _ESCAPED_BYTE.sub(lambda byte: chr(0xDC00 + int(byte[1], 16)), stored)
    for path in {stored, unescaped}:
        try:
            os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            pass
        return False
    return True


def read_file(path: str) -> bytes:
    """Read the file of one page. Raise `Unreadable` if it is past the limit."""
    with open(path, "rb") as file:
        check_size(os.fstat(file.fileno()).st_size)
        return file.read()


_SYSTEM_FILES = ("__MACOSX", "Thumbs.db", "desktop.ini")


def is_hidden(path: str) -> bool:
    """Return whether a name, or a part of a path with slashes, is hidden or is a system's file."""
    return any(name.startswith(".") or name in _SYSTEM_FILES for name in path.split("/"))
