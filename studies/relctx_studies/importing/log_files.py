"""The files of one import: a single file, or a folder, a zip or a list that is read as one log."""

import os
import re
import zipfile
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from relctx_files.archives import zip_files
from relctx_files.compression import decompressed, plain_name
from relctx_files.databases import is_open_here, open_file
from relctx_files.errors import InputError, Unreadable
from relctx_files.limits import UnpackLimit, UnpackLimitExceeded
from relctx_files.paths import PathLike, is_hidden, printable
from relctx_files.tables import BadRow, Table, TableFile, load
from relctx_files.tables.files import WORKBOOK_PARTS
from relctx_studies.importing.codes import shared_codes
from relctx_studies.importing.reshaping.name_pattern import NamePattern
from relctx_studies.values import natural_order

SOURCE_FILE = "source_file"
"""The column that names each row's file. It exists only where an option asks for it."""
MOST_BYTES = 2**29
"""The limit of all the files of one log together, once they are decompressed."""

_ADVICE = (
    "Give only the log's own files, or choose them as in --name-pattern '*.csv'. Add pages with "
    "`relctx extract`, and tables with --join."
)


class LogFiles:
    """Reads files as one table, whose line numbers run on from each file to the next."""

    def __init__(self, paths: Sequence[PathLike]) -> None:
        self.paths = list({os.path.realpath(path): path for path in paths}.values())
        others = f" and {len(self.paths) - 1} more" if len(self.paths) > 1 else ""
        self.name = printable(self.paths[0]) + others
        self.file_names: list[str] = []
        self._lines_before: list[int] = []
        self._passed_over: list[str] = []

    def read(
        self,
        reader: Callable[[TableFile], Table],
        wanted: Collection[str],
        pattern: NamePattern | None,
        reshape: Callable[[Table], Table],
    ) -> Table:
        """Read each file with `reader`, and `reshape` the table that they make together.

        A `wanted` column that one file has must be in them all.
        """
        tables: list[Table] = []
        notes, size = [], 0
        for file in self._files(pattern):
            size += len(file.data)
            if tables and size > MOST_BYTES:
                raise InputError(
                    f"{self.name}: these files are past the limit of {MOST_BYTES // 2**20} MiB "
                    "for one log.\nImport them as several studies."
                )
            if file.data.strip() or file.name == self.name:
                table = reader(file)
                tables.append(_with_name_columns(table, pattern) if pattern else table)
            else:
                notes.append(f"{file.name} is empty.")
        if self._passed_over:
            notes.append(f"These files are not read: {_some(self._passed_over)}.")
        if not tables:
            fitting = f" whose name fits {pattern.text}" if pattern else ""
            cause = " ".join([f"it holds no file with content{fitting}.", *notes])
            raise InputError(f"{self.name}: {cause}\n{_ADVICE}")
        self.file_names = [table.path for table in tables]
        if self.file_names == [self.name] and SOURCE_FILE not in wanted:
            return reshape(tables[0])
        whole = reshape(self._concatenate(tables, wanted, notes))
        return replace(whole, notes=whole.notes + self._compare_files(tables, whole, wanted))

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

    def _files(self, pattern: NamePattern | None) -> Iterator[TableFile]:
        for path in self.paths:
            if os.path.isdir(path):
                yield from map(load, self._chosen(_folder_files(Path(path)), pattern))
            elif _count_zipped(path) > (0 if pattern else 1):
                yield from _zipped_files(path, partial(self._chosen, pattern=pattern))
            else:
                yield load(path)

    def _chosen(self, paths: list[str], pattern: NamePattern | None) -> Iterator[str]:
        """Choose among the files of a folder or a zip, without opening a warehouse.

        Where names give columns, a file that does not fit is chosen, and so refused, if one of its
        kind beside it fits: it would be a judge or a participant lost.
        """
        fitting = {path for path in paths if not pattern or pattern.fits(path)}
        kinds = set(map(_kind, fitting)) if pattern and pattern.columns else set()
        for path in paths:
            database = path.removesuffix(".wal")
            is_warehouse = database.endswith(".duckdb") or is_open_here(database)
            if (path in fitting or _kind(path) in kinds) and not is_warehouse:
                yield path
            else:
                self._passed_over.append(printable(path))

    def _compare_files(
        self, tables: list[Table], whole: Table, wanted: Collection[str]
    ) -> list[str]:
        """Compare the files' columns, and name the files of which `--rows` has left nothing.

        Such a file may lack columns, as if its participant left early, but may have no others.
        """
        read = set(np.searchsorted(self._lines_before, whole.cells.index) - 1)
        emptied = {n for n, table in enumerate(tables) if n not in read and len(table.cells)}
        known = {column for n in read for column in tables[n].cells}
        compared = [
            table
            for n, table in enumerate(tables)
            if n not in emptied or not known.issuperset(table.cells)
        ]
        names = _some([tables[n].path for n in sorted(emptied)])
        notes = [f"No row is read from these files: {names}."] if emptied else []
        return notes + _compare_columns(compared, wanted)

    def _concatenate(self, tables: list[Table], wanted: Collection[str], notes: list[str]) -> Table:
        bad_rows: list[BadRow] = []
        parts, before = [], 0
        codes = {
            column: shared_codes([(table, column) for table in tables])
            for column in {column for table in tables for column in table.codes}
        }
        for table, short_name in zip(tables, _short_names(self.file_names), strict=True):
            self._lines_before.append(before)
            cells = table.with_codes([column for column in codes if codes[column] is None]).cells
            cells = cells.set_axis(cells.index + before)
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
        titles = {column: each for table in tables for column, each in table.titles.items()}
        labelled = {column: each for column, each in codes.items() if each}
        return Table(self.name, cells, bad_rows, notes + _notes_of(tables), titles, labelled)


