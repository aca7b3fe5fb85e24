"""`--stack`: a wide table, with several columns of grades, as one row for each grade."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from relctx_files.errors import InputError
from relctx_files.tables import Table, no_column_error, snake_case
from relctx_studies.importing.codes import shared_codes

STACKED_GRADES = "stacked grades"
"""The column that holds the grades. It has a space, so no header in snake case can equal it."""
MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Stack:
    """The headers of the columns of grades, and the name of the context that tells them apart."""

    context: str
    headers: list[str]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read an option such as `phase=before,after`."""
        name, _, listed = text.partition("=")
        return cls.of(name, listed.split(","))

    @classmethod
    def of(cls, name: str, headers: list[str]) -> Self:
        stack = cls(snake_case(name), [header.strip() for header in headers])
        columns = stack.columns
        if not (stack.context and columns and all(columns)) or len(set(columns)) < len(columns):
            raise InputError(
                "--stack needs the name of a new context, and different columns of grades.\n"
                "Write it as in --stack phase=before,after"
            )
        return stack

    @property
    def columns(self) -> list[str]:
        return list(map(snake_case, self.headers))


def stack_grades(table: Table, stack: Stack) -> Table:
    """Repeat each row once for each column of grades. The repeats keep the row's line number."""
    for header, column in zip(stack.headers, stack.columns, strict=True):
        if column not in table.cells:
            raise no_column_error(table.path, header, "--stack", table.cells)
    if (shared := shared_codes([(table, column) for column in stack.columns])) is None:
        table = table.with_codes(stack.columns)
    others, repeats = table.cells.drop(columns=stack.columns), len(stack.columns)
    if stack.context in others:
        raise InputError(
            f'{table.path}: it has a column "{stack.context}" already.\n'
            "Give --stack a new name before its = sign."
        )
    if others.size * repeats > MOST_CELLS:
        raise InputError(
            f"{table.path}: stacked, it would be past the limit of {MOST_CELLS:,} cells.\n"
            "Stack fewer columns, or remove those that the study does not need."
        )
    cells = others.iloc[np.arange(len(others)).repeat(repeats)].copy()
    cells[stack.context] = np.tile(np.array(stack.headers, object), len(others))
    cells[STACKED_GRADES] = table.cells[stack.columns].to_numpy(object).ravel()
    note = (
        f"Stacked {repeats} columns of grades as {stack.context}, so {len(others)} lines make "
        f"{len(cells)} rows."
    )
    codes = {**table.codes, STACKED_GRADES: shared or {}}
    return replace(table, cells=cells, notes=[*table.notes, note], codes=codes)
