"""The key of a join. It is either certain from the two tables, or the user is asked for it."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, NoReturn

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.tables import Table, no_column_error, snake_case
from relctx_studies.grouping.participants import DOUBTFUL_HEADERS
from relctx_studies.importing.joins.questionnaires import bookkeeping_columns
from relctx_studies.importing.roles import (
    HEADERS,
    OTHER_PARTICIPANT_HEADERS,
    TOPIC_HEADERS,
    columns_for,
)
from relctx_studies.values import spelling_key, without_padding

Keys = Mapping[str, str]
"""The joined table's column for each key column of the judgements."""

_KEY_ROLES = ("participant", "session", "page")
_NEVER_KEYS = ("time", "relevance")
"""A questionnaire's own timestamp or rating is unrelated to that of a judgement."""
ID_HEADERS = [name for role in _KEY_ROLES for name in HEADERS[role]]
_SYNONYMS = (
    OTHER_PARTICIPANT_HEADERS.difference(DOUBTFUL_HEADERS).union(HEADERS["participant"]),
    {*HEADERS["session"]},
    {*HEADERS["page"], "url"},
    {*TOPIC_HEADERS, "query", "task", "task_id"},
)
_CLEAR_HEADERS = {name for names in _SYNONYMS for name in names}
"""Headers that say what they identify, and so mean the same in both tables."""
_VAGUE_HEADER = re.compile(r"_?id|pk|key|code|no|nr|num|number|n|x|row(?:_\w+)?|idx|v1|[pu]id")
"""A header that could identify anything."""
_ROW_NUMBERS = re.compile(r"column_\d+|unnamed_\d+|index")


class _Link(NamedTuple):
    """A column of each table, with the distinct values that each has."""

    left: str
    right: str
    left_values: set[str]
    right_values: set[str]

    @property
    def fit(self) -> float:
        """The share of all their values that both columns have."""
        shared = self.left_values & self.right_values
        return len(shared) / max(1, len(self.left_values | self.right_values))


def named_keys(table: Table, other: Table, on: Keys) -> Keys:
    """The keys that `--on` names."""
    for side, names, where in ((table, on.keys(), "before"), (other, on.values(), "after")):
        for name in names:
            if snake_case(name) not in side.cells:
                raise no_column_error(side.path, name, f"--on, {where} its = sign,", side.cells)
    return {snake_case(left): snake_case(right) for left, right in on.items()}


def certain_keys(table: Table, other: Table, chosen: Mapping[str, str]) -> Keys:
    """The columns that the tables share. Raise `InputError` if they may not be the key."""
    keys = _shared(table, other, chosen)
    if not keys:
        ask(table, other, chosen, f"it shares no column with {table.path}")
    needed = _needed(table, other, keys)
    if _CLEAR_HEADERS.isdisjoint(needed) or any(map(_VAGUE_HEADER.fullmatch, needed.values())):
        _refuse_coincidence(table, other, needed, chosen)
    if needed != keys:
        is_lost = _is_found(table, other, needed) & ~_is_found(table, other, keys)
        if is_lost.any():
            raise InputError(
                f"{table.path}, line {is_lost.idxmax()}: {other.path} has a row with this "
                f"{', '.join(needed)}, but with another "
                f"{' or '.join(name for name in keys if name not in needed)}.\n"
                f"If that is no part of the key, add {as_options(needed)}\n"
                f"If it is, add {as_options(keys)}"
            )
    return keys


def ask(table: Table, other: Table, chosen: Mapping[str, str], doubt: str) -> NoReturn:
    """Refuse the join, and suggest the two columns whose values agree best."""
    advice = "Make the values of the key agree, and name it after --join with --on LEFT=RIGHT."
    for left, right, *_ in _links(table, other, chosen)[:1]:
        advice = f"The values of {left} and {right} agree best. If they are the key, add "
        advice += as_options({left: right})
    raise InputError(
        f"{other.path}: {doubt}.\nThe judgements' columns are: {', '.join(table.cells)}\n"
        f"This table's are: {', '.join(other.cells)}\n{advice}"
    )


def further_key(table: Table, other: Table, keys: Keys, chosen: Mapping[str, str]) -> Keys:
    """The keys with one more pair of columns, if a pair gives each row a key of its own."""
    for left, right, *_ in _links(table, other, chosen):
        is_new = left not in keys and right not in keys.values()
        if is_new and not other.cells.duplicated([*keys.values(), right]).any():
            return {**keys, left: right}
    return keys


def as_options(keys: Keys) -> str:
    return " ".join(f"--on {left}={right}" for left, right in keys.items())


def key_values(table: Table, other: Table, keys: Keys) -> tuple[pd.Series, pd.Series]:
    """The key of each row of each table as one text, or NA if part of it is blank."""
    left_values, right_values = [], []
    for left, right in keys.items():
        left_spellings, right_spellings = _spellings(table.cells[left], other.cells[right])
        left_values.append(table.cells[left].map(left_spellings).tolist())
        right_values.append(other.cells[right].map(right_spellings).tolist())

    def as_texts(parts: list[list[str]], side: Table) -> pd.Series:
        texts = ["\t".join(row) if all(row) else None for row in zip(*parts, strict=True)]
        return pd.Series(texts, side.cells.index, object)

    return as_texts(left_values, table), as_texts(right_values, other)


def _spellings(*columns: pd.Series) -> list[dict[str, str]]:
    """For each column, the form in which each of its texts is compared. Pages keep their case.

    007, 7 and 7.0 are one key, unless a column itself has two of them.
    """
    is_exact = any(cells.name in (*HEADERS["page"], "url") for cells in columns)
    forms = [
        {text: text if is_exact else spelling_key(text) for text in cells.unique()}
        for cells in columns
    ]
    numbers = [{text: without_padding(key) for text, key in form.items()} for form in forms]
    pairs = zip(forms, numbers, strict=True)
    is_safe = all(len(set(form.values())) == len(set(bare.values())) for form, bare in pairs)
    can_match = not set(numbers[0].values()).isdisjoint(numbers[1].values())
    return numbers if is_safe and can_match else forms


