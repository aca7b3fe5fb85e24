"""`--join`: adding another table's columns, matched on the columns that the two tables share."""

import re
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import Table, from_data_frame, load, parse_table, refuse_bad_rows
from relctx_studies.importing.options import Join, Options
from relctx_studies.importing.questionnaires import bookkeeping_columns, clean_questionnaire
from relctx_studies.importing.roles import HEADERS, columns_for
from relctx_studies.values import spelling_key

_KEY_ROLES = ("participant", "session", "page")
_NEVER_KEYS = ("time", "relevance")
"""A questionnaire's own timestamp or rating is unrelated to that of a judgement."""
_ID_HEADERS = [name for role in _KEY_ROLES for name in HEADERS[role]]
_ROW_NUMBERS = re.compile(r"column_\d+|unnamed_\d+|index")
_TOPIC_MAP = re.compile(r"(?:[ \t]*\d+[ \t]+\d+[ \t]*(?:\n+|\Z))+")


def join(table: Table, joined: Join, options: Options) -> Table:
    """Add the columns of another table. No row is added or removed."""
    chosen = options.columns
    other = _read(joined.source, {*table.cells, *_ID_HEADERS})
    refuse_bad_rows(other.path, other.bad_rows, "Correct the table, then import again.")
    keys = _keys(table, other, chosen)
    other = clean_questionnaire(other, keys.values())
    notes = table.notes + other.notes

    ours, theirs = _key_values(table, list(keys)), _key_values(other, list(keys.values()))
    values = _one_row_each(other, theirs, list(keys.values()), notes)
    on = ", ".join(name if name == own else f"{name} = {own}" for name, own in keys.items())
    is_found = ours.isin(values.index)
    if len(ours) and not is_found.any():
        raise InputError(
            f"{other.path}: no row matches a judgement on the columns that they share, {on}.\n"
            f"The judgements have: {_examples(ours)}\nThis table has: {_examples(theirs)}\n"
            "Make the values agree, or rename a column that should not be shared."
        )
    names = _unused_names(table, other, list(values), chosen)
    values = values.rename(columns=names)
    notes.append(f"Joined {other.path} on {on}: {', '.join(values.columns) or 'no new columns'}.")
    if not is_found.all():
        notes.append(
            f"{other.path} has no row for {(~is_found).sum()} of {len(ours)} judgements, such as "
            f"those of {_examples(ours[~is_found])}."
        )
    added = values.reindex(ours, fill_value="").set_axis(table.cells.index)
    codes = {names[column]: own for column, own in other.codes.items() if column in names}
    return replace(
        table,
        cells=pd.concat([table.cells, added], axis="columns"),
        notes=notes,
        codes={**table.codes, **codes},
        origins={**table.origins, **dict.fromkeys(names.values(), other.path)},
    )


def _read(source: PathLike | pd.DataFrame, expected: set[str]) -> Table:
    """Read a table, or the TREC Session track's headerless map from sessions to topics."""
    if isinstance(source, pd.DataFrame):
        return from_data_frame(source, "the joined DataFrame")
    file = load(source)
    if file.is_text and _TOPIC_MAP.fullmatch(file.text):
        rows = enumerate((line.split() for line in file.text.split("\n")), 1)
        records = {line: {"session": row[0], "topic": row[1]} for line, row in rows if row}
        return Table.of_records(file.name, records, [], [])
    return parse_table(file, expected)


def _keys(table: Table, other: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    """Map each key column of the judgements to the matching column of the other table.

    Two columns match if they have the same name, or the same role, as `user` and `user_id` do.
    """
    excluded = {name for role in _NEVER_KEYS for name in columns_for(role, table, chosen)}
    excluded.update(bookkeeping_columns(other), filter(_ROW_NUMBERS.fullmatch, other.cells))
    for cells in (table.cells, other.cells):  # A mostly blank column, as of comments, is no key.
        excluded.update(cells.columns[(cells == "").mean() > 0.5].difference(_ID_HEADERS))
    keys = {name: name for name in table.cells if name in other.cells and name not in excluded}
    for role in _KEY_ROLES:
        ours, theirs = columns_for(role, table, chosen), columns_for(role, other, {})
        if len(ours) == len(theirs) == 1 and ours[0] not in keys and theirs[0] not in keys:
            keys[ours[0]] = theirs[0]
    if not keys:
        raise InputError(
            f"{other.path}: it shares no column with {table.path}.\n"
            f"The judgements have: {', '.join(table.cells)}\n"
            f"This table has: {', '.join(other.cells)}\n"
            "Give the column that links them the same name in both."
        )
    return keys


def _key_values(table: Table, columns: list[str]) -> pd.Series:
    """Each row's key as one text, or NA if part of it is blank. Pages keep their case."""
    exact = (*HEADERS["page"], *HEADERS["url"])
    parts = []
    for name, cells in table.cells[columns].items():
        spellings = {text: text if name in exact else spelling_key(text) for text in cells.unique()}
        parts.append(cells.map(spellings).tolist())
    keys = ["\t".join(row) if all(row) else None for row in zip(*parts, strict=True)]
    return pd.Series(keys, table.cells.index, object)


def _one_row_each(
    other: Table, keys: pd.Series, key_columns: list[str], notes: list[str]
) -> pd.DataFrame:
    """Merge the rows that have the same key. A value on which they disagree is left blank."""
    cells = other.cells.drop(columns=key_columns)
    cells = cells.mask(cells == "")
    repeated = keys.duplicated(keep=False) & keys.notna()
    values = cells.groupby(keys).first().astype(object)
    spellings = cells[repeated].map(spelling_key, na_action="ignore")
    conflicts = spellings.groupby(keys[repeated]).nunique() > 1
    if conflicts.any(axis=None):
        key = conflicts.index[conflicts.any(axis="columns")][0]
        lines = ", ".join(map(str, keys.index[keys == key]))
        notes.append(
            f"{other.path}: rows that repeat a key disagree, so {conflicts.to_numpy().sum()} "
            f"values are left blank, such as {', '.join(conflicts.columns[conflicts.loc[key]][:3])}"
            f" of {_examples(pd.Series([key]))} on lines {lines}."
        )
        values = values.mask(conflicts.reindex(values.index, fill_value=False))
    return values.where(values.notna(), "")


def _unused_names(
    table: Table, other: Table, added: list[str], chosen: Mapping[str, str]
) -> dict[str, str]:
    """Name the added columns, with the prefix `joined_` where a name or its role is taken.

    An added column may fill a role that the judgements lack, except the role of time.
    """
    taken = set(table.cells)
    for role in HEADERS:
        if role not in chosen and (role == "time" or columns_for(role, table, chosen)):
            taken.update(columns_for(role, other, chosen))
    names = {}
    for column in added:
        name = column
        while name in taken or (name != column and name in added):
            name = f"joined_{name}"
        names[column] = name
    return names


def _examples(keys: pd.Series) -> str:
    shown = keys.dropna().unique()[:3]
    return ", ".join('"{}"'.format(key.replace("\t", ", ")) for key in shown) or "blanks"
