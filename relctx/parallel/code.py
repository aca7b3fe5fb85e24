"""What tells one relctx from another, even if their version numbers are the same."""

import hashlib
from collections.abc import Iterable
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from relctx_files.paths import is_hidden

_PACKAGES = ("relctx", "relctx_studies", "relctx_warehouse", "relctx_extractors", "relctx_files")
_SOURCES = (".py", ".js", ".sql", ".toml")


def digest(folders: Iterable[Path]) -> str:
    """A hash of the source files in these folders, with any location and line ends."""
    sources = {
        file.relative_to(folder.parent).as_posix(): file
        for folder in folders
        for file in folder.rglob("*")
        if file.suffix in _SOURCES and not is_hidden(file.name)
    }
    found = hashlib.sha256()
    for name, file in sorted(sources.items()):
        found.update(b"%s\0%s\0" % (name.encode(), file.read_bytes().replace(b"\r\n", b"\n")))
    return found.hexdigest()[:12]


CODE = f"{version('relctx')} (code {digest(Path(str(files(name))) for name in _PACKAGES)})"
"""It is computed as the module loads, since the files may be edited while a notebook runs."""
