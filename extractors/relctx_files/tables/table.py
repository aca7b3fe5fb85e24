"""A table of text cells, which is what every file format is read into."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, Self

import pandas as pd

from relctx_files.errors import InputError, did_you_mean

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


class BadRow(NamedTuple):
    line: int
    reason: str


@dataclass(frozen=True)
class Table:
    """A table as it was read, with the rows that could not be read and notes for the user."""

    path: str
    cells: pd.DataFrame
    """The cells, stripped, indexed by line number, under snake-case headers. A blank is ""."""
    bad_rows: list[BadRow]
    notes: list[str]
    titles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each column's other names: its cells in further header rows, or its variable label."""
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each column that shows value labels, the code behind each label, from the lowest code."""
    origins: Mapping[str, str] = field(default_factory=dict)
    """For each column that was joined to the table, the file that it came from."""

    @classmethod
    def of_records(
        cls,
        path: str,
        records: Mapping[int, Mapping[str, str]],
        bad_rows: list[BadRow],
        notes: list[str],
    ) -> Self:
        """Build a table from each line's cells by header. A record may lack some headers."""
        cells = pd.DataFrame(list(records.values()), list(records), dtype=object)
        return cls(path, cells.where(cells.notna(), ""), bad_rows, notes)

    def with_codes(self, columns: Collection[str]) -> Self:
        """Put the codes in place of the value labels in `columns`, where numbers are needed."""
        coded = {
            column: self.cells[column].map({"": "", **codes}).astype(object)
            for column, codes in self.codes.items()
            if column in columns
        }
        others = {column: codes for column, codes in self.codes.items() if column not in coded}
        return replace(self, cells=self.cells.assign(**coded), codes=others) if coded else self

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Give columns the new names that `names` maps them to."""
        return replace(
            self,
            cells=self.cells.rename(columns=names),
            titles={names.get(column, column): each for column, each in self.titles.items()},
            codes={names.get(column, column): each for column, each in self.codes.items()},
        )


@lru_cache(maxsize=4096)
def snake_case(header: str) -> str:
    """Normalise a header: "Page ID" and "pageId" both become "page_id"."""
    words = _WORD_START.sub(" ", unicodedata.normalize("NFC", header)).lower()
    kept = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in words)
    return "_".join("".join(kept).split())


def column_names(header: Sequence[str], place: str) -> list[str]:
    """Name the columns in snake case, and refuse a name that is repeated."""
    columns = [snake_case(cell) or f"column_{position}" for position, cell in enumerate(header, 1)]
    for column, count in Counter(columns).items():
        if count > 1:
            raise InputError(
                f'{place}: {count} columns are named "{column}".\n'
                "Give each column a name of its own."
            )
    return columns


def empty_error(path: str) -> InputError:
    return InputError(f"{path}: the file is empty.\nGive a table with a header and rows.")


def no_column_error(path: str, name: str, option: str, columns: Iterable[str]) -> InputError:
    """The error for an `option` that gives a `name` which is none of the `columns`."""
    by_position = " If it has no header, add --no-header." if name.isdigit() else ""
    return InputError(
        f'{path}: there is no column "{name}".{did_you_mean(name, columns)}\n'
        f"Give {option} one of: {', '.join(columns) or 'none'}.{by_position}"
    )


def refuse_bad_rows(path: str, bad_rows: list[BadRow], advice: str) -> None:
    """Raise `InputError` if there are bad rows, listing the first five and then the `advice`."""
    if bad_rows:
        listed = [f"{path}, line {line}: {reason}." for line, reason in sorted(bad_rows)[:5]]
        if len(bad_rows) > 5:
            listed.append(f"{len(bad_rows) - 5} more rows are bad too.")
        raise InputError("\n".join([*listed, advice]))
