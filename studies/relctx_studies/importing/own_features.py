"""Users' own features: columns of the judgements, and a table with a row for each page."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_extractors.catalogue import CATALOGUE
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import (
    BadRow,
    Table,
    from_data_frame,
    no_column_error,
    read_table,
    refuse_bad_rows,
    snake_case,
)
from relctx_studies.importing.personal.removal import without_personal_data
from relctx_studies.importing.roles import HEADERS
from relctx_studies.values import (
    FLAGS,
    NOT_GIVEN,
    is_meant_as_number,
    merge_spellings,
    read_floats,
    spelling_key,
)
from relctx_warehouse.page_values import PageValues

_MOST_LABELS = 100
_PAGE_HEADERS = HEADERS["page"] + HEADERS["url"]
_PLAIN_NUMBERS = re.compile(r"(?>(?>(?:-?\d++(?:\.\d++)?(?:e[-+]?\d\d?)?)?,)*)", re.ASCII)
"""Blanks and numbers as programs write them, each followed by a comma."""


def choose_features(
    names: Sequence[str], contexts: pd.DataFrame, roles: Mapping[str, str], path: str
) -> list[str]:
    """The contexts that `--feature` names."""
    chosen = []
    for given in names:
        name = snake_case(given)
        role = next((role for role, column in roles.items() if column == name), None)
        if role:
            advice = f"Free it with --column {role}=" if role == "time" else "Give another column."
            raise InputError(
                f'{path}: the column "{given}" holds the {role}, and is no feature.\n{advice}'
            )
        found = [column for column in (name, f"{name}_column") if column in contexts]
        if not found:
            raise no_column_error(path, given, "--feature", contexts)
        chosen.append(found[0])
    return sorted(set(chosen))


def measures(cells: pd.Series) -> tuple[pd.Series, list[BadRow]]:
    """Read a feature's column as numbers, with NaN for blanks, and list the rows with other text.

    Yes and no are read as 1 and 0.
    """
    if (numbers := _plain_numbers(cells)) is not None:
        return numbers, []
    keys = {text: spelling_key(text) for text in cells.dropna().unique()}
    flags = {text: FLAGS[key] for text, key in keys.items() if key in FLAGS}
    return read_floats(cells.replace(flags) if flags else cells)


def _plain_numbers(cells: pd.Series) -> pd.Series | None:
    """Read a column quickly if it has only blanks and numbers whose spelling leaves no doubt."""
    texts = cells.to_numpy(object, na_value="").tolist()
    listed = ",".join([*texts, ""])
    if listed.count(",") != len(texts) or not _PLAIN_NUMBERS.fullmatch(listed):
        return None
    return pd.Series([float(text or "nan") for text in texts], cells.index, float, cells.name)


def free_name(name: str, taken: Collection[str] = ()) -> str:
    """Prefix a user's feature with `own_` until its name differs from every other feature's."""
    while name in taken or any(feature.name == name for feature in CATALOGUE):
        name = f"own_{name}"
    return name


def read_page_table(source: PathLike | pd.DataFrame) -> Table:
    if isinstance(source, pd.DataFrame):
        return from_data_frame(source, "the DataFrame of page features")
    return read_table(source, _PAGE_HEADERS)


def read_page_values(
    table: Table, taken: Collection[str], keep: Sequence[str], notes: list[str]
) -> PageValues:
    """Read the table of `--page-features`. Rows of one page fill each other's blanks.

    A column that holds mostly numbers is numeric, and any other is nominal. Notes for the user are
    appended to `notes`.
    """
    keys = [column for column in table.cells if column in _PAGE_HEADERS]
    keys.sort(key=lambda column: column == "url")  # A URL is used only where the id is blank.
    if not keys or len(keys) == len(table.cells.columns):
        raise InputError(
            f"{table.path}: its columns are: {', '.join(table.cells.columns)}.\n"
            f"Give --page-features a table with features, and one of the columns "
            f"{', '.join(_PAGE_HEADERS)}."
        )
    table = without_personal_data(table, [*keys, "name", *map(snake_case, keep)], {})
    notes += table.notes
    pages = table.cells[keys[0]].where(table.cells[keys[0]] != "", table.cells[keys[-1]])
    bad_rows = list(table.bad_rows)
    bad_rows += (BadRow(line, "it names no page") for line in pages.index[pages == ""])
    rows, distinct = pd.factorize(pages)
    columns: dict[str, NDArray[np.float64]] = {}
    labels: dict[str, list[str]] = {}
    for column, cells in table.cells.drop(columns=keys).items():
        numbers, texts = _read_feature(cells, bad_rows, notes)
        if numbers is None:
            notes.append(
                f"{table.path}: {column} is left out, as text of over {_MOST_LABELS} values."
            )
            continue
        if np.isnan(numbers).all():
            continue
        name = free_name(column, {*taken, *columns})
        known = np.flatnonzero(~np.isnan(numbers))
        firsts = known[np.unique(rows[known], return_index=True)[1]]
        columns[name] = np.full(len(distinct), np.nan)
        columns[name][rows[firsts]] = numbers[firsts]
        if texts:
            labels[name] = texts
        conflicts = known[numbers[known] != columns[name][rows[known]]]
        bad_rows += (
            BadRow(line, f'"{page}" has another {column} on an earlier line')
            for line, page in pages.iloc[conflicts].items()
        )
    refuse_bad_rows(table.path, bad_rows, "Correct the table, then import again.")
    if not columns:
        raise InputError(
            f"{table.path}: it holds no feature values.\nGive numbers or short labels."
        )
    kinds = {"numeric": [name for name in columns if name not in labels], "nominal": list(labels)}
    notes += (
        f"Page features, {kind}: {', '.join(names)}." for kind, names in kinds.items() if names
    )
    features = sorted(columns)
    values = np.column_stack([columns.pop(name) for name in features])
    has_value = ~np.isnan(values).all(axis=1)
    described = pd.DataFrame({"page": distinct[has_value], "page_id": pd.NA})
    return PageValues(described, features, values[has_value], labels)


def _read_feature(
    cells: pd.Series, bad_rows: list[BadRow], notes: list[str]
) -> tuple[NDArray[np.float64] | None, list[str]]:
    """Read a column as numbers, or as positions in a list of labels, with NaN for no value.

    Text with too many values gives None. Unreadable rows join `bad_rows`, and merges `notes`.
    """
    if (plain := _plain_numbers(cells)) is not None:
        return plain.to_numpy(), []
    counts = cells.value_counts()
    counts = counts[[spelling_key(text) not in NOT_GIVEN for text in counts.index]]
    given = cells.where(cells.isin(counts.index), "")
    if 2 * counts[list(map(is_meant_as_number, counts.index))].sum() > counts.sum():
        numbers, unread = measures(given)
        bad_rows += unread
        return numbers.to_numpy(), []
    if len(counts) > _MOST_LABELS:
        return None, []
    merged, merges = merge_spellings(given)
    notes += merges
    positions, texts = pd.factorize(merged, sort=True)
    return np.where(positions < 0, np.nan, positions), list(texts)
