"""The images and stylesheets saved beside a page. Nothing outside the given folder is read."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

_REMOTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_QUERY_OR_FRAGMENT = re.compile(r"[?#].*", re.DOTALL)

Stamp = list[int] | None
"""A file's size and time of last change, or None where there is no file."""


class Assets:
    """Finds one page's saved files, and remembers every place where it looked."""

    def __init__(self, root: str, page_path: str) -> None:
        self._root = root
        self._page_path = page_path
        self.stamps: dict[str, Stamp] = {}

    def find(self, reference: str, referrer: str | None = None) -> str | None:
        """The saved file that a reference in the page, or in the file `referrer`, points to."""
        reference = reference.strip()
        if not reference or _REMOTE.match(reference):
            return None
        for path in self._candidates(reference, os.path.dirname(referrer or self._page_path)):
            if path not in self.stamps:
                self.stamps[path] = _stamp(path)
            if self.stamps[path] and is_inside(real := os.path.realpath(path), self._root):
                return real
        return None

    def _candidates(self, reference: str, folder: str) -> Iterator[str]:
        folders = [folder]
        if reference.startswith("/"):
            # In a mirror, the site's root is one of the folders above the page.
            while folders[-1] != self._root and is_inside(folders[-1], self._root):
                folders.append(os.path.dirname(folders[-1]))
        # Browsers save under the decoded name; wget may keep the query and the escapes.
        decoded = unquote(_QUERY_OR_FRAGMENT.sub("", reference).replace("\\", "/"))
        for start in folders:
            for name in dict.fromkeys((decoded, reference)):
                path = os.path.normpath(os.path.join(start, name.lstrip("/")))
                if is_inside(path, self._root):
                    yield path


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def unchanged(stamps: Mapping[str, Stamp]) -> bool:
    """Whether the same files, and no others, stand where a page once looked for its assets."""
    return all(_stamp(path) == stamp for path, stamp in stamps.items())


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):  # ValueError: the name holds a NUL.
        return None
    return [status.st_size, status.st_mtime_ns] if stat.S_ISREG(status.st_mode) else None
