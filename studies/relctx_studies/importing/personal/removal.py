"""Keeping personal data out of the warehouse, whichever table it comes in."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from relctx_files.tables import BadRow, Table
from relctx_studies.importing.personal.kinds import (
    FULL_NAME,
    HIDDEN,
    NO_NAME,
    Doubt,
    addresses_among,
    kinds_of,
    without_addresses,
)
from relctx_studies.values import spelling_key
from relctx_warehouse.judgements import Study

_E_MAIL = re.compile(r"[^\s@/]+@[\w-]+\.[^\s/]+")
_PHONE = re.compile(r"[\d ()./+-]{8,}")
_CORRESPONDENTS = re.compile(r"(?:^|_)(?:from|to|cc|bcc|sender|author|owner|custodian)(?:_|$)")
"""Words in the header of addresses that belong to a document, and not to its judge."""
_NAMED_THINGS = ("page", "url", "topic", "query")
_MOST_SITES = 10
_PEOPLE_EXAMINED = 50
_SHORTEST_ID = 4
"""A shorter id could be part of another text by chance."""


def without_personal_data(
    table: Table, kept: Collection[str], roles: Mapping[str, str], known: Collection[str] = ()
) -> Table:
    """Remove the personal columns other than those `kept`, and say so in the table's notes.

    In any other column, a value that holds an address is made blank. A column that plays one of
    the `roles` is never removed. The columns in `known` are personal whatever they hold.
    """
    cells, removed, notes = table.cells, defaultdict(list), list(table.notes)
    for column in table.cells.columns.difference(list(kept), sort=False):
        values = list(filter(None, cells[column].unique().tolist()))
        addresses = addresses_among(values, column)
        if column not in roles.values() and (
            column in known
            or 2 * len(addresses) >= len(values) > 0
            or _is_personal(table, column, values, roles)
        ):
            removed[table.origins.get(column, table.path)].append(column)
        elif addresses:
            is_address = cells[column].isin(addresses)
            cells = cells.assign(**{column: cells[column].mask(is_address, "")})
            notes.append(
                f"{table.origins.get(column, table.path)}: cells of {column} that hold an address "
                f"or a personal number are left blank: {is_address.sum()}. To store them, add "
                f"--keep {column}"
            )
    for path, columns in removed.items():
        cells = cells.drop(columns=columns)
        notes.append(
            f"{path}: personal data is not imported: {', '.join(columns)}. "
            f"To store such a column, name it as in --keep {columns[0]}"
        )
    return replace(table, cells=cells, notes=notes)


def _is_personal(table: Table, column: str, values: list[str], roles: Mapping[str, str]) -> bool:
    """Whether the headers and the distinct `values` say so, and the table leaves no doubt."""
    doubts = {kind.doubt for kind in kinds_of([column, *table.titles.get(column, ())], values)}
    if not doubts:
        return False
    is_asked_name = Doubt.NAME in doubts and column in table.titles
    if Doubt.NONE in doubts or is_asked_name or not values:
        return True
    rows = table.cells[table.cells[column] != ""]
    if Doubt.PLACE in doubts and len(values) > _MOST_SITES:
        return True
    participant = roles.get("participant")
    if participant and not _describes(rows[column], rows[participant]):
        return False
    if participant and 2 * len(values) > rows[participant].nunique():
        return True
    if Doubt.PLACE in doubts:
        return not participant and 2 * len(values) > len(rows)
    things = [rows[name] for role, name in roles.items() if role in _NAMED_THINGS]
    if any(not thing.is_unique and _describes(rows[column], thing) for thing in things):
        return False
    is_joined_to_nobody = column in table.origins and not participant
    return is_joined_to_nobody or 2 * sum(map(bool, map(FULL_NAME.fullmatch, values))) > len(values)


def _describes(cells: pd.Series, things: pd.Series) -> bool:
    """Whether most of the things have just one value in `cells`."""
    return bool(cells.groupby(things.to_numpy()).nunique().median() == 1)


def personal_ids(table: Table, column: str, is_participant: bool) -> list[str]:
    """The values in a column of ids that tell who a person is. A code such as P07 does not."""
    values = list(filter(None, table.cells[column].unique().tolist()))
    found = addresses_among(values, column)
    headers = [column, *table.titles.get(column, ()), *(["participant"] if is_participant else [])]
    spaced = [text for text in values if " " in text]  # A few people may type a name for a code.
    for group in (values, spaced):
        for kind in kinds_of(headers, group):
            if kind.doubt is not Doubt.PLACE:
                found += (text for text in group if kind.fits(text) or not NO_NAME.fullmatch(text))
    return list(dict.fromkeys(found))


def columns_repeating(table: Table, column: str, ids: Sequence[str]) -> list[str]:
    """The other columns that mostly repeat the personal `ids` of a column, as a file's name may."""
    if not ids:
        return []
    rows = table.cells[table.cells[column].isin(ids[:_PEOPLE_EXAMINED])].drop_duplicates(column)
    texts = rows.map(lambda text: re.sub(r"[\W_]", "", text.partition("@")[0].casefold()))
    texts = texts[texts[column].str.len() >= _SHORTEST_ID]
    return [
        name
        for name in texts.columns.drop(column)
        if 2 * sum(map(str.__contains__, texts[name], texts[column])) > len(texts)
    ]


