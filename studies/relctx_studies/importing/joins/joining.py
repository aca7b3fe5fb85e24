"""`--join`: adding another table's columns to the judgements."""

import re
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import (
    Table,
    from_data_frame,
    load,
    parse_table,
    refuse_bad_rows,
    snake_case,
)
from relctx_studies.importing.joins.keys import (
    ID_HEADERS,
    Keys,
    as_options,
    ask,
    certain_keys,
    further_key,
    key_values,
    named_keys,
)
from relctx_studies.importing.joins.questionnaires import clean_questionnaire
from relctx_studies.importing.options import Join, Options
from relctx_studies.importing.personal.removal import personal_ids
from relctx_studies.importing.roles import HEADERS, columns_for
from relctx_studies.values import spelling_key

_TOPIC_MAP = re.compile(r"(?:[ \t]*\d+[ \t]+\d+[ \t]*(?:\n+|\Z))+")


def join(table: Table, joined: Join, options: Options) -> Table:
    """Add the columns of another table. No row is added or removed.

    Personal columns are added too, since a later join may need them. `assign_columns` removes them.
    """
    chosen = options.columns
    other = _read(joined.source, {*table.cells, *ID_HEADERS, *map(snake_case, joined.on.values())})
    refuse_bad_rows(other.path, other.bad_rows, "Correct the table, then import again.")
    if other.cells.empty:
        raise InputError(f"{other.path}: it has no rows.\nGive --join a table with rows, or none.")
    if table.cells.empty:
        return table
    keys = named_keys(table, other, joined.on) if joined.on else certain_keys(table, other, chosen)
    other = clean_questionnaire(other, keys.values(), set(map(snake_case, options.keep)))

    left_keys, right_keys = key_values(table, other, keys)
    on = ", ".join(left if left == right else f"{left} = {right}" for left, right in keys.items())
    is_found = left_keys.isin(right_keys.dropna())
    if not is_found.any():
        doubt = (
            f"no row matches a judgement on {on}.\nThe judgements have: {_examples(left_keys)}\n"
            f"This table has: {_examples(right_keys)}"
        )
        ask(table, other, chosen, doubt)
    values, conflicts = _one_row_each(other, right_keys[right_keys.isin(left_keys.dropna())], keys)
    if not joined.on:
        _refuse_few_matches(table, other, keys, left_keys, right_keys)
        if 2 * len(conflicts) > len(values):
            raise InputError(
                f"{other.path}: rows with the same {on} disagree for {len(conflicts)} of "
                f"{len(values)} keys, as in {_conflict(conflicts, right_keys, shows_key=True)}.\n"
                "Name the whole key after --join. Values that still disagree are left blank. "
                f"Try {as_options(further_key(table, other, keys, chosen))}"
            )

    names = _unused_names(table, other, list(values), chosen)
    notes = [*table.notes, *other.notes]
    notes.append(f"Joined {other.path} on {on}: {', '.join(names.values()) or 'no new columns'}.")
    shows_keys = not any(personal_ids(table, name, is_participant=True) for name in keys)
    if len(conflicts):
        notes.append(
            f"{other.path}: rows that repeat a key disagree, so {conflicts.to_numpy().sum()} "
            f"values are left blank, such as {_conflict(conflicts, right_keys, shows_keys)}."
        )
    if len(unmatched := left_keys[~is_found]):
        example = f"those of {_examples(unmatched)}" if shows_keys else f"line {unmatched.index[0]}"
        notes.append(
            f"{other.path} has no row for {len(unmatched)} of {len(left_keys)} judgements, "
            f"such as {example}."
        )
    added = values.rename(columns=names).reindex(left_keys, fill_value="")
    return replace(
        table,
        cells=pd.concat([table.cells, added.set_axis(table.cells.index)], axis="columns"),
        notes=notes,
        titles={**table.titles, **{names[n]: other.titles[n] for n in names if n in other.titles}},
        codes={**table.codes, **{names[n]: other.codes[n] for n in names if n in other.codes}},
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


def _refuse_few_matches(
    table: Table, other: Table, keys: Keys, left_keys: pd.Series, right_keys: pd.Series
) -> None:
    """Raise `InputError` if most keys of both tables lack a match, so the rest may be chance."""
    left_keys = left_keys.dropna().drop_duplicates()
    right_keys = right_keys.dropna().drop_duplicates()
    unmatched = left_keys[~left_keys.isin(right_keys)]
    matches = len(left_keys) - len(unmatched)
    if 2 * matches < min(len(left_keys), len(right_keys)):
        raise InputError(
            f"{table.path}, line {unmatched.index[0]}: {other.path} has no row for this "
            f"{', '.join(keys)}. Only {matches} of its {len(right_keys)} keys match.\n"
            f"The judgements have: {_examples(unmatched)}\n"
            f"That table has: {_examples(right_keys[~right_keys.isin(left_keys)])}\n"
            f"Make the values agree. If the key is right as it is, add {as_options(keys)}"
        )


def _one_row_each(
    other: Table, right_keys: pd.Series, keys: Keys
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Merge the rows that have the same key. A value on which they disagree is blank.

    Also return, for each key with such a value, whether each column has one.
    """
    cells = other.cells[other.cells.index.isin(right_keys.index)].drop(columns=list(keys.values()))
    cells = cells.mask(cells == "")
    repeated = right_keys.duplicated(keep=False)
    values = cells.groupby(right_keys).first().astype(object)
    spellings = cells[repeated].map(spelling_key, na_action="ignore")
    conflicts = spellings.groupby(right_keys[repeated]).nunique() > 1
    values = values.mask(conflicts.reindex(values.index, fill_value=False))
    return values.where(values.notna(), ""), conflicts[conflicts.any(axis="columns")]


def _conflict(conflicts: pd.DataFrame, right_keys: pd.Series, shows_key: bool) -> str:
    """The columns, the key and the lines of the first conflict."""
    key = conflicts.index[0]
    columns = ", ".join(conflicts.columns[conflicts.loc[key]][:3])
    whose = f" of {_examples(pd.Series([key]))}" if shows_key else ""
    lines = right_keys.index[right_keys == key][:5]
    return f"{columns}{whose} on lines {', '.join(map(str, lines))}"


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
