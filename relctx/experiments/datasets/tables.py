"""Reading a data set for classification from an ARFF file or a table."""

import logging
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from relctx.experiments.datasets.arff import is_arff, read_arff
from relctx.experiments.datasets.columns import (
    MISSING,
    check_classes,
    class_labels,
    merged_labels,
    refuse_mistyped_classes,
)
from relctx.experiments.datasets.ids import Column, is_id, may_be_leaking_id
from relctx.learning.frames import NUMERIC, Frame
from relctx_files.compression import plain_name
from relctx_files.errors import InputError
from relctx_files.paths import PathLike, printable
from relctx_files.tables import TableFile, load, parse_table, refuse_bad_rows, snake_case
from relctx_studies.values import as_number, is_meant_as_number, is_whole, read_floats, spelling_key

log = logging.getLogger("relctx")

_MOST_NUMERIC_CLASSES = 100
_FEW_VALUES = 20


def read_dataset(
    path: PathLike,
    target: str | None,
    drop: Sequence[str] = (),
    *,
    keep: Sequence[str] = (),
    has_header: bool = True,
) -> tuple[pd.DataFrame, str]:
    """Return a table of categorical and float columns, and the name of its column of classes.

    A column in `drop` is returned too, but may hold anything. So are ids: `attrs["ids"]` names
    them, unless they are in `keep`.
    """
    file = load(path)
    is_declared = is_arff(file)
    table = read_arff(file) if is_declared else _read_table(file, target, drop, keep, has_header)
    classes = _target(table, target, file.name)
    settled = {_find_column(table, given) for given in (*drop, *keep)}
    if not is_declared and classes not in settled:
        refuse_mistyped_classes(table[classes], file.name)
    ids, labels = [], pd.factorize(table[classes])[0]
    for name, cells in table.drop(columns=[classes, *filter(None, settled - {classes})]).items():
        is_unnamed = has_header and name == "column_1"  # R and pandas save their index so.
        column = Column.of("index" if is_unnamed else name, cells)
        if is_id(column):
            # Weka uses an attribute that lists the rows' names. No test row shares its value.
            if not (is_declared and column.is_nominal):
                ids.append(name)
        elif may_be_leaking_id(column, labels):
            typed = shlex.quote(name)
            raise InputError(
                f"{file.name}: the column {name} looks like an id or a time stamp, and rows that "
                "are near in it share their class. A model would learn the order of the rows.\n"
                f"Give --drop {typed}, or --keep {typed} if it is a feature."
            )
    table.attrs["ids"] = ids
    return table, classes


def _find_column(table: pd.DataFrame, given: str) -> str | None:
    """Find a column by its exact name, else ignoring case, else by its position from 1."""
    if given in table:
        return given
    if alike := [name for name in table if snake_case(name) == snake_case(given)]:
        return str(alike[0])
    is_position = given.isdecimal() and 1 <= int(given) <= len(table.columns)
    return str(table.columns[int(given) - 1]) if is_position else None


def _as_frame(table: pd.DataFrame, target: str, source: str, *, two_class: bool) -> Frame:
    """Encode the labelled rows as numbers."""
    features = list(table.columns.drop(target))
    if not features:
        raise InputError(
            f"{source}: the class is the only column left.\nGive a table with features, or --keep."
        )
    if unlabelled := int(table[target].isna().sum()):
        log.warning("%s: rows without a class are left out: %d.", source, unlabelled)
        table = table[table[target].notna()]
    classes = table[target].astype("category").cat
    if table[target].nunique() < 2 or _is_measurement(table[target]):
        raise InputError(
            f"{source}: the column {target} has {table[target].nunique()} different values, and "
            "does not hold classes.\nName the column of classes with --target."
        )
    check_classes(len(classes.categories), source)
    values, sizes = [], []
    for name, cells in table.drop(columns=target).items():
        column = Column.of(name, cells)
        values.append(column.values)
        sizes.append(max(1, len(cells.dtype.categories)) if column.is_nominal else NUMERIC)
    labels, n_classes = classes.codes.to_numpy(np.int64), len(classes.categories)
    frame = Frame(np.column_stack(values), np.array(sizes), labels, n_classes, features)
    shape = f"{len(table)} rows, {len(features)} features, and {table[target].nunique()} classes"
    log.info("%s: %s in the column %s.", source, shape, target)
    if two_class and frame.n_classes > 2:
        is_largest = frame.labels == np.bincount(frame.labels).argmax()
        return replace(frame, labels=is_largest.astype(np.int64), n_classes=2)
    return frame


