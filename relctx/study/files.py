"""The files that a study file names, and digests of their content."""

import glob
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from relctx.study.lines import Place
from relctx.study.study_file import Mistake, StudyFile
from relctx_files.databases import open_file
from relctx_files.errors import did_you_mean
from relctx_files.paths import is_hidden, printable
from relctx_files.tables.files import split_sheet

REPORT, PAPER = "report.html", "paper"
"""What a run writes beside the study file."""
_OF_OTHER_PROGRAMS = {".git", ".DS_Store", "Thumbs.db"}


def find_path(file: StudyFile, place: Place, name: str) -> Path:
    """The file or folder of a name. It may end in a sheet, as "study.xlsx#people" does."""
    path = file.folder / name
    whole = split_sheet(path)[0]
    if not os.path.exists(whole):
        raise _missing(file, place, name)
    if not (os.path.isfile(whole) or os.path.isdir(whole)):  # A pipe cannot be read twice.
        raise file.mistake(place, f'"{name}" is not an ordinary file.\nSave the data as one.')
    return path


def find_paths(file: StudyFile, place: Place, names: Sequence[str]) -> list[Path]:
    """The files and folders of some names, each of which may be a pattern such as "*.csv"."""
    paths = []
    for position, name in enumerate(names):
        is_pattern = glob.escape(name) != name and not os.path.exists(file.folder / name)
        matches = glob.glob(name, root_dir=file.folder, recursive=True) if is_pattern else []
        found = (file.folder / match for match in sorted(matches))
        inputs = [path for path in found if not _is_no_data(file, path)]
        paths += inputs or [find_path(file, (*place, position), name)]
    return paths


def digest_of(*parts: object) -> str:
    """A hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def content_digest(file: StudyFile, paths: Iterable[Path | None]) -> str:
    """A hash of the names and bytes of all the files at some paths, wherever their folder is."""
    digest = hashlib.sha256()
    for path in filter(None, paths):
        root = Path(split_sheet(path)[0])
        for each in _files_at(file, root):
            name = each.name if each == root else each.relative_to(root)
            digest.update(os.fsencode(name) + b"\0" + _hash(each))
        digest.update(b"\0")
    return digest.hexdigest()


def is_warehouse_file(name: str) -> bool:
    """Whether a name is that of a warehouse, or of one of the files that lie beside one."""
    return ".duckdb" in Path(name).suffixes


def _files_at(file: StudyFile, root: Path) -> Iterator[Path]:
    if root.is_file():
        yield root
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        visited.add(os.path.realpath(folder))
        inner = (Path(folder, name) for name in sorted(subfolders))
        subfolders[:] = [
            path.name
            for path in inner
            if os.path.realpath(path) not in visited and not _is_no_data(file, path)
        ]
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if path.is_file() and not _is_no_data(file, path))


def _is_no_data(file: StudyFile, path: Path) -> bool:
    """Whether a path is the study file, or something that a run or another program keeps.

    Among saved pages, a hidden folder may hold images.
    """
    is_of_the_study = path.name in (file.path.name, REPORT, PAPER) or is_hidden(path.name)
    if is_of_the_study and path.parent.samefile(file.folder):
        return True
    return path.name in _OF_OTHER_PROGRAMS or is_warehouse_file(path.name)


def _hash(path: Path) -> bytes:
    try:
        with open_file(path) as stream:
            return hashlib.file_digest(stream, "sha256").digest()
    except OSError:  # The import or the extraction reports it.
        return b"unreadable"


def _missing(file: StudyFile, place: Place, name: str) -> Mistake:
    """Name a path that does not exist, and the nearest one to its first wrong part."""
    folder, part = Path(), name
    for part in Path(name.partition("#")[0]).parts:
        if not os.path.exists(file.folder / folder / part):
            break
        folder /= part
    names = glob.glob("*", root_dir=file.folder / folder) if "\0" not in name else []
    hint = did_you_mean((folder / part).as_posix(), [(folder / each).as_posix() for each in names])
    return file.mistake(
        place,
        f'there is no file or folder "{name}".{hint}\n'
        f"Paths are relative to the study file's folder, {printable(file.folder.absolute())}.",
    )