def _with_name_columns(table: Table, pattern: NamePattern) -> Table:
    values = pattern.values(table.path)
    if taken := [column for column in values if column in table.cells]:
        raise InputError(
            f'{table.path}: --name-pattern makes a column "{taken[0]}", and the file has one '
            f"already.\nGive that one another name, as in --rename {taken[0]}=other_{taken[0]}"
        )
    added = {name: pd.Series(text, table.cells.index, object) for name, text in values.items()}
    return replace(table, cells=pd.concat([table.cells, pd.DataFrame(added)], axis="columns"))


def _kind(path: str) -> tuple[Path, str]:
    """A file's folder and extension."""
    plain = Path(plain_name(path))
    return plain.parent, plain.suffix.lower()


def _some(paths: list[str]) -> str:
    return ", ".join(paths[:5]) + (f" and {len(paths) - 5} more" if len(paths) > 5 else "")


def _is_visible(path: str) -> bool:
    """Whether a file is the user's own. Excel keeps a file `~$name` beside an open workbook."""
    return not any(is_hidden(part) or part.startswith("~$") for part in path.split("/"))


def _folder_files(folder: Path) -> list[str]:
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    return [str(folder / name) for name in sorted(filter(_is_visible, names), key=natural_order)]


def _count_zipped(path: PathLike) -> int:
    """The number of files in a zip. A workbook is also a zip, but is one table, and has none."""
    if not os.path.isfile(path):
        return 0
    try:
        with open_file(path) as file, zipfile.ZipFile(file) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return 0  # `load` reads it, or says what is wrong with it.
    return sum(map(_is_visible, names)) if WORKBOOK_PARTS.isdisjoint(names) else 0


def _zipped_files(
    path: PathLike, choose: Callable[[list[str]], Iterator[str]]
) -> Iterator[TableFile]:
    name, limit = printable(path), UnpackLimit(os.path.getsize(path))
    try:
        with open_file(path) as archive:
            members = [each for each in zip_files(archive, limit) if _is_visible(each.path)]
            chosen = set(choose([f"{name}/{member.path}" for member in members]))
            for member in sorted(members, key=lambda each: natural_order(each.path)):
                name = f"{printable(path)}/{member.path}"
                if name not in chosen:
                    continue
                with member.open() as packed, decompressed(packed, limit) as stream:
                    data = stream.read(MOST_BYTES + 1)
                if len(data) > MOST_BYTES:
                    raise UnpackLimitExceeded(f"it is past the limit of {MOST_BYTES // 2**20} MiB")
                yield TableFile(name, data)
    except (Unreadable, UnpackLimitExceeded) as error:
        raise InputError(f"{name}: {error}.\nUnpack the zip, and check that file.") from None


def _compare_columns(tables: list[Table], wanted: Collection[str]) -> list[str]:
    """Refuse a file that lacks another's `wanted` column, and list other columns it lacks."""
    holders = {column: table.path for table in reversed(tables) for column in table.cells}
    lacking: dict[str, str] = {}
    for table in tables:
        for column, holder in holders.items():
            if column in table.cells:
                continue
            if column in wanted:
                peer = next(each for each in tables if each.path == holder)
                other = next((name for name in table.cells if name not in peer.cells), "NAME")
                raise InputError(
                    f'{table.path}: it lacks the column "{column}", which {holder} has.\n'
                    f"{_ADVICE} If the column has another name here, add --rename {other}={column}"
                )
            lacking.setdefault(column, table.path)
    listed = ", ".join(f"{column} ({path})" for column, path in list(lacking.items())[:5])
    note = f"Some files lack columns, which are blank in their rows, such as: {listed}."
    return [note] if lacking else []


def _notes_of(tables: list[Table]) -> list[str]:
    """The files' notes. One that several files share is given once."""
    paths: dict[str, list[str]] = {}
    for table in tables:
        for note in table.notes:
            paths.setdefault(note, []).append(table.path)
    notes = []
    for note, (first, *others) in paths.items():
        files = f"{first} and {len(others)} more" if others else first
        notes.append(note if note.startswith(first) else f"{files}: {note}")
    return notes


def _short_names(paths: list[str]) -> list[str]:
    """The files' paths without their extensions and the folders that they all share."""
    absolute = [Path(os.path.abspath(plain_name(path))) for path in paths]
    levels = zip(*(path.parent.parts for path in absolute), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return ["/".join([*path.parent.parts[shared:], path.stem]) for path in absolute]
