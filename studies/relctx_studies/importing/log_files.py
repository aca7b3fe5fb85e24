"""The files of one import: a single file, or a folder, a zip or a list that is read as one log."""

import os
import re
import zipfile
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

import pandas as pd

from relctx_files.archives import zip_files
from relctx_files.compression import decompressed, plain_name
from relctx_files.errors import InputError, Unreadable
from relctx_files.limits import UnpackLimit, UnpackLimitExceeded
from relctx_files.paths import PathLike, is_hidden, printable
from relctx_files.tables import BadRow, Table, TableFile, load
from relctx_studies.importing.notes import Caution
from relctx_studies.values import natural_order

SOURCE_FILE = "source_file"
"""The column that names each row's file. It exists only where an option asks for it."""
MOST_BYTES = 2**29
"""The limit of all the files of one log together, once they are decompressed."""

_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_ADVICE = "Give only the log's own files. Add pages with `relctx extract`, and tables with --join."


class LogFiles:
    """Reads files as one table, whose line numbers run on from each file to the next."""

    def __init__(self, paths: Sequence[PathLike]) -> None:
        self.paths = list({os.path.realpath(path): path for path in paths}.values())
        others = f" and {len(self.paths) - 1} more" if len(self.paths) > 1 else ""
        self.name = printable(self.paths[0]) + others
        self.file_names: list[str] = []
        self._lines_before: list[int] = []

    def read(self, reader: Callable[[TableFile], Table], wanted: Collection[str]) -> Table:
        """Read each file with `reader`. A `wanted` column that one file has must be in them all."""
        tables: list[Table] = []
        notes, size = [], 0
        for file in self._files():
            size += len(file.data)
            if tables and size > MOST_BYTES:
                raise InputError(
                    f"{self.name}: these files are past the limit of {MOST_BYTES // 2**20} MiB "
                    "for one log.\nImport them as several studies."
                )
            if file.data.strip() or file.name == self.name:
                tables.append(reader(file))
            else:
                notes.append(f"{file.name} is empty.")
        if not tables:
            raise InputError(f"{self.name}: it holds no file with content.\n{_ADVICE}")
        self.file_names = [table.path for table in tables]
        if self.file_names == [self.name] and SOURCE_FILE not in wanted:
            return tables[0]
        return self._concatenate(tables, wanted, notes + _compare_columns(tables, wanted))

    def place(self, line: int) -> str:
        """The file that holds a line of the whole log, and the line's number in that file."""
        position = max(bisect_left(self._lines_before, line) - 1, 0)
        return f"{self.file_names[position]}, line {line - self._lines_before[position]}"

    def with_places(self, bad_rows: list[BadRow]) -> list[BadRow]:
        """Add to each reason the file and line of its row, if the log has several files."""
        if len(self._lines_before) < 2:
            return bad_rows
        return [BadRow(line, f"{reason} ({self.place(line)})") for line, reason in bad_rows]

    @contextmanager
    def naming_files(self) -> Iterator[None]:
        """Make an error about a line of the whole log name that line's own file and number."""
        try:
            yield
        except InputError as error:
            if not self._lines_before:
                raise
            start = re.compile(rf"^{re.escape(self.name)}, line (\d+)", re.MULTILINE)
            message = start.sub(lambda found: self.place(int(found[1])), str(error))
            raise InputError(message) from None

    def _files(self) -> Iterator[TableFile]:
        for path in self.paths:
            if os.path.isdir(path):
                yield from map(load, _folder_files(Path(path)))
            elif _is_zip_of_several(path):
                yield from _zipped_files(path)
            else:
                yield load(path)

    def _concatenate(self, tables: list[Table], wanted: Collection[str], notes: list[str]) -> Table:
        bad_rows: list[BadRow] = []
        parts, before = [], 0
        for table, short_name in zip(tables, _short_names(self.file_names), strict=True):
            self._lines_before.append(before)
            cells = table.cells.set_axis(table.cells.index + before)
            if SOURCE_FILE in wanted and SOURCE_FILE not in cells:
                cells[SOURCE_FILE] = short_name
            parts.append(cells)
            bad_rows += (BadRow(before + line, reason) for line, reason in table.bad_rows)
            before += max([0, *table.cells.index[-1:], *(row.line for row in table.bad_rows)])
        cells = pd.concat([part for part in parts if len(part)] or parts).astype(object)
        cells = cells.where(cells.notna(), "")
        if len(tables) > 1:
            notes.insert(
                0,
                f"Read {len(tables)} files as one log, from {tables[0].path} to {tables[-1].path}. "
                "Their line numbers run on.",
            )
        titles = {column: own for table in tables for column, own in table.titles.items()}
        return Table(self.name, cells, bad_rows, notes + _notes_of(tables), titles, _codes(tables))


