"""Telling a folder's judgements, pages and further tables apart, for `relctx init`."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from relctx.study.files import PAPER, REPORT, is_warehouse_file
from relctx_extractors.sources.file_types import Kind, kind_by_name
from relctx_extractors.sources.inventory import Inventory
from relctx_files.errors import InputError
from relctx_files.paths import is_hidden, printable
from relctx_files.tables import load, parse_table
from relctx_studies.importing.formats import read_judgement_table
from relctx_studies.importing.grades.relevance import positive_labels
from relctx_studies.importing.log_files import LogFiles
from relctx_studies.importing.options import Join, Options
from relctx_studies.importing.reading import read_study
from relctx_studies.importing.roles import HEADERS, find_roles
from relctx_studies.values import NOT_GIVEN, are_numbers, natural_order, spelling_key
from relctx_warehouse.judgements import Study

_MOST_TABLES = 50
_NO_TABLES = {".toml", ".md", ".py", ".r", ".ipynb", ".tex", ".bib", ".pdf"}
_WORKBOOKS = {".xlsx", ".xls", ".ods"}
_LARGEST_ARCHIVE_READ = 2**26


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
    for path in entries(folder):
        if _holds_pages(path):
            contents.pages.append(path)
            if path.is_dir():  # Syskill and Webert keep their ratings among the pages.
                candidates.append(path)
        elif path.is_dir():
            inner = [each for each in entries(path) if each.is_file()]
            candidates += [path, *inner] if len(inner) > 1 else inner
        else:
            candidates.append(path)

    judged = []
    tables = [path for path in candidates if path.suffix.lower() not in _NO_TABLES]
    for path in tables[:_MOST_TABLES]:
        if found := _as_judgements(path):
            judged.append(found)
        elif sorted(columns := _columns(path)) == ["file", "url"]:
            contents.urls = path
        elif len(columns) > 1 or path.suffix.lower() in _WORKBOOKS:
            contents.unused[path] = columns

    if judged:
        main = max(judged, key=lambda each: len(each.study.judged))
        contents.judged = _with_further_tables(main, contents.unused)
        others = (each.path for each in judged if main.path not in (each.path, each.path.parent))
        contents.unused |= {path: _columns(path) for path in others}
    return contents


def entries(folder: Path) -> Iterator[Path]:
    for name in sorted(os.listdir(folder)):
        is_output = name in (REPORT, PAPER) or is_warehouse_file(name)
        is_ordinary = (folder / name).is_dir() or (folder / name).is_file()
        if is_ordinary and not (is_output or is_hidden(name)) and printable(name) == name:
            yield folder / name


def _holds_pages(path: Path) -> bool:
    """Whether an extraction would find a page there. A large archive is taken to have some."""
    if path.is_file() and kind_by_name(path.name) is not Kind.CONTAINER:
        return kind_by_name(path.name) is Kind.PAGE
    try:
        inventory = Inventory([path])
        sizes = (os.path.getsize(container.file) for container in inventory.containers)
        if inventory.locations or sum(sizes) > _LARGEST_ARCHIVE_READ:
            return True
        with tempfile.TemporaryDirectory(prefix="relctx-") as scratch:
            inventory.survey(inventory.containers, Path(scratch))
    except InputError:
        return False
    return bool(inventory.locations)


def _columns(path: Path) -> list[str]:
    """The columns of a table, which are numbers if it has no header. Another file has none."""
    usual = [header for headers in HEADERS.values() for header in headers]
    for has_header in (True, False):
        with suppress(InputError):
            return list(parse_table(load(path), usual, has_header=has_header).cells)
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


def likely_rule(grades: list[str]) -> str:
    """The numbers above the middle, or the labels that do not sound negative."""
    if are_numbers(grades):
        return f">={grades[min((len(grades) + 1) // 2, len(grades) - 1)]}"
    return ",".join(positive_labels(grades)[1 - len(grades) :] or grades[-1:])


def _with_further_tables(judged: Judged, tables: dict[Path, list[str]]) -> Judged:
    """Add a table of the pages' features, and each questionnaire. Those leave `tables`."""
    for path, columns in list(tables.items()):
        options = judged.options
        if columns[:1] and columns[0] in HEADERS["page"] and options.page_features is None:
            options = replace(options, page_features=path)
        else:
            options = replace(options, joins=[*options.joins, Join(path)])
        with suppress(InputError):
            if _has_only_answers_joined(study := _study(judged.path, options)):
                judged = replace(judged, options=options, study=study)
                del tables[path]
    return judged


def _has_only_answers_joined(study: Study) -> bool:
    """Whether each joined column describes the participants, as a questionnaire's do."""
    joined = study.contexts[list(study.origins)]
    values = joined.groupby(study.rows["participant"]).nunique()
    return joined.columns.empty or bool(len(values) and (values <= 1).all(axis=None))


def _study(path: Path, options: Options) -> Study:
    return read_study(path, path.stem, options)[0]
