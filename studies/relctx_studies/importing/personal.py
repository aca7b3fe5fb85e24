"""Keeping personal data out of the warehouse, whichever table it comes in."""

import re
from collections.abc import Collection
from dataclasses import replace

from relctx_files.tables import Table, snake_case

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
_LIKE_IP_ADDRESSES = re.compile("version|host|domain")
_SITE_HEADERS = ("location", "city", "town")
_MOST_SITES = 10


def without_personal_data(table: Table, kept: Collection[str]) -> Table:
    """Remove the personal columns other than those `kept`, and say so in the table's notes.

    A column is personal if any of its header rows says so, or if at least half of its values are
    e-mail or IP addresses. In any other column, such a value is made blank.
    """
    cells, personal, notes = table.cells, [], list(table.notes)
    for column in table.cells.columns.difference(list(kept), sort=False):
        headers = [column, *map(snake_case, table.titles.get(column, ()))]
        values = [value for value in cells[column].unique() if value]
        addresses = [value for value in values if _is_address(value, column)]
        is_mostly_addresses = addresses and 2 * len(addresses) >= len(values)
        if is_mostly_addresses or any(map(_PERSONAL_HEADER.fullmatch, headers)):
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


def _is_address(value: str, column: str) -> bool:
    if "://" in value:
        return False
    if "@" in value:
        return _E_MAIL.search(value) is not None
    has_marks = value.count(".") == 3 or value.count(":") > 1
    return (
        has_marks and bool(_IP_ADDRESS.fullmatch(value)) and not _LIKE_IP_ADDRESSES.search(column)
    )