def _is_visible(path: str) -> bool:
    """Whether a file is the user's own. Excel keeps a file `~$name` beside an open workbook."""
    return not any(is_hidden(part) or part.startswith("~$") for part in path.split("/"))


def _folder_files(folder: Path) -> list[Path]:
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    return [folder / name for name in sorted(filter(_is_visible, names), key=natural_order)]


def _is_zip_of_several(path: PathLike) -> bool:
    """Whether the file is a zip of several files. A workbook is also a zip, but is one table."""
    if not os.path.isfile(path):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False  # `load` reads it, or says what is wrong with it.
    return _WORKBOOK_PARTS.isdisjoint(names) and sum(map(_is_visible, names)) > 1


def _zipped_files(path: PathLike) -> Iterator[TableFile]:
    name, limit = printable(path), UnpackLimit(os.path.getsize(path))
    try:
        with open(path, "rb") as archive:
            members = [each for each in zip_files(archive, limit) if _is_visible(each.path)]
            for member in sorted(members, key=lambda each: natural_order(each.path)):
                name = f"{printable(path)}/{member.path}"
                with member.open() as packed, decompressed(packed, limit) as stream:
                    data = stream.read(MOST_BYTES + 1)
                if len(data) > MOST_BYTES:
                    raise UnpackLimitExceeded(f"it is past the limit of {MOST_BYTES // 2**20} MiB")
                yield TableFile(name, data)
    except (Unreadable, UnpackLimitExceeded) as error:
        raise InputError(f"{name}: {error}.\nUnpack the zip, and check that file.") from None


def _compare_columns(tables: list[Table], wanted: Collection[str]) -> list[str]:
    """Refuse a file that lacks another's `wanted` column, and warn of other columns it lacks."""
    holders = {column: table.path for table in reversed(tables) for column in table.cells}
    lacking: dict[str, str] = {}
    for table in tables:
        for column, holder in holders.items():
            if column in table.cells:
                continue
            if column in wanted:
                raise InputError(
                    f'{table.path}: it lacks the column "{column}", which {holder} has.\n'
                    f"Give the files the same headers. {_ADVICE}"
                )
            lacking.setdefault(column, table.path)
    listed = ", ".join(f"{column} ({path})" for column, path in list(lacking.items())[:5])
    note = f"Some files lack columns, which are blank in their rows, such as: {listed}."
    return [Caution(note)] if lacking else []


def _codes(tables: list[Table]) -> dict[str, dict[str, str]]:
    """SPSS's code behind each label, for the columns that show labels in every file."""
    return {
        column: {label: code for table in tables for label, code in table.codes[column].items()}
        for column in tables[0].codes
        if all(column in table.codes for table in tables)
    }


def _notes_of(tables: list[Table]) -> list[str]:
    """The files' notes. One that several files share is given once."""
    paths: dict[str, list[str]] = {}
    for table in tables:
        for note in table.notes:
            paths.setdefault(note, []).append(table.path)
    notes = []
    for note, (first, *others) in paths.items():
        files = f"{first} and {len(others)} more" if others else first
        notes.append(note if note.startswith(first) else type(note)(f"{files}: {note}"))
    return notes


def _short_names(paths: list[str]) -> list[str]:
    """The files' paths without their extensions and the folders that they all share."""
    absolute = [Path(os.path.abspath(plain_name(path))) for path in paths]
    levels = zip(*(path.parent.parts for path in absolute), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return ["/".join([*path.parent.parts[shared:], path.stem]) for path in absolute]
