"""Reading an expression matrix, whether its samples are saved as rows or as columns."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx.arguments import require_one_of
from relctx.experiments.datasets.bookkeeping import describes_genes, is_total
from relctx.experiments.datasets.columns import (
    UNLABELLED,
    check_classes,
    class_labels,
    is_id_name,
    is_row_numbers,
)
from relctx.experiments.datasets.sheet import Sheet
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.output.text import listed
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import load, parse_table, refuse_bad_rows, snake_case
from relctx_studies.values import as_number, is_whole, spelling_key

log = logging.getLogger("relctx")

_NAMES_SHOWN = 10
_CLASS = ("class", "classes", "label", "labels", "target")


class Place(NamedTuple):
    """Where a sample stands."""

    file: str
    within: str

    def __str__(self) -> str:
        return f"{self.file}, {self.within}"


@dataclass(frozen=True)
class Matrix:
    values: Floats
    """A row for each sample and a column for each gene. NaN marks a missing value."""
    samples: list[str]
    genes: list[str]
    labels: NDArray[np.object_]
    """The class of each sample, or None if it has none."""
    places: list[Place]

    def take(self, rows: Integers) -> Self:
        samples, places = [self.samples[i] for i in rows], [self.places[i] for i in rows]
        values, labels = self.values[rows], self.labels[rows]
        return replace(self, values=values, samples=samples, labels=labels, places=places)


def read_matrix(
    path: PathLike, target: str | None, labels: PathLike | None, layout: str | None
) -> Matrix:
    """Read a matrix and its classes, which are in the matrix or in the table `labels`.

    `layout` says whether samples are "rows" or "columns". If it is None, both are tried, and
    exactly one must fit the classes.
    """
    sheets = _both_ways(path, layout)
    source = next(iter(sheets.values())).source
    if labels is not None:
        classes = _read_labels(labels, target)
        sheet = _only_fitting(
            [each for each in sheets.values() if _has_most(each.cells[:, 0], classes.index)],
            f"{source}: its samples are not those of {labels}.\n"
            "Give a table whose first column has the matrix's sample names.",
        )
        if unknown := classes.index.difference(sheet.cells[:, 0]).tolist():
            log.warning("Labels that match no sample: %d, such as %s.", len(unknown), unknown[0])
        if classes.index.name in map(snake_case, sheet.cells[:, 0]):
            raise InputError(f"{labels}: its first line is a sample's.\nPut a header above it.")
        return _matrix(sheet, pd.Series(sheet.cells[:, 0]).map(classes), has_ids=True)

    found = _named_classes(sheets, [snake_case(target)] if target else _CLASS)
    if not found and not target:
        found = {way: -1 for way, sheet in sheets.items() if _may_be_classes(sheet.cells[:, -1])}
    cause = f'no column or row is named "{target}"' if target else "it seems to hold no classes"
    sheet = _only_fitting(
        [sheets[way] for way in found],
        f"{source}: {cause}.\nName them with --target, or give a table with --labels.",
    )
    [column] = found.values()
    log.info("%s: the classes are in %s.", source, sheet.headers[column] or "the last column")
    classes = class_labels(pd.Series(sheet.cells[:, column]), sheet.headers[column], source)
    sheet = sheet.without([column])
    return _matrix(sheet, classes, has_ids=_leads_with_ids(sheet))


def read_further(path: PathLike, genes: list[str]) -> Matrix:
    """Read more samples with the same genes, in any order. Other genes are left out."""
    sheets = _both_ways(path, None)
    source = sheets["rows"].source
    sheet = _only_fitting(
        [each for each in sheets.values() if _has_most(np.array(genes), _distinct(each.headers))],
        f"{source}: it lacks most of the matrix's genes.\nGive a matrix with the same gene names.",
    )
    sheet = sheet.rows(_are_samples(sheet, np.zeros(len(sheet.cells), np.bool_)))
    names = pd.Index(_distinct(sheet.headers))
    has_ids = names[0] not in genes
    positions = names.get_indexer(genes)
    is_found = positions >= 0
    if not is_found.all():
        log.warning("%s: genes that it lacks count as missing: %d.", source, (~is_found).sum())
    values = np.full((len(sheet.cells), len(genes)), np.nan)
    values[:, is_found] = sheet.numbers(positions[is_found])
    return Matrix(
        values, _samples(sheet, has_ids), genes, np.full(len(values), None), _places(sheet)
    )


def _both_ways(path: PathLike, layout: str | None) -> dict[str, Sheet]:
    """Read the file with samples in rows and in columns, or only as `layout` says."""
    require_one_of("samples", layout or "rows", ("rows", "columns"))
    sheet = Sheet.read(path)
    ways = {"rows": sheet, "columns": sheet.transposed()}
    return ways if layout is None else {layout: ways[layout]}


def _only_fitting(fitting: list[Sheet], otherwise: str) -> Sheet:
    """Return the one orientation that fits. `otherwise` is the message if none does."""
    if not fitting:
        raise InputError(otherwise)
    if len(fitting) > 1:
        raise InputError(
            f"{fitting[0].source}: its samples could be the rows or the columns.\n"
            "Say which with --samples."
        )
    [sheet] = fitting
    fractions = sum(not is_whole(n) for n in map(as_number, sheet.headers) if n is not None)
    if sheet.is_transposed and 2 * fractions > len(sheet.headers):
        raise InputError(f"{sheet.source}: its first column holds values.\nPut gene names there.")
    return sheet


def _has_most(names: NDArray[np.object_], known: pd.Index | list[str]) -> bool:
    """Whether over half of the names in the shorter list are also in the other list."""
    return bool(2 * len(set(names).intersection(known)) > min(len(names), len(known)))


def _named_classes(sheets: dict[str, Sheet], names: Sequence[str]) -> dict[str, int]:
    """Find the first of `names` that is a header. Return its last column in each orientation."""
    headers = {way: list(map(snake_case, sheet.headers)) for way, sheet in sheets.items()}
    for name in names:
        found = {}
        for way in sheets:
            for j, header in enumerate(headers[way]):
                if header == name and (j > 0 or way == "rows"):
                    found[way] = j
        if found:
            return found
    return {}


def _may_be_classes(cells: NDArray[np.object_]) -> bool:
    """Whether the cells hold only a few different words, or a few different whole numbers."""
    values = {spelling_key(cell) for cell in cells}.difference(UNLABELLED)
    numbers = [number for number in map(as_number, values) if number is not None]
    is_few_integers = len(numbers) == len(values) <= 20 and all(map(is_whole, numbers))
    if numbers and not is_few_integers:
        return False
    return 2 <= len(values) <= max(2, len(cells) / 3)


def _read_labels(path: PathLike, target: str | None) -> pd.Series:
    """Read the class of each sample from a table whose first column names the samples."""
    table = parse_table(load(path), [snake_case(target)] if target else [])
    refuse_bad_rows(table.path, table.bad_rows, "Correct the table.")
    cells = table.cells
    is_first_unnamed = len(cells.columns) > 2 and cells.columns[0] == "column_1"
    if is_first_unnamed and is_row_numbers(list(cells.iloc[:, 0])):
        cells = cells.iloc[:, 1:]  # R and pandas number the rows.
    columns = list(cells.columns[1:])
    usual = [name for name in columns if name in _CLASS] or columns[-1:]
    name = snake_case(target) if target else next(iter(usual), None)
    if name not in columns:
        raise InputError(
            f"{table.path}: beside the samples, its columns are: {', '.join(columns) or 'none'}.\n"
            "Give a table of samples and classes, and name the classes with --target."
        )
    pairs = cells[[cells.columns[0], name]].drop_duplicates()
    repeated = pairs.iloc[:, 0][pairs.iloc[:, 0].duplicated()]
    if not repeated.empty:
        line, sample = repeated.index[0], repeated.iloc[0]
        raise InputError(f'{table.path}, line {line}: "{sample}" has two classes.\nKeep one.')
    log.info("%s: the classes are in %s.", table.path, name)
    return class_labels(pairs.set_index(pairs.columns[0])[name], "", table.path)


def _matrix(sheet: Sheet, classes: pd.Series, *, has_ids: bool) -> Matrix:
    """Make the matrix from a sheet whose column of classes has been removed."""
    check_classes(classes.nunique(), sheet.source)
    kept = _are_samples(sheet, classes.notna().to_numpy())
    sheet, classes = sheet.rows(kept), classes[kept]
    start = 1 if has_ids else 0
    if others := [j for j in range(start, len(sheet.headers)) if not _is_gene(sheet, j)]:
        names = listed([sheet.headers[j] for j in others], _NAMES_SHOWN)
        log.info("Left out as text, ids, classes or totals: %s.", names)
        sheet = sheet.without(others)
    genes = _distinct(sheet.headers)[start:]
    if not genes:
        raise InputError(f"{sheet.source}: no gene has numbers.\nGive a matrix of numbers.")
    if repeated := len(genes) - len(set(sheet.headers[start:])):
        log.info('Genes that repeat a name stay apart, as "name (2)": %d.', repeated)
    values = sheet.numbers(np.arange(start, len(sheet.headers)))
    labels = np.where(classes.isna(), np.array(None), classes)
    return Matrix(values, _samples(sheet, has_ids), genes, labels, _places(sheet))


def _are_samples(sheet: Sheet, is_labelled: Flags) -> Flags:
    """Mark the samples. One without a class may instead describe the genes, or be their total."""
    is_sample = np.ones(len(is_labelled), np.bool_)
    for row in np.flatnonzero(~is_labelled).tolist():
        name = sheet.cells[row, 0]
        is_named = name in sheet.descriptions or is_total(name) or describes_genes(name)
        if is_named or (sheet.is_transposed and sheet.holds_no_measurements(row)):
            is_sample[row] = False
    if not is_sample.all():
        names = listed(list(sheet.cells[~is_sample, 0]), _NAMES_SHOWN)
        log.info("%s: these are descriptions or totals, and are left out: %s.", sheet.source, names)
    return is_sample


def _is_gene(sheet: Sheet, column: int) -> bool:
    name = sheet.headers[column]
    if (
        is_id_name(name)
        or is_total(name)
        or snake_case(name) in _CLASS
        or name in sheet.descriptions
    ):
        return False
    return not (sheet.is_text(column) or is_row_numbers(sheet.cells[:, column]))


def _leads_with_ids(sheet: Sheet) -> bool:
    """Whether the first column holds the samples' ids.

    Ids are often ordered by class, and would look like a perfect gene. So a doubtful column is
    taken for ids.
    """
    if not sheet.headers:
        return False
    if sheet.is_transposed or not sheet.headers[0] or not _is_gene(sheet, 0):
        return True
    cells = sheet.cells[:, 0]
    if is_id := len(set(cells)) == len(cells) and all(map(str.isdecimal, cells)):
        log.info("The first column, %s, is taken for the samples' ids.", sheet.headers[0])
    return is_id


def _samples(sheet: Sheet, has_ids: bool) -> list[str]:
    return list(sheet.cells[:, 0]) if has_ids else [str(n + 1) for n in range(len(sheet.cells))]


def _places(sheet: Sheet) -> list[Place]:
    if sheet.is_transposed:
        return [Place(sheet.source, f"sample {n + 1}") for n in range(len(sheet.cells))]
    return [Place(sheet.source, f"line {line}") for line in sheet.lines]


def _distinct(names: list[str]) -> list[str]:
    """Number the repeats of a name, as in "TP53 (2)"."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
