"""Keeping only the answers of a questionnaire's export."""

import re
from collections.abc import Collection
from dataclasses import replace

from relctx_files.tables import Table, snake_case
from relctx_studies.values import spelling_key

_QUALTRICS_SIGNS = ("start_date", "end_date", "response_id", "ipaddress", "finished")
_QUALTRICS_BOOKKEEPING = (
    *("start_date", "end_date", "status", "progress", "finished", "recorded_date"),
    *("distribution_channel", "user_language", "response_set"),
)


def clean_questionnaire(table: Table, keys: Collection[str], kept: Collection[str]) -> Table:
    """Keep only the answers. An unfinished response is dropped if a finished one has its `keys`."""
    cells = table.cells
    if finished := _usual_names(table).get("finished"):
        is_finished = ~cells[finished].map(spelling_key).isin(["false", "0", "no"])
        respondent = [cells[key].map(spelling_key) for key in keys]
        has_finished = is_finished.groupby(respondent).transform("any")
        cells = cells[is_finished | ~has_finished]
    unwanted = set(bookkeeping_columns(table)).difference(keys, kept)
    return replace(table, cells=cells.drop(columns=list(unwanted)))


def bookkeeping_columns(table: Table) -> list[str]:
    """The columns in which Qualtrics describes a response. Other tables have none."""
    names = _usual_names(table)
    if "recorded_date" in names or any(names.get(s) in table.titles for s in _QUALTRICS_SIGNS):
        return [names[name] for name in _QUALTRICS_BOOKKEEPING if name in names]
    return []


def _usual_names(table: Table) -> dict[str, str]:
    """Each column by its usual name. Qualtrics's old form has that below a header such as V8."""
    return {
        snake_case(table.titles[name][0])
        if name in table.titles and re.fullmatch(r"v\d+", name)
        else name: name
        for name in table.cells
    }
