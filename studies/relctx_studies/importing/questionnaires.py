"""Removing extra headers, bookkeeping columns and personal data from a questionnaire's export."""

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
_QUALTRICS_BOOKKEEPING = (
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


def clean_questionnaire(table: Table, keys: Collection[str]) -> Table:
    """Keep only the answers. An unfinished response is dropped if a finished one has its `keys`."""
    cells = table.cells.iloc[_extra_headers(table) :]
    if "finished" in cells:
        is_finished = ~cells["finished"].map(spelling_key).isin(["false", "0", "no"])
        respondent = [cells[key].map(spelling_key) for key in keys]
        has_finished = is_finished.groupby(respondent).transform("any")
        cells = cells[is_finished | ~has_finished]

    notes = list(table.notes)
    others = [column for column in cells if column not in keys]
    if personal := [column for column in others if _is_personal(column, cells[column])]:
        notes.append(f"{table.path}: personal data is not imported: {', '.join(personal)}.")
    unwanted = [column for column in others if column in bookkeeping_columns(table)]
    return replace(table, cells=cells.drop(columns=personal + unwanted), notes=notes)


def clean_judgements(table: Table, kept: Collection[str]) -> Table:
    """Remove personal and bookkeeping columns from a table of judgements, except those `kept`."""
    cells, notes = table.cells.iloc[_extra_headers(table) :], list(table.notes)
    others = [column for column in cells if column not in kept]
    if personal := [column for column in others if _is_personal(column, cells[column])]:
        notes.append(f"{table.path}: personal data is not imported: {', '.join(personal)}.")
    unwanted = [column for column in others if column in bookkeeping_columns(table)]
    return replace(table, cells=cells.drop(columns=personal + unwanted), notes=notes)


def bookkeeping_columns(table: Table) -> tuple[str, ...]:
    """The columns in which Qualtrics describes a response. Other tables have none."""
    is_qualtrics = _extra_headers(table) > 0 or "recorded_date" in table.cells
    return _QUALTRICS_BOOKKEEPING if is_qualtrics else ()


def _extra_headers(table: Table) -> int:
    """Count the rows of question texts and question ids that Qualtrics puts below the header."""
    rows = [row for _, row in table.cells[:2].iterrows()]
    for number, row in enumerate(rows, 1):
        if any("ImportId" in cell for cell in row):
            return number
    titles = _QUALTRICS_TITLES.items()
    if rows and any(spelling_key(rows[0].get(name, "")) == title for name, title in titles):
        return 1
    return 0


def _is_personal(name: str, cells: pd.Series) -> bool:
    """Whether a column's header suggests personal data, or it holds e-mail or IP addresses."""
    values = [cell for cell in cells.unique() if "://" not in cell]
    return bool(
        _PERSONAL_HEADER.fullmatch(name)
        or any(map(_E_MAIL.search, values))
        or ("version" not in name and any(map(_IP_ADDRESS.fullmatch, values)))
    )
