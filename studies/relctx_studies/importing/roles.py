"""Which column of a judgement table plays which role."""

from collections.abc import Mapping

from relctx_files.errors import InputError
from relctx_files.tables import Table, snake_case

HEADERS = {
    "page": ("page", "file", "doc_id", "docno", "docid", "filename", "file_name"),
    "url": ("url",),
    "relevance": ("relevance", "relevant", "judgement", "judgment", "rating", "grade", "label"),
    "participant": ("participant", "user", "participant_id", "user_id"),
    "session": ("session", "session_id"),
    "time": ("time", "timestamp"),
    "session_start": ("session_start",),
    "session_end": ("session_end",),
}
_OTHER_SOURCES = "A log of clicks needs --qrels, and a log of events --mapping."


def expected_headers(chosen: Mapping[str, str]) -> set[str]:
    """The headers by which a table of judgements is recognised, including those of `--column`."""
    usual = {name for names in HEADERS.values() for name in names}
    return usual | {snake_case(name) for name in chosen.values() if name}


def columns_for(role: str, table: Table, chosen: Mapping[str, str]) -> list[str]:
    """The columns that could play a role: the one chosen for it, else those with its headers."""
    taken = set(map(snake_case, chosen.values()))
    if role in chosen:
        return [column for column in table.cells if column == snake_case(chosen[role])]
    return [column for column in table.cells if column in HEADERS[role] and column not in taken]


def find_roles(table: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    """Map each role to its column. A blank name in `chosen` means that the role has no column."""
    columns = list(table.cells.columns)
    listed = f"Its columns are: {', '.join(columns)}."
    roles = {role: snake_case(name) for role, name in chosen.items() if name}
    for role, name in chosen.items():
        if role not in HEADERS:
            raise InputError(
                f'"{role}" is not a role.\nGive --column one of: {", ".join(HEADERS)}.'
            )
        if name and roles[role] not in columns:
            raise InputError(
                f'{table.path}: there is no column "{name}".\n{listed} '
                f"Name one of them in --column {role}=NAME."
            )

    for role in HEADERS:
        found = columns_for(role, table, chosen)
        if role in chosen or not found:
            continue
        if len(found) > 1:
            raise InputError(
                f"{table.path}: the columns {' and '.join(found)} could each hold the {role}.\n"
                f"Choose one, as in --column {role}={found[0]}."
            )
        roles[role] = found[0]

    for role, alternative in (("page", "url"), ("relevance", "relevance")):
        if role not in roles and alternative not in roles:
            usual = dict.fromkeys(HEADERS[role] + HEADERS[alternative])
            raise InputError(
                f"{table.path}: no column holds the {role}. {listed}\n"
                f"Name it with --column {role}=NAME, or give it one of the headers "
                f"{', '.join(usual)}. {_OTHER_SOURCES}"
            )
    return roles
