"""Which column of a judgement table plays which role."""

from collections.abc import Collection, Mapping

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.tables import Table, no_column_error, snake_case
from relctx_studies.grouping.participants import DOUBTFUL_HEADERS, ID_WORDS, PEOPLE
from relctx_studies.importing.personal.removal import e_mail_columns
from relctx_studies.importing.reshaping.stacking import STACKED_GRADES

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
TOPIC_HEADERS = ("topic", "topic_id", "qid", "query_id")
CONTEXT_HEADERS = {"topic": TOPIC_HEADERS, "query": ("query",)}
"""The roles whose columns stay contexts. The first header that a table has plays the role."""
OTHER_PARTICIPANT_HEADERS = frozenset(
    [*PEOPLE, *DOUBTFUL_HEADERS, "participant_private_id", "participant_public_id"]
    + [person + gap + word for person in PEOPLE for gap in ("", "_") for word in ID_WORDS]
) - {"subject_name", "subjectname"}
"""Headers that name the participant in a table that has none of `HEADERS["participant"]`."""
RESPONSE_HEADERS = ("response_id", "responseid")
_OTHER_SOURCES = (
    "A log of clicks needs --qrels, a log of events --mapping, and a table with several columns "
    "of grades --stack."
)


def expected_headers(chosen: Mapping[str, str]) -> set[str]:
    """The headers by which a table of judgements is recognised, including those of `--column`."""
    usual = {name for names in HEADERS.values() for name in names}
    return usual | {snake_case(name) for name in chosen.values() if name}


def columns_for(role: str, table: Table, chosen: Mapping[str, str]) -> list[str]:
    """The columns that could play a role: the one chosen for it, else those with its headers."""
    taken = set(map(snake_case, chosen.values()))
    if role in chosen:
        return [column for column in table.cells if column == snake_case(chosen[role])]
    if role in CONTEXT_HEADERS:
        return [name for name in CONTEXT_HEADERS[role] if name in table.cells and name not in taken]
    return [column for column in table.cells if column in HEADERS[role] and column not in taken]


def find_roles(table: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    """Map each role to its column. A blank name in `chosen` means that the role has no column."""
    columns = list(table.cells.columns)
    roles = {role: snake_case(name) for role, name in chosen.items() if name}
    for role, name in chosen.items():
        if role not in (known := HEADERS | CONTEXT_HEADERS):
            raise InputError(f'"{role}" is not a role.\nGive --column one of: {", ".join(known)}.')
        if name and roles[role] not in columns:
            raise no_column_error(table.path, name, f"--column {role}=", columns)
    if STACKED_GRADES in columns:
        roles["relevance"] = STACKED_GRADES

    for role in HEADERS:
        found = columns_for(role, table, chosen)
        if role in chosen or role in roles or not found:
            continue
        if role == "participant" and found[0] in ("user", "user_id"):
            found += _other_judges(table, found[0], roles.values())
        if len(found) > 1:
            raise InputError(
                f"{table.path}: the columns {' and '.join(found)} could each hold the {role}.\n"
                f"Choose one, as in --column {role}={found[0]}."
            )
        roles[role] = found[0]
    for role in CONTEXT_HEADERS:
        if found := columns_for(role, table, chosen):
            roles[role] = found[0]

    for role, alternative in (("page", "url"), ("relevance", "relevance")):
        if role not in roles and alternative not in roles:
            usual = dict.fromkeys(HEADERS[role] + HEADERS[alternative])
            raise InputError(
                f"{table.path}: no column holds the {role}. Its columns are: {', '.join(columns)}."
                f"\nName it with --column {role}=NAME, or give it one of the headers "
                f"{', '.join(usual)}. {_OTHER_SOURCES}"
            )
    return roles


def _other_judges(table: Table, user: str, taken: Collection[str]) -> list[str]:
    """Columns such as `assessor` that vary within most users, who may then only have searched."""
    people = OTHER_PARTICIPANT_HEADERS.difference(DOUBTFUL_HEADERS, HEADERS["participant"], taken)
    return [
        name
        for name, cells in table.cells.items()
        if name in people
        and name not in table.origins
        and cells.mask(cells == "").groupby(table.cells[user].to_numpy()).nunique().median() > 1
    ]


def guess_participant(table: Table, roles: Mapping[str, str]) -> str | None:
    """The column that must hold the participant, in a table without one of the usual headers.

    A header such as `WorkerId` decides. If several such columns disagree, none is taken, and the
    analyses ask. Without one, a survey's responses or e-mail addresses stand for the people.
    """
    cells = table.cells
    free = [name for name in cells if name not in roles.values()]
    page = roles.get("page", roles.get("url"))
    named = [name for name in free if name in OTHER_PARTICIPANT_HEADERS and cells[name].any()]
    plain = [name for name in named if name not in DOUBTFUL_HEADERS]
    if found := plain or [name for name in named if _holds_people(cells, name, page)]:
        return found[0] if _agree(cells[found]) else None

    addresses = e_mail_columns(cells[free])
    for name in free:
        if name in RESPONSE_HEADERS and (
            cells[name].str.startswith("R_").any() or _holds_people(cells, name, page)
        ):
            # One person may have responded several times, which only a complete address shows.
            responses = cells[name].nunique()
            fewer = (each for each in addresses if cells[each].nunique() < responses)
            return next((each for each in fewer if cells[each].all()), name)
    if not _agree(cells[addresses]):
        raise InputError(
            f"{table.path}: the columns {' and '.join(addresses)} could each hold the participant."
            f"\nChoose one, as in --column participant={addresses[0]}, or give --column "
            "participant= if no column says who judged."
        )
    return next(iter(addresses), None)


def _agree(columns: pd.DataFrame) -> bool:
    """Whether all the columns divide the rows in the same way."""
    numbers = [pd.factorize(cells)[0] for _, cells in columns.items()]
    return all((other == numbers[0]).all() for other in numbers[1:])


def _holds_people(cells: pd.DataFrame, column: str, page: str | None) -> bool:
    """Whether a column holds ids, which have digits, and one of them judges several pages."""
    ids = [text for text in cells[column].unique() if text]
    if set(ids) <= {"0", "1"} or 2 * sum(any(map(str.isdigit, text)) for text in ids) <= len(ids):
        return False
    return page is None or bool(cells[page].groupby(cells[column].to_numpy()).nunique().max() > 1)
