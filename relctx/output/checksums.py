"""Recognising relctx's own, unedited output files by their checksums.

A page or a picture holds its checksum in a comment. A CSV file has no room for one, so a folder of
such files has a hidden list of their checksums.
"""

import hashlib
import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path

from relctx.output.files import OutputFile
from relctx_files.databases import is_open_here

_LABEL = b"relctx-sha256 "
_CHECKSUM = re.compile(_LABEL + rb"([0-9a-f]{64})")
_ENDINGS = {
    ".html": b"</html>",
    ".htm": b"</html>",
    ".svg": b"</svg>",
    ".pdf": b"startxref",
    ".png": b"\0\0\0\0IEND",
}
"""The part of each format before which the comment stands. Nothing points to a place after it."""


def with_checksum(content: bytes, suffix: str) -> bytes:
    """Add a comment with the content's checksum. `suffix` names the format, as in ".pdf"."""
    start, ending, rest = content.rpartition(_ENDINGS[suffix.lower()])
    return start + _comment(_checksum(content), suffix) + ending + rest


def has_valid_checksum(content: bytes, suffix: str) -> bool:
    """Whether the content is as `with_checksum` returned it."""
    found = _CHECKSUM.findall(content)
    if not found:
        return False
    return bool(_checksum(content.replace(_comment(found[-1], suffix), b"")) == found[-1])


def folder_files(listing: Path, contents: Mapping[str, bytes]) -> list[OutputFile]:
    """What to write and delete so that relctx's files in a folder are `contents`, by their names.

    `listing` is the folder's list of checksums.
    """
    folder = listing.parent
    lines = listing.read_bytes().splitlines() if os.path.isfile(listing) else []
    entries = (line.partition(b"  ") for line in lines)
    earlier = {name.decode(errors="replace"): checksum for checksum, _, name in entries}
    current = {name: _checksum(content) for name, content in contents.items()}

    def is_own(path: Path) -> bool:
        name = path.relative_to(folder).as_posix()
        return _checksum(path.read_bytes()) in (earlier.get(name), current.get(name))

    files = [OutputFile(folder / name, content, is_own) for name, content in contents.items()]
    others = (path for path in sorted(folder.glob("*")) if path.name not in contents)
    outdated = [
        path
        for path in others
        if path.name in earlier and os.path.isfile(path) and not is_open_here(path)
    ]
    files += (OutputFile(path, None, is_own) for path in outdated)
    # An edited file is not deleted. It stays on the list, so that each later run warns of it.
    current |= {path.name: earlier[path.name] for path in outdated if not is_own(path)}
    text = b"".join(b"%s  %s\n" % (checksum, name.encode()) for name, checksum in current.items())
    return [*files, OutputFile(listing, text, lambda path: True)]


def _checksum(content: bytes) -> bytes:
    """Git may change a file's line ends, which is not an edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest().encode()


def _comment(checksum: bytes, suffix: str) -> bytes:
    text = _LABEL + checksum
    if suffix.lower() == ".png":
        data = b"Comment\0" + text
        return len(data).to_bytes(4) + b"tEXt" + data + zlib.crc32(b"tEXt" + data).to_bytes(4)
    return b"%% %s\n" % text if suffix.lower() == ".pdf" else b"<!-- %s -->" % text
