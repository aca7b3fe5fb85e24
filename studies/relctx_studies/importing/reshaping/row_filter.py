"""`--rows`: reading only those rows of a file that satisfy an SQL condition."""

import re
from collections.abc import Mapping
from dataclasses import replace

import duckdb
import pandas as pd

from relctx_files.errors import InputError
from relctx_files.tables import Table, snake_case
from relctx_studies.importing.tally import Tally
from relctx_studies.sql import row_values, unknown_column
from relctx_studies.values import is_whole, parse_numbers

_TOKEN = re.compile(
    r"""'[^']*'|(?:::|\bas\s)\s*\w+|(?P<name>"[^"]+"|\b[^\W\d][\w.]*+(?!\())""", re.IGNORECASE
)
"""A text, the type in a cast, or a name that is not a function's."""
_EQUALS = r"[=!]+|<>|(?:not\s+)?in\s*\(|is\s+(?:not\s+)?distinct\s+from"
_WITH_NUMBER = re.compile(
    rf"\s*(?:(?:{_EQUALS})\s*[-+]?\.?\d|(?:[<>]=?|(?:not\s+)?between)\s*(?:[-+]?\.?\d|'-?\d+'))",
    re.IGNORECASE,
)
_WITH_TEXT = re.compile(
    rf"\s*(?:(?:{_EQUALS}|(?:not\s+)?i?like)\s*'|::\s*(?:text|varchar)|is\s+(?:not\s+)?null)",
    re.IGNORECASE,
)


def filter_rows(table: Table, sql: str, new_names: Mapping[str, str]) -> Table:
    """Keep the rows that satisfy `sql`. It may call a column by its key in `new_names`."""
    condition = _Condition(table, sql, new_names)
    try:
        answers = row_values(condition.sql, condition.columns, "BOOLEAN").astype("boolean")
    except duckdb.Error as error:
        cause = unknown_column(error, table.cells) or str(error).splitlines()[0]
        raise InputError(
            f"{table.path}: --rows: {cause}\nGive --rows one SQL condition, "
            f"with text in 'single quotes', on the columns: {', '.join(table.cells)}."
        ) from None
    is_unknown = answers.isna().to_numpy()
    for column, reasons in condition.unread.items():
        cells = table.cells[column]
        for line, text in cells[is_unknown & cells.isin(list(reasons)).to_numpy()].items():
            raise InputError(
                f"{table.path}, line {line}: --rows compares {column} with a number, but "
                f"{reasons[text]}.\nTo leave out such rows, add to --rows: "
                f'and try_cast("{column}" as double) is not null'
            )
    is_kept = answers.fillna(False).to_numpy(bool)
    if not is_kept.any():
        raise InputError(
            f"{table.path}: no row satisfies --rows. {condition.examples()}\nCorrect the condition."
        )
    note = f"--rows keeps {is_kept.sum()} of {len(is_kept)} rows."
    if is_unknown.any():
        note += f" Of the others, {is_unknown.sum()} have a blank where it needs a value."
    tally = Tally(note, len(is_kept), "", {"the row was not selected": int((~is_kept).sum())})
    return replace(table, cells=table.cells[is_kept], notes=[*table.notes, tally])


class _Condition:
    """A user's SQL, rewritten to name columns as the table does, and the columns that it needs.

    An export mixes kinds of value in one column. So each mention of a column has its own type: it
    is text where it is compared with text, and a number where it is compared with a number.
    Elsewhere it is a number if the column holds nothing else.
    """

    def __init__(self, table: Table, sql: str, new_names: Mapping[str, str]) -> None:
        self._table, self._new_names = table, new_names
        self._mentioned: dict[str, pd.Series] = {}
        self.columns = pd.DataFrame(index=range(len(table.cells)))
        self.unread: dict[str, dict[str, str]] = {}
        """For each column that is compared with a number, why some of its texts are none."""
        self.sql = _TOKEN.sub(self._rewritten, sql)

    def examples(self) -> str:
        return " ".join(
            f"The column {column} holds: {', '.join(cells.unique()[:8])}."
            for column, cells in self._mentioned.items()
        )

    def _rewritten(self, token: re.Match[str]) -> str:
        column = snake_case(token["name"] or "")
        if column not in self._table.cells:
            column = self._new_names.get(column, "")
        if column not in self._table.cells:
            return token[0]
        cells = self._mentioned[column] = self._table.cells[column]
        name, values = column, cells.mask(cells == "").astype("string")
        if not _WITH_TEXT.match(token.string, token.end()):
            is_compared = _WITH_NUMBER.match(token.string, token.end()) is not None
            coded = self._table.with_codes([column] if is_compared else [])
            numbers, reasons = _numbers(coded.cells[column])
            if is_compared or (numbers.count() and not reasons):
                name, values, self.unread[column] = f"{column} as a number", numbers, reasons
        self.columns[name] = values.array
        return f'"{name}"'


def _numbers(cells: pd.Series) -> tuple[pd.Series, dict[str, str]]:
    """A column's numbers, and why its other texts are none. Long ids keep all their digits."""
    codes, texts = pd.factorize(cells)
    numbers, reasons = parse_numbers(texts)
    reasons.pop("None", None)  # Python's word for no value, as PsychoPy writes it.
    are_whole = all(is_whole(each) and abs(each) < 2**63 for each in numbers.values())
    kind, dtype = (int, "Int64") if are_whole else (float, "Float64")
    values = [kind(numbers[text]) if text in numbers else None for text in texts]
    return pd.Series(pd.array(values, dtype)[codes]), reasons
