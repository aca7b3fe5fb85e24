"""Keeping personal data out of the warehouse, whichever table it comes in."""

import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from relctx_files.tables import Table, snake_case
from relctx_studies.values import spelling_key

_PERSONAL_HEADER = re.compile(
    r"(?:what_is_|(?:please_)?enter_)?"
    r"(?:(?:recipient|respondent|participant|your|contact|home|remote|client|user|geo)_?)?"
    r"(?:e?_?mail(?:_?address)?|ip(?:_?addr(?:ess)?)?|addr(?:ess)?|street|city|town|(?:tele)?phone"
    r"(?:_number)?|mobile_number|location(?:_\w+)?|latitude|longitude|lat|lon|lng|gps|geo_?ip\w*"
    r"|post(?:al_)?code|zip(?:_?code)?|(?:first_?|last_?|full_?|sur)?name)"
)
_E_MAIL = re.compile(r"[^\s@]@[\w-]+\.\w")
_IP_ADDRESS = re.compile(
    r"\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|(?=.*(?:::|(?::.*){7}))[\da-fA-F:]{3,39}"
)
_ADDRESS_MARKS = re.compile(r"[@:]|\.\d++\.")
_LIKE_IP_ADDRESSES = re.compile("version|host|domain")
_CORRESPONDENTS = re.compile(r"(?:^|_)(?:from|to|cc|bcc|sender|author|owner|custodian)(?:_|$)")
"""Words in the header of addresses that belong to a document, and not to its judge."""
_SITE_HEADERS = ("location", "city", "town")
_MOST_SITES = 10


def without_personal_data(
    table: Table, kept: Collection[str], needed: Collection[str] = ()
) -> Table:
    """Remove the personal columns other than those `kept`, and say so in the table's notes.

    A column is personal if any of its header rows says so, or if at least half of its values are
    e-mail or IP addresses. In any other column, such a value is made blank. A `needed` column is
    never removed, but its addresses are made blank too.
    """
    cells, personal, notes = table.cells, [], list(table.notes)
    for column in table.cells.columns.difference(list(kept), sort=False):
        headers = [column, *map(snake_case, table.titles.get(column, ()))]
        values = list(filter(None, cells[column].unique()))
        addresses = _addresses(values, column)
        is_mostly_addresses = addresses and 2 * len(addresses) >= len(values)
        is_personal = is_mostly_addresses or any(map(_PERSONAL_HEADER.fullmatch, headers))
        if is_personal and column not in needed:
            personal.append(column)
        elif addresses:
            is_address = cells[column].isin(addresses)
            cells = cells.assign(**{column: cells[column].mask(is_address, "")})
            notes.append(
                f"{table.path}: cells of {column} that hold an e-mail or IP address are left "
                f"blank: {is_address.sum()}."
            )
    if personal:
        notes.append(f"{table.path}: personal data is not imported: {', '.join(personal)}.")
    return replace(table, cells=cells.drop(columns=personal), notes=notes)


def e_mail_columns(cells: pd.DataFrame) -> list[str]:
    """The columns that hold the e-mail addresses of several people, who may be the judges."""
    found = []
    for column in cells:
        values = [value for value in cells[column].unique() if value]
        addresses = sum("@" in value and _is_e_mail_alone(value) for value in values)
        if addresses > max(1, len(values) / 2) and not _CORRESPONDENTS.search(column):
            found.append(column)
    return found


def with_pseudonyms(table: Table, column: str) -> Table:
    """Replace each e-mail or IP address in a column by a pseudonym, such as `person-07`.

    People are numbered by a hash of the other cells of their rows. A pseudonym thus says nothing
    about the address, and does not depend on the order of the rows.
    """
    cells = table.cells[column]
    if not (addresses := _addresses(list(cells.unique()), column)):
        return table
    keys = {text: spelling_key(text) for text in cells.unique()}
    people = cells.map({text: keys[text] for text in addresses})
    hashes = pd.util.hash_pandas_object(table.cells.drop(columns=column), index=False)
    order = hashes.groupby(people.to_numpy(), sort=False).sum().sort_values(kind="stable").index
    prefix = "person-"
    while any(key.startswith(prefix) for key in set(keys.values()).difference(order)):
        prefix += "x"
    digits = len(str(len(order)))
    pseudonyms = {key: f"{prefix}{number:0{digits}}" for number, key in enumerate(order, 1)}
    replaced = cells.mask(people.notna().to_numpy(), people.map(pseudonyms).to_numpy())
    note = f"{table.path}: the addresses in {column} are stored as pseudonyms."
    return replace(
        table, cells=table.cells.assign(**{column: replaced}), notes=[*table.notes, note]
    )


def harmless_columns(table: Table) -> list[str]:
    """The columns whose headers would be personal in a survey, but are not in a table of pages.

    `name` may name a page or a system. A `location` with a few shared values is the study's site.
    """
    if table.titles:
        return []
    counts = {
        name: table.cells[name].value_counts() for name in _SITE_HEADERS if name in table.cells
    }
    sites = [name for name, rows in counts.items() if len(rows) <= _MOST_SITES and rows.min() > 1]
    return ["name", *sites]


def _is_e_mail_alone(value: str) -> bool:
    """Whether the text is an address, and not a sentence or a URL that has one in it."""
    return " " not in value and "/" not in value and _E_MAIL.search(value) is not None


def _addresses(values: list[str], column: str) -> list[str]:
    """The e-mail and IP addresses among the values. One search clears most columns."""
    if not _ADDRESS_MARKS.search("\t".join(values)):
        return []
    return [value for value in values if _is_address(value, column)]


def _is_address(value: str, column: str) -> bool:
    if "://" in value:
        return False
    if "@" in value:
        return _E_MAIL.search(value) is not None
    has_marks = value.count(".") == 3 or value.count(":") > 1
    return (
        has_marks and bool(_IP_ADDRESS.fullmatch(value)) and not _LIKE_IP_ADDRESSES.search(column)
    )
