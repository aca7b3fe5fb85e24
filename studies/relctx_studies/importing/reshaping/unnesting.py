"""`--unnest`: a row for each item of a list, and a column for each field of an object."""

import ast
import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from relctx_files.errors import InputError, did_you_mean
from relctx_files.tables import BadRow, Table, refuse_bad_rows
from relctx_files.tables.cells import JSON, Cells
from relctx_files.tables.records import record_cells
from relctx_files.tables.sizes import check_shape


def unnest(table: Table, columns: Sequence[str]) -> Table:
    """Unnest the columns of a table that was read with `keeps_lists`.

    Lists in the same row are read side by side, and then any lists that were inside their items.
    The new rows keep their line's number.
    """
    pending = list(dict.fromkeys(columns))
    while pending:
        present = [column for column in pending if column in table.cells]
        if not present:
            nested = [name for name, cells in table.cells.items() if nested_texts(cells)]
            choices = ", ".join(nested)
            advice = f"Give --unnest one of: {choices}." if nested else "Leave out --unnest."
            raise InputError(
                f'{table.path}: there is no column "{pending[0]}".'
                f"{did_you_mean(pending[0], table.cells)} The columns are: "
                f"{', '.join(table.cells)}.\n{advice}"
            )
        table = _side_by_side(table, [*present, *_companions(table.cells, present)])
        pending = [column for column in pending if column not in present]
    cells = table.cells.map(Cells().__getitem__).astype(object)
    return replace(table, cells=cells)


def without_lists(table: Table, columns: Collection[str], *, skips: bool) -> Table:
    """Refuse the rows that have several values in any of `columns`, or with `skips` reject them."""
    found = {name: texts for name in columns if (texts := nested_texts(table.cells[name]))}
    if not found:
        return table
    is_nested = np.any([table.cells[name].isin(texts) for name, texts in found.items()], axis=0)
    reason = f"it has several values in {' and '.join(found)}"
    bad_rows = [BadRow(line, reason) for line in table.cells.index[is_nested].unique()]
    if not skips or is_nested.all():
        options = " ".join(f"--unnest {name}" for name in found)
        refuse_bad_rows(table.path, bad_rows, f"To read each of them, add {options}")
    kept = table.cells[~table.cells.index.isin(table.cells.index[is_nested])]
    return replace(table, cells=kept, bad_rows=table.bad_rows + bad_rows)


def refuse_nested_grades(table: Table, chosen: str | None) -> None:
    """Name `--unnest` if the grades, which no column holds, may be inside a column's cells."""
    holders = {
        name: cells.index[cells.isin(texts)][0]
        for name, cells in table.cells.items()
        if (chosen is None or chosen.startswith(f"{name}_")) and (texts := nested_texts(cells))
    }
    if holders:
        column = max(holders, key=lambda name: np.count_nonzero(table.cells[name]))
        raise InputError(
            f"{table.path}, line {holders[column]}: no column holds the relevance, and {column} "
            f"has several values. The columns are: {', '.join(table.cells)}.\nName a column with "
            f"--column relevance=NAME, or if the grades are among them, add --unnest {column}"
        )


def _parsed(text: str) -> Any:
    """The list or object in a cell, as JSON or Python writes it. Any other text stays as it is."""
    if text.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return JSON.decode(text)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            value = ast.literal_eval(text)
            # Python would read NumPy's ['a' 'b'] as ['ab'].
            if repr(value).replace(" ", "") == text.replace(" ", ""):
                return json.loads(json.dumps(value))
    return text


def _is_unreadable(value: Any) -> bool:
    """Whether a cell that `_parsed` has left as text begins like a list of texts or objects."""
    return isinstance(value, str) and value.startswith(('["', "['", "[{"))


def nested_texts(cells: pd.Series) -> list[str]:
    """The distinct cells that hold a list, or an object of several fields."""
    texts = set(cells.to_numpy())
    values = {text: _parsed(text) for text in texts if text.startswith(("[", "{"))}
    return [
        text
        for text, value in values.items()
        if _is_unreadable(value)
        or isinstance(value, list)
        or (isinstance(value, dict) and len(value) > 1)
    ]


def _companions(cells: pd.DataFrame, columns: list[str]) -> Iterator[str]:
    """The columns of lists whose names continue one of `columns`, as `votes.users` does `votes`."""
    prefixes = tuple(f"{column}_" for column in columns)
    for name, texts in cells.items():
        if name.startswith(prefixes) and name not in columns:
            values = [_parsed(text) for text in texts.unique() if text]
            if values and all(isinstance(value, list) for value in values):
                yield name


def _side_by_side(table: Table, columns: list[str]) -> Table:
    """Make a row of the lists' first items, one of their second items, and so on.

    A row whose lists are empty stays, with blanks, so that it is counted as unjudged.
    """
    others, bad_rows = table.cells.drop(columns=columns), []
    records: list[dict[str, str]] = []
    repeats = np.zeros(len(others), np.int64)
    for row, (line, *texts) in enumerate(table.cells[columns].itertuples(name=None)):
        values = {name: _parsed(text) for name, text in zip(columns, texts, strict=True) if text}
        lists = {name: each if isinstance(each, list) else [each] for name, each in values.items()}
        if reason := _problem(values, lists):
            bad_rows.append(BadRow(line, reason))
            continue
        items = [dict(zip(lists, each, strict=True)) for each in zip(*lists.values(), strict=True)]
        place = f"{table.path}, line {line}"
        records += (record_cells(item, None, place) for item in items or [{}])
        repeats[row] = len(items) or 1
    if not records:
        refuse_bad_rows(table.path, bad_rows, "Give --unnest only lists that belong together.")
    names = list(dict.fromkeys(name for record in records for name in record)) or columns
    check_shape(table.path, len(records), len(names) + len(others.columns))
    cells = others.iloc[np.arange(len(others)).repeat(repeats)]
    if taken := [name for name in names if name in cells]:
        raise InputError(
            f'{table.path}: --unnest makes a column "{taken[0]}", and the file has one already.\n'
            f"Give that one another name, as in --rename {taken[0]}=other_{taken[0]}"
        )
    added = {name: [record.get(name, "") for record in records] for name in names}
    cells = pd.concat([cells, pd.DataFrame(added, cells.index, dtype=object)], axis="columns")
    note = f"Unnested {', '.join(columns)}, so {len(others)} rows make {len(cells)}."
    return replace(
        table, cells=cells, bad_rows=table.bad_rows + bad_rows, notes=[*table.notes, note]
    )


def _problem(values: dict[str, Any], lists: dict[str, list[Any]]) -> str | None:
    """Why a row's lists cannot be read side by side, or None if they can."""
    for name, value in values.items():
        if _is_unreadable(value):
            return f"the list in {name} is written neither as JSON nor as Python writes one"
    if len(set(map(len, lists.values()))) > 1:
        lengths = ", ".join(f"{name} has {len(items)}" for name, items in lists.items())
        return f"its lists differ in length: {lengths}"
    return None