def _is_measurement(column: pd.Series) -> bool:
    """Whether a column holds too many different numbers to be classes."""
    values = column.astype(str).map(as_number).dropna()
    if len(values) < len(column):
        return False
    is_fractional = not all(map(is_whole, values.unique()))
    return bool(values.nunique() > (_FEW_VALUES if is_fractional else _MOST_NUMERIC_CLASSES))


def _target(table: pd.DataFrame, target: str | None, source: str) -> str:
    name = table.columns[-1] if target is None else _find_column(table, target)
    if name is None:
        raise InputError(
            f'{source}: there is no column "{target}".\n'
            f"Give --target one of: {', '.join(table.columns)}."
        )
    return str(name)


def _read_table(
    file: TableFile, target: str | None, drop: Sequence[str], keep: Sequence[str], has_header: bool
) -> pd.DataFrame:
    """Read a table. A column of mostly numbers is numeric. Other values keep their first order."""
    table = parse_table(file, [snake_case(target)] if target else [], has_header=has_header)
    for note in table.notes:
        log.info("%s: %s", file.name, note)
    name, bad_rows = _target(table.cells, target, file.name), list(table.bad_rows)
    columns, unparsed = {}, {name, *(_find_column(table.cells, given) for given in drop)}
    kept = {_find_column(table.cells, given) for given in keep}
    for column, cells in table.cells.items():
        if column == name:
            cells = class_labels(cells, name, file.name, merge=name not in kept)
        elif missing := [text for text in cells.unique().tolist() if spelling_key(text) in MISSING]:
            cells = cells.mask(cells.isin(missing))
        if column not in unparsed and _is_mostly_numbers(cells):
            columns[column], unread = read_floats(cells)
            bad_rows += unread
        else:
            cells = cells if column in unparsed | kept else merged_labels(cells, file.name)
            columns[column] = cells.astype(pd.CategoricalDtype(cells.dropna().unique()))
    refuse_bad_rows(table.path, bad_rows, "Correct the table. A missing value is blank, NA or ?.")
    return pd.DataFrame(columns)


def _is_mostly_numbers(cells: pd.Series) -> bool:
    counts = Counter(cells.dropna().tolist())
    return 2 * sum(n for text, n in counts.items() if is_meant_as_number(text)) > counts.total()


def load_frames(
    paths: Sequence[PathLike],
    target: str | None,
    drop: Sequence[str],
    *,
    keep: Sequence[str] = (),
    two_class: bool,
    has_header: bool = True,
) -> dict[str, Frame]:
    """Read each file as a `Frame`, by name. A named column need only be in one of the files."""
    frames: dict[str, Frame] = {}
    not_found = {*drop, *keep}
    for path in paths:
        name = printable(Path(plain_name(Path(path).name)).stem)
        if name in frames:
            raise InputError(f"{path}: another data set is named {name} too.\nRename one file.")
        table, classes = read_dataset(path, target, drop, keep=keep, has_header=has_header)
        found = {given: column for given in drop if (column := _find_column(table, given))}
        if classes in found.values():
            raise InputError(
                f"{path}: {classes} is the class, so it cannot be dropped.\nGive another --target."
            )
        not_found = {given for given in not_found if not _find_column(table, given)}
        if ids := table.attrs["ids"]:
            log.warning("%s: left out as ids, unless --keep names them: %s.", path, ", ".join(ids))
        table = table.drop(columns=[*found.values(), *ids])
        frames[name] = _as_frame(table, classes, printable(path), two_class=two_class)
    if not_found or not frames:
        cause = f'No file has the column "{min(not_found)}"' if not_found else "No file is given"
        raise InputError(
            f"{cause}.\nGive ARFF or CSV files, and their columns by name or position."
        )
    return frames