def _is_found(table: Table, other: Table, keys: Keys) -> pd.Series:
    left_values, right_values = key_values(table, other, keys)
    return left_values.isin(right_values.dropna())


def _possible_keys(side: Table, chosen: Mapping[str, str]) -> list[str]:
    """The columns that could be a key. A mostly blank one, as of comments, could not."""
    never = {name for role in _NEVER_KEYS for name in columns_for(role, side, chosen)}
    never.update(bookkeeping_columns(side), filter(_ROW_NUMBERS.fullmatch, side.cells))
    never.update(side.cells.columns[(side.cells == "").mean() > 0.5].difference(ID_HEADERS))
    return [name for name in side.cells if name not in never]


def _shared(table: Table, other: Table, chosen: Mapping[str, str]) -> Keys:
    """The columns that have the same name, or the same role, as `user` and `user_id` do."""
    possible = set(_possible_keys(other, {}))
    keys = {name: name for name in _possible_keys(table, chosen) if name in possible}
    for role in _KEY_ROLES:
        left, right = columns_for(role, table, chosen), columns_for(role, other, {})
        if len(left) == len(right) == 1 and left[0] not in keys and right[0] not in keys:
            keys[left[0]] = right[0]
    return keys


def _needed(table: Table, other: Table, keys: Keys) -> Keys:
    """The keys, less those that neither have a clear header nor tell the table's rows apart."""
    needed = dict(keys)
    doubtful = [name for name in keys if keys[name] not in _CLEAR_HEADERS and len(keys) > 1]
    doubtful.sort(
        key=lambda name: (
            not _VAGUE_HEADER.fullmatch(name),
            _is_found(table, other, {name: keys[name]}).sum(),
        )
    )
    for name in doubtful:
        rest = [right for left, right in needed.items() if left != name]
        if rest and not other.cells[[*rest, keys[name]]].drop_duplicates().duplicated(rest).any():
            del needed[name]
    return needed


def _refuse_coincidence(table: Table, other: Table, keys: Keys, chosen: Mapping[str, str]) -> None:
    """Raise `InputError` if a key such as `id` may mean one thing here and another there.

    It may if it only numbers the judgements, if the tables are linked as well in another way, or
    if the other table has a row for each participant.
    """
    links = _links(table, other, chosen)
    people = columns_for("participant", table, chosen)
    for key in (link for link in links if keys.get(link.left) == link.right):
        if key.right in _CLEAR_HEADERS:
            continue
        numbers_rows = (
            bool(_VAGUE_HEADER.fullmatch(key.left))
            and key.left not in people
            and len(key.left_values) == table.cells.index.nunique()
            and all(map(str.isdecimal, key.left_values))
        )
        for rival in links:
            is_comparable = rival.fit >= key.fit or (
                numbers_rows and (rival.left in people or rival.left_values <= rival.right_values)
            )
            lists_people = (
                rival.left in people
                and set(people).isdisjoint(keys)
                and rival.fit > 0.5
                and len(rival.right_values) == len(other.cells)
            )
            if lists_people or (is_comparable and _is_rival(rival, keys)):
                raise InputError(
                    f"{other.path}, line {other.cells.index[0]}: its {rival.right} could be the "
                    f"judgements' {rival.left}, so {key.left} may mean something else in each "
                    f"table.\nName the key after --join: {as_options({rival.left: rival.right})}\n"
                    f"If {key.left} does mean the same in both, add {as_options(keys)}"
                )
        if numbers_rows and key.fit < 1:
            raise InputError(
                f"{table.path}, line {table.cells.index[0]}: its {key.left} numbers the rows, and "
                f"may mean something else in {other.path}.\nIf it means the same, add "
                f"{as_options(keys)}\nIf not, give --on the two columns that do."
            )


def _is_rival(link: _Link, keys: Keys) -> bool:
    """Whether the link is another reading of a vague header than the one that `keys` make."""
    if keys.get(link.left) == link.right:
        return False
    if _VAGUE_HEADER.fullmatch(link.right):
        return link.left not in keys and (
            link.right in keys.values() or link.left in _CLEAR_HEADERS
        )
    is_vague_key = link.left in keys and _VAGUE_HEADER.fullmatch(link.left) is not None
    return is_vague_key and link.right in _CLEAR_HEADERS and link.right not in keys.values()


def _links(table: Table, other: Table, chosen: Mapping[str, str]) -> list[_Link]:
    """The pairs of columns that have values in common, with the likeliest key first."""

    def values(side: Table, names: Iterable[str]) -> dict[str, set[str]]:
        return {
            name: {
                without_padding(spelling_key(text)) for text in side.cells[name].unique() if text
            }
            for name in names
        }

    right_values = values(other, _possible_keys(other, {}))
    links = [
        _Link(left, right, left_values, right_values[right])
        for left, left_values in values(table, _possible_keys(table, chosen)).items()
        for right in right_values
        if not left_values.isdisjoint(right_values[right]) and not _name_other_things(left, right)
    ]
    people = {*columns_for("participant", table, chosen), *OTHER_PARTICIPANT_HEADERS}
    return sorted(
        links, key=lambda link: (-len(link.right_values) * link.fit, link.left not in people)
    )


def _name_other_things(*headers: str) -> bool:
    """Whether the headers plainly differ in meaning, as `session` and `user` do."""
    return sum(not names.isdisjoint(headers) for names in _SYNONYMS) > 1