def with_pseudonyms(table: Table, ids: Mapping[str, Collection[str]]) -> Table:
    """Replace the personal `ids` of each column by pseudonyms, such as `person-07`.

    People are numbered by a hash of the other cells of their rows. A pseudonym thus says nothing
    about the id, and depends on neither its spelling nor the order of the rows.
    """
    waiting = [column for column in ids if ids[column]]
    while waiting:
        hashes = pd.util.hash_pandas_object(table.cells.drop(columns=waiting), index=False)
        column = waiting.pop(0)
        cells = table.cells[column]
        people = cells.map({text: _identity(text) for text in ids[column]})
        order = hashes.groupby(people.to_numpy(), sort=False).sum().sort_values(kind="stable").index
        others = set(map(spelling_key, cells[people.isna().to_numpy()].unique()))
        prefix = "person-"
        while any(other.startswith(prefix) for other in others):
            prefix += "x"
        digits = len(str(len(order)))
        pseudonyms = {key: f"{prefix}{number:0{digits}}" for number, key in enumerate(order, 1)}
        replaced = cells.mask(people.notna().to_numpy(), people.map(pseudonyms).to_numpy())
        note = (
            f"{table.path}: the personal ids in {column} are stored as pseudonyms. "
            f"To store them as they are, add --keep {column}"
        )
        table = replace(
            table, cells=table.cells.assign(**{column: replaced}), notes=[*table.notes, note]
        )
    return table


def _identity(text: str) -> str:
    """A form of a personal id that is the same however its case, or a number's gaps, were typed."""
    return re.sub(r"\D", "", text) if _PHONE.fullmatch(text) else spelling_key(text)


def with_addresses_hidden(table: Table, column: str) -> Table:
    """Hide the addresses in a column in which a blank would have a meaning, as one of grades."""
    cells = table.cells[column]
    hidden = dict.fromkeys(addresses_among(cells.unique().tolist(), column), HIDDEN)
    if not hidden:
        return table
    return replace(table, cells=table.cells.assign(**{column: cells.replace(hidden)}))


def e_mail_columns(cells: pd.DataFrame) -> list[str]:
    """The columns that hold the e-mail addresses of several people, who may be the judges."""
    found = []
    for column in cells:
        values = [value for value in cells[column].unique() if value]
        addresses = sum("@" in value and bool(_E_MAIL.fullmatch(value)) for value in values)
        if addresses > max(1, len(values) / 2) and not _CORRESPONDENTS.search(column):
            found.append(column)
    return found


def without_personal_texts(study: Study, files: Sequence[str]) -> Study:
    """Remove personal data from the paths and the reasons that are stored with a study.

    Where the participants have pseudonyms, the `files` of a log may be named after them. The files
    are then known by their numbers.
    """
    source, rejected = study.source, study.rejected
    if len(files) > 1 and any(
        person.startswith("person-") for person in study.rows["participant"].dropna().unique()
    ):
        source = _shared_folder(files)
        numbers = {name: f"file {number}" for number, name in enumerate(files, 1)}
        names = re.compile("|".join(map(re.escape, sorted(files, reverse=True))))
        rejected = [
            BadRow(line, names.sub(lambda name: numbers[name[0]], reason))
            for line, reason in rejected
        ]
    return replace(
        study,
        source=without_addresses(source),
        rejected=[BadRow(line, without_addresses(reason)) for line, reason in rejected],
        origins={column: without_addresses(path) for column, path in study.origins.items()},
    )


def _shared_folder(files: Sequence[str]) -> str:
    """The innermost folder that holds all the files. Files on several drives have none."""
    first, *others = (Path(file).absolute() for file in files)
    shared = (top for top in first.parents if all(file.is_relative_to(top) for file in others))
    return str(next(shared, ""))
