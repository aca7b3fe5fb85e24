"""Reading TREC runs from files, folders and archives, one file at a time."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from relctx_files.archives import ArchivedFile, tar_files, zip_files
from relctx_files.compression import decompressed
from relctx_files.databases import open_file
from relctx_files.errors import InputError, Unreadable
from relctx_files.limits import UnpackLimit, UnpackLimitExceeded
from relctx_files.paths import PathLike, is_hidden, printable
from relctx_files.tables import TableFile
from relctx_files.tables.files import read_whole

_ADVICE = "Give --runs the files of TREC runs, or a folder, zip or tar that holds only those."
_TAR_MARK = slice(257, 262)


def run_files(paths: Sequence[PathLike]) -> Iterator[TableFile]:
    """Each file that the paths name or hold, decompressed. Hidden files are passed over."""
    for path in _distinct_files(paths):
        name, found = printable(path), 0
        with _naming_errors(path):
            for file in _unpacked(path, name):
                found += 1
                yield file
        if not found:
            raise InputError(f"{name}: it holds no file.\n{_ADVICE}")


def checksum(paths: Sequence[PathLike]) -> str:
    """A hash of the files that the paths name or hold, as they are on disk."""
    digests = []
    for path in _distinct_files(paths):
        with _naming_errors(path), open_file(path) as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


@contextmanager
def _naming_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, Unreadable, UnpackLimitExceeded) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{printable(path)}: {cause}.\n{_ADVICE}") from None


def _distinct_files(paths: Sequence[PathLike]) -> list[Path]:
    files = []
    for path in map(Path, paths):
        inside = [path]
        if path.is_dir():
            inside = [
                each
                for each in sorted(path.rglob("*"))
                if each.is_file() and not is_hidden(each.relative_to(path).as_posix())
            ]
        if not inside:
            raise InputError(f"{printable(path)}: it holds no file.\n{_ADVICE}")
        files += inside
    return list({os.path.realpath(file): file for file in files}.values())


def _unpacked(path: Path, name: str) -> Iterator[TableFile]:
    with open_file(path) as file:
        limit = UnpackLimit(os.fstat(file.fileno()).st_size)
        with decompressed(file, limit) as stream:
            start = stream.peek(_TAR_MARK.stop)
            if start.startswith(b"PK\x03\x04"):
                yield from _members(zip_files(stream, limit), name, limit)
            elif start[_TAR_MARK] == b"ustar":
                yield from _members(tar_files(stream, limit), name, limit)
            else:
                yield TableFile(name, read_whole(stream, name))


def _members(
    files: Iterator[ArchivedFile], archive: str, limit: UnpackLimit
) -> Iterator[TableFile]:
    for member in files:
        if not is_hidden(member.path):
            name = f"{archive}/{member.path}"
            with member.open() as packed, decompressed(packed, limit) as stream:
                yield TableFile(name, read_whole(stream, name))
