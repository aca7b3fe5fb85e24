"""Telling a folder's judgements, pages and further tables apart, for `relctx init`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from relctx.study.files import PAPER, REPORT, is_warehouse_file
from relctx_extractors.sources.file_types import Kind, kind_by_name
from relctx_extractors.sources.folders import ContainerFile, find_files
from relctx_extractors.sources.saved import SavedPage
from relctx_files.errors import InputError
from relctx_files.paths import is_hidden, printable
from relctx_files.tables import read_table
from relctx_studies.importing.formats import read_judgement_table
from relctx_studies.importing.grades.relevance import likely_rule
from relctx_studies.importing.log_files import LogFiles
from relctx_studies.importing.options import Join, Options
from relctx_studies.importing.reading import read_study
from relctx_studies.importing.roles import HEADERS, find_roles
from relctx_studies.values import NOT_GIVEN, natural_order, spelling_key
from relctx_warehouse.judgements import Study

_MOST_TABLES = 50
_NO_TABLES = {".toml", ".md", ".py", ".r", ".ipynb", ".tex", ".bib", ".pdf"}
_PAGE_COLUMNS = {"html", "raw_html"}


@dataclass(frozen=True)
class Judged:
    """A file or folder that can be imported, with the options that it needs."""

    path: Path
    options: Options
    study: Study
    grades: list[str]


@dataclass
class Contents:
    pages: list[Path] = field(default_factory=list)
    urls: Path | None = None
    judged: Judged | None = None
    """The one with the most judgements."""
    unused: dict[Path, list[str]] = field(default_factory=dict)
    """The columns of each other table."""


def contents_of(folder: Path) -> Contents:
    contents = Contents()
    candidates = []
    for path in _entries(folder):
        if path.is_dir():
            inner = [each for each in _entries(path) if each.is_file()]
            if _holds_pages(path):
                contents.pages.append(path)
                candidates.append(path)  # Syskill and Webert keep their ratings among the pages.
            else:
                candidates += [path, *inner] if len(inner) > 1 else inner
        elif kind_by_name(path.name) is Kind.PAGE:
            contents.pages.append(path)
        else:
            candidates.append(path)

    judged = []
    for path in [each for each in candidates if each.suffix.lower() not in _NO_TABLES][
        :_MOST_TABLES
    ]:
        columns = _columns(path)
        if kind_by_name(path.name) is Kind.CONTAINER and _PAGE_COLUMNS.intersection(columns):
            contents.pages.append(path)
        elif found := _as_judgements(path):
            judged.append(found)
        elif sorted(columns) == ["file", "url"]:
            contents.urls = path
        elif len(columns) > 1:
            contents.unused[path] = columns
        elif kind_by_name(path.name) is Kind.CONTAINER:
            contents.pages.append(path)

    if judged:
        main = max(judged, key=lambda each: len(each.study.judged))
        contents.judged = _with_further_tables(main, contents.unused)
        others = (each.path for each in judged if main.path not in (each.path, each.path.parent))
        contents.unused |= {path: _columns(path) for path in others}
    return contents


def _entries(folder: Path) -> Iterator[Path]:
    for name in sorted(os.listdir(folder)):
        is_output = name in (REPORT, PAPER) or is_warehouse_file(name)
        is_ordinary = (folder / name).is_dir() or (folder / name).is_file()
        if is_ordinary and not (is_output or is_hidden(name)) and printable(name) == name:
            yield folder / name


def _holds_pages(folder: Path) -> bool:
    """Whether a folder has a page, or an archive that is no table."""
    return any(
        isinstance(found, SavedPage)
        or (isinstance(found, ContainerFile) and len(_columns(Path(found.location.file))) < 2)
        for found in find_files(folder)
    )


def _columns(path: Path) -> list[str]:
    """The columns of a table. Any other file has none."""
    try:
        usual = [header for headers in HEADERS.values() for header in headers]
        return list(read_table(path, usual).cells)
    except InputError:
        return []


def _as_judgements(path: Path) -> Judged | None:
    """Read a table or a log by its usual headers. Grades that need a threshold get a likely one."""
    try:
        table = read_judgement_table(LogFiles([path]), Options())
        cells = table.cells[find_roles(table, {})["relevance"]].unique()
    except InputError:
        return None
    given = (grade for grade in cells if grade and spelling_key(grade) not in NOT_GIVEN)
    grades = sorted(given, key=natural_order)
    for options in [Options(), *([Options(relevant=likely_rule(grades))] if grades else [])]:
        with suppress(InputError):
            return Judged(path, options, _study(path, options), grades)
    return None


def _with_further_tables(judged: Judged, tables: dict[Path, list[str]]) -> Judged:
    """Add each table that describes the pages, or that the import can join. It leaves `tables`."""
    for path, columns in list(tables.items()):
        options = judged.options
        describes_pages = columns[0] in HEADERS["page"] and options.page_features is None
        attempts = [replace(options, page_features=path)] if describes_pages else []
        for attempt in [*attempts, replace(options, joins=[*options.joins, Join(path)])]:
            with suppress(InputError):
                judged = replace(judged, options=attempt, study=_study(judged.path, attempt))
                del tables[path]
                break
    return judged


def _study(path: Path, options: Options) -> Study:
    return read_study(path, path.stem, options)[0]
