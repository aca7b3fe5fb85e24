"""Finding a table's header: below any title, above any further header rows, or nowhere."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

from relctx_files.errors import InputError
from relctx_files.tables.table import Table, snake_case

TOP_ROWS = 200
"""The number of rows, not counting empty ones, from which the header is found."""

_NAMED_WITHIN = 30
"""The number of rows in which the expected headers are looked for."""
_END_COLUMNS = 25
"""A wide row is compared with others in this many columns at each of its ends."""

_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,:/ T+-]*(?:[eE][-+]?\d+|Z)?")
_MISSING = ("", "?", "na", "n/a", "nan", "null")
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:\s*["']([^"']*)""")
_QUALTRICS_TITLES = {"startdate", "enddate", "recordeddate", "responseid", "ipaddress"}
_QUALTRICS_OLD_TITLES = {"responseset", "externaldatareference", "emailaddress"}
_QUALTRICS_OLD_COLUMN = re.compile(r"v\d+")
_QUALTRICS_QUESTION = re.compile(r"q\d+(?:_\w+)?")
_SURVEY_MONKEY_TITLES = {"Response", "Open-Ended Response"}

Row = tuple[int, list[str]]
"""The number of the line on which a row begins, and its cells."""


class Layout(NamedTuple):
    """What the caller knows about a table before it is read."""

    expected: Collection[str]
    """Headers that the table probably has, in snake case."""
    is_matrix: bool = False
    """Whether headers are kept as typed. They may then be numbers, repeat, or lack the first."""
    has_header: bool = True
    keeps_lists: bool = False
    """Whether a list of one value stays a list, so that it can be unnested like the longer ones."""


class _Likeness(NamedTuple):
    """How many cells of a row are like or unlike the cells below them."""

    recurring: int
    """Cells whose text occurs again in their column."""
    same_kind: int
    """Other cells that are a number above numbers, or a URL above URLs."""
    unlike: int
    """Words above numbers or URLs, and texts that are not among their column's few values."""


def kind_of(cell: str) -> Literal["number", "url", "text"]:
    """Classify a cell roughly. A date or a time counts as a number."""
    if _NUMBER.fullmatch(cell):
        return "number"
    return "url" if "://" in cell else "text"


def header_score(cells: Iterable[str], expected: Collection[str]) -> int:
    """Count the expected headers in a row, up to two, which is enough to identify the header.

    A number does not count, because any row of data could hold it.
    """
    if not expected:
        return 0
    names = set(map(snake_case, cells)).intersection(expected)
    return min(2, sum(not name.isdecimal() for name in names))


def find_header(top: Sequence[Row], layout: Layout) -> int:
    """Return the position of the header among the top rows, or of the first row if it has none.

    The header is the first row with two expected names. Failing that, the shapes of the rows show
    where the titles end, and one expected name can move the header from there.
    """
    if layout.has_header and _is_old_qualtrics([cells for _, cells in top[:2]]):
        return 0
    first = _below_titles(top)
    if not layout.has_header:
        # A short first row may be data, so only lines with a single cell are taken for titles.
        return next((n for n in range(first) if sum(map(bool, top[n][1])) > 1), first)
    named = []
    for position, (_, cells) in enumerate(top[:_NAMED_WITHIN]):
        score = header_score(cells, layout.expected)
        if score == 2:
            return position
        if score == 1 and (position <= first or _holds_names(top, position)):
            named.append(position)
    if first in named:
        return first
    later = [position for position in named if position > first]
    if later or not named or _holds_names(top, first):
        return later[0] if later else first
    return named[-1]


def refuse_data_as_header(path: str, top: Sequence[Row], expected: Collection[str]) -> None:
    """Raise `InputError` if the first of these rows is like the others, and so is no header."""
    line, cells = top[0]
    names = [cell for cell in cells if cell]
    is_numbered = any(names == [str(n + base) for n in range(len(names))] for base in (0, 1))
    values = {cell for _, row in top[1:] if row != cells for cell in row[: len(cells)]}
    if is_numbered or header_score(set(names) - values, expected):
        return
    if _further_headers(cells, [row for _, row in top[1:3]]):
        return
    recurring, same_kind, unlike = _likeness(top, 0)
    compared = min(len(names), 2 * _END_COLUMNS)
    if 2 * recurring > compared or (recurring + same_kind and not unlike):
        raise InputError(
            f"{path}, line {line}: this row is like the rows below it, and seems to be no header.\n"
            "If the file has no header, add one. For the main table of import or compare, you can "
            "instead give --no-header, and name columns by their position from 1."
        )


