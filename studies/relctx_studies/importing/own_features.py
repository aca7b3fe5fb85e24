"""Users' own features: columns of the judgements, and a table with a row for each page."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from relctx_extractors.catalogue import CATALOGUE
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, from_data_frame, read_table, refuse_bad_rows, snake_case
from relctx_studies.importing.personal import harmless_columns, without_personal_data
from relctx_studies.importing.roles import HEADERS
from relctx_studies.values import (
    FLAGS,
    NOT_GIVEN,
    is_meant_as_number,
    merge_spellings,
    read_floats,
    spelling_key,
)
from relctx_warehouse.judgements import PAGE_VALUE_COLUMNS

_MOST_LABELS = 100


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
            raise InputError(
                f'{path}: there is no column "{given}".\n'
                f"Give --feature one of: {', '.join(contexts.columns) or 'none'}."
            )
        chosen.append(found[0])
    return sorted(set(chosen))


def measures(cells: pd.Series) -> tuple[pd.Series, list[BadRow]]:
    """Read a feature's column as numbers, with NaN for blanks, and list the rows with other text.

    Yes and no are read as 1 and 0.
    """
    keys = {text: spelling_key(text) for text in cells.dropna().unique()}
    flags = {text: FLAGS[key] for text, key in keys.items() if key in FLAGS}
    return read_floats(cells.replace(flags) if flags else cells)


def free_name(name: str, taken: Collection[str] = ()) -> str:
    """Prefix a user's feature with `own_` until its name differs from every other feature's."""
    while name in taken or any(feature.name == name for feature in CATALOGUE):
        name = f"own_{name}"
    return name


def read_page_values(
    source: PathLike | pd.DataFrame, taken: Collection[str], notes: list[str]
) -> pd.DataFrame:
    """Read the table of `--page-features`, as one row for each page and feature.

    A column that holds mostly numbers is numeric, and any other is nominal. Notes for the user are
    appended to `notes`.
    """
    ids = HEADERS["page"] + HEADERS["url"]
    if isinstance(source, pd.DataFrame):
        table = from_data_frame(source, "the DataFrame of page features")
    else:
        table = read_table(source, ids)
    keys = [column for column in table.cells if column in ids]
    keys.sort(key=lambda column: column == "url")  # A URL is used only where the id is blank.
    if not keys or len(keys) == len(table.cells.columns):
        raise InputError(
            f"{table.path}: its columns are: {', '.join(table.cells.columns)}.\n"
            f"Give --page-features a table with one of the columns {', '.join(ids)}, and features."
        )
    table = without_personal_data(table, [*keys, *harmless_columns(table)])
    notes += table.notes
    pages = table.cells[keys[0]].where(table.cells[keys[0]] != "", table.cells[keys[-1]])
    bad_rows = list(table.bad_rows)
    bad_rows += (BadRow(line, "it names no page") for line in pages.index[pages == ""])
    parts, taken = [], set(taken)
    kinds: dict[str, list[str]] = {"numeric": [], "nominal": []}
    for column, cells in table.cells.drop(columns=keys).items():
        given = cells[~cells.map(spelling_key).isin(NOT_GIVEN)]
        if 2 * sum(map(is_meant_as_number, given)) > len(given):
            numbers, unread = measures(given)
            bad_rows += unread
            values = {"number": numbers}
        elif given.nunique() > _MOST_LABELS:
            notes.append(
                f"{table.path}: {column} is left out, as text of over {_MOST_LABELS} values."
            )
            continue
        else:
            labels, merges = merge_spellings(given)
            notes += merges
            values = {"label": labels.dropna()}
        name = free_name(column, taken)
        taken.add(name)
        kinds["numeric" if "number" in values else "nominal"].append(name)
        parts.append(pd.DataFrame(values).assign(page=pages, feature=name).drop_duplicates())
        bad_rows += (
            BadRow(line, f'"{page}" has another {column} on an earlier line')
            for line, page in parts[-1]["page"][parts[-1]["page"].duplicated()].items()
        )
    refuse_bad_rows(table.path, bad_rows, "Correct the table, then import again.")
    if all(part.empty for part in parts):
        raise InputError(
            f"{table.path}: it holds no feature values.\nGive numbers or short labels."
        )
    notes += (f"Page features, {kind}: {', '.join(own)}." for kind, own in kinds.items() if own)
    return pd.concat(parts, ignore_index=True).reindex(columns=PAGE_VALUE_COLUMNS)
