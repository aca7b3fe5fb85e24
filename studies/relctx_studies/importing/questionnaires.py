"""A questionnaire's export, less its extra headers, its bookkeeping and its personal data."""

import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from relctx_files.tables import Table
from relctx_studies.values import spelling_key

_QUALTRICS_TITLES = {
    "start_date": "start date",
    "response_id": "response id",
    "ipaddress": "ip address",
}
_QUALTRICS_OWN = (
    *("start_date", "end_date", "status", "progress", "finished", "recorded_date"),
    *("distribution_channel", "user_language"),
)
_PERSONAL_HEADER = re.compile(
    r"(?:(?:recipient|respondent|participant|your|contact|home|remote|client|user|geo)_)?"
    r"(?:e?_?mail(?:_?address)?|ip(?:_?addr(?:ess)?)?|addr(?:ess)?|street|city|town|(?:tele)?phone"
    r"(?:_number)?|mobile_number|location(?:_\w+)?|latitude|longitude|lat|lon|lng|gps|geo_?ip\w*"
    r"|post(?:al_)?code|zip(?:_?code)?|(?:first_?|last_?|full_?|sur)?name)"
)
_E_MAIL = re.compile(r"[^\s@]@[\w-]+\.\w")
_IP_ADDRESS = re.compile(
    r"\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|(?=.*(?:::|(?::.*){7}))[\da-fA-F:]{3,39}"
)


def tidy(table: Table, keys: Collection[str]) -> Table:
    """Rows that were left unfinished give way to a finished one with the same `keys`."""
    cells = table.cells.iloc[_extra_headers(table) :]
    if "finished" in cells:
        is_finished = ~cells["finished"].map(spelling_key).isin(["false", "0", "no"])
        has_finished = is_finished.groupby(
            [cells[key].map(spelling_key) for key in keys]
        ).transform("any")
        cells = cells[is_finished | ~has_finished]

    notes = list(table.notes)
    others = [column for column in cells if column not in keys]
    if personal := [column for column in others if _is_personal(column, cells[column])]:
        notes.append(f"{table.path}: personal data is not imported: {', '.join(personal)}.")
    own = [column for column in others if column in bookkeeping(table)]
    return replace(table, cells=cells.drop(columns=personal + own), notes=notes)


def bookkeeping(table: Table) -> tuple[str, ...]:
    """The columns in which Qualtrics describes a response, and which are no answers."""
    return _QUALTRICS_OWN if _extra_headers(table) or "recorded_date" in table.cells else ()


def _extra_headers(table: Table) -> int:
    """Qualtrics follows the header with the questions' wording, and then with their ids."""
    rows = [row for _, row in table.cells[:2].iterrows()]
    for number, row in enumerate(rows, 1):
        if any("ImportId" in cell for cell in row):
            return number
    titles = _QUALTRICS_TITLES.items()
    return int(
        any(spelling_key(row.get(name, "")) == title for row in rows[:1] for name, title in titles)
    )


def _is_personal(name: str, cells: pd.Series) -> bool:
    values = [cell for cell in cells.unique() if "://" not in cell]
    return bool(
        _PERSONAL_HEADER.fullmatch(name)
        or any(map(_E_MAIL.search, values))
        or ("version" not in name and any(map(_IP_ADDRESS.fullmatch, values)))
    )