def without_further_headers(table: Table) -> Table:
    """Move the question texts and ids that survey tools put below the header to `titles`."""
    count = _further_headers(list(table.cells.columns), table.cells.iloc[:2].to_numpy().tolist())
    if not count:
        return table
    titles = {
        column: [found[1] if (found := _IMPORT_ID.match(cell)) else cell for cell in cells]
        for column, cells in table.cells.iloc[:count].to_dict("list").items()
    }
    note = f"The header of {table.path} runs on to line {table.cells.index[count - 1]}."
    return replace(table, cells=table.cells.iloc[count:], notes=[*table.notes, note], titles=titles)


def title_note(header_line: int) -> str:
    return f"The table begins on line {header_line}; the lines above it are not read."


def _further_headers(header: list[str], rows: list[list[str]]) -> int:
    """Count those of the two `rows` below a header that Qualtrics or SurveyMonkey adds to it."""
    for count, cells in enumerate(rows, 1):
        if any(map(_IMPORT_ID.match, cells)):
            return count
    if not rows:
        return 0
    columns = list(map(snake_case, header))
    names = [column.replace("_", "") for column in columns]
    titles = [snake_case(cell).replace("_", "") for cell in rows[0]]
    repeated = {name for name, title in zip(names, titles, strict=False) if name == title}
    is_qualtrics = (
        repeated & _QUALTRICS_TITLES
        or len(_QUALTRICS_TITLES.intersection(titles)) > 1
        or _is_old_qualtrics([header, rows[0]])
        or (repeated and _asks_questions(columns, rows[0]))
    )
    is_survey_monkey = not rows[0][0] and _SURVEY_MONKEY_TITLES.intersection(rows[0])
    return 1 if is_qualtrics or (is_survey_monkey and "respondentid" in names) else 0


def _is_old_qualtrics(rows: list[list[str]]) -> bool:
    """Whether the first of two rows has V1, V2 and so on, above Qualtrics' names for them."""
    return len(rows) > 1 and any(
        _QUALTRICS_OLD_COLUMN.fullmatch(name.lower())
        and title.lower() in _QUALTRICS_TITLES | _QUALTRICS_OLD_TITLES
        for name, title in zip(*rows, strict=False)
    )


def _asks_questions(columns: list[str], cells: list[str]) -> bool:
    """Whether the table has columns named like Q1, and each holds several words in this row."""
    pairs = zip(columns, cells, strict=False)
    texts = [cell for column, cell in pairs if _QUALTRICS_QUESTION.fullmatch(column)]
    return bool(texts) and all(" " in text for text in texts)


def _below_titles(top: Sequence[Row]) -> int:
    """Return the position of the first row that is not a title.

    A title fills at most half of the columns that the table's rows usually fill. A wider row is a
    title too if it has gaps or stands apart, and a row of names follows it.
    """
    body = [cells for _, cells in top[len(top) // 2 :]]
    filled = Counter(j for cells in body for j in _end_columns(cells) if cells[j])
    usual = [j for j, count in filled.items() if 2 * count > len(body)]

    def gaps(position: int) -> int:
        cells = top[position][1]
        # The first column often has no name, because it numbers the rows.
        return sum(j >= len(cells) or not cells[j] for j in usual if j > 0)

    wide = [position for position in range(len(top)) if 2 * gaps(position) < len(usual)]
    for position, following in pairwise(wide[:_NAMED_WITHIN]):
        stands_apart = top[following][0] > top[position][0] + 1
        if not gaps(position) and not (stands_apart and _is_compact(top[following:])):
            break
        if not gaps(following) and _holds_names(top, following):
            return following
    return wide[0] if wide else 0


def _is_compact(rows: Sequence[Row]) -> bool:
    """Whether no empty line lies between the first two rows."""
    return len(rows) > 1 and rows[1][0] == rows[0][0] + 1


def _holds_names(top: Sequence[Row], position: int) -> bool:
    """Whether a row is plainly unlike the rows below it, as a header is."""
    recurring, same_kind, unlike = _likeness(top, position)
    compared = min(sum(map(bool, top[position][1])), 2 * _END_COLUMNS)
    return recurring + same_kind == 0 and 2 * unlike >= compared


def _likeness(top: Sequence[Row], position: int) -> _Likeness:
    cells = top[position][1]
    below = [row for _, row in top[position + 1 :] if row != cells]
    recurring = same_kind = unlike = 0
    for j in _end_columns(cells):
        column = [row[j] for row in below if j < len(row) and row[j].lower() not in _MISSING]
        if not column or cells[j].lower() in _MISSING:
            continue
        [(kind, _)] = Counter(map(kind_of, column)).most_common(1)
        if cells[j] in column:
            recurring += 1
        elif kind != "text" and kind_of(cells[j]) == kind:
            same_kind += 1
        elif kind != "text" or 2 * len(set(column)) <= len(column):
            unlike += 1
    return _Likeness(recurring, same_kind, unlike)


def _end_columns(cells: list[str]) -> list[int]:
    positions = range(len(cells))
    return sorted({*positions[:_END_COLUMNS], *positions[-_END_COLUMNS:]})
