"""Keeping only the answers of a questionnaire's export."""

from collections.abc import Collection
from dataclasses import replace

from relctx_files.tables import Table
from relctx_studies.importing.personal import without_personal_data
from relctx_studies.values import spelling_key

_QUALTRICS_SIGNS = ("start_date", "end_date", "response_id", "ipaddress", "finished")
_QUALTRICS_BOOKKEEPING = (
    *("start_date", "end_date", "status", "progress", "finished", "recorded_date"),
    *("distribution_channel", "user_language"),
)


def clean_questionnaire(table: Table, keys: Collection[str]) -> Table:
    """Keep only the answers. An unfinished response is dropped if a finished one has its `keys`."""
    cells = table.cells
    if "finished" in cells:
        is_finished = ~cells["finished"].map(spelling_key).isin(["false", "0", "no"])
        respondent = [cells[key].map(spelling_key) for key in keys]
        has_finished = is_finished.groupby(respondent).transform("any")
        cells = cells[is_finished | ~has_finished]
    unwanted = [name for name in bookkeeping_columns(table) if name in cells and name not in keys]
    return without_personal_data(replace(table, cells=cells.drop(columns=unwanted)), keys)


def bookkeeping_columns(table: Table) -> tuple[str, ...]:
    """The columns in which Qualtrics describes a response. Other tables have none."""
    has_titles = any(name in table.titles for name in _QUALTRICS_SIGNS)
    return _QUALTRICS_BOOKKEEPING if has_titles or "recorded_date" in table.cells else ()
