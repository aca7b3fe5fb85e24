"""Which column of a judgement table plays which role."""

from collections.abc import Mapping

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.tables import Table, snake_case
from relctx_studies.importing.notes import Caution
from relctx_studies.importing.stacking import STACKED_GRADES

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
_PEOPLE = (
    *("participant", "user", "worker", "assessor", "annotator", "judge", "rater", "respondent"),
    *("searcher", "labeler", "labeller", "coder", "evaluator", "reviewer", "turker", "person"),
    *("subject", "subj", "student", "prolific", "mturk", "mturk_worker"),
)
_ID_WORDS = ("id", "pid", "no", "nr", "num", "number", "code", "name")
_DOUBTFUL_HEADERS = ("subject", "person", "student", "prolific", "mturk", "pid", "uid")
"""These may hold something else, such as a school subject, a yes or no, or a passage's id."""
OTHER_PARTICIPANT_HEADERS = frozenset(
    [*_PEOPLE, *_DOUBTFUL_HEADERS]
    + [person + gap + word for person in _PEOPLE for gap in ("", "_") for word in _ID_WORDS]
) - {"subject_name", "subjectname"}
"""Headers that name the participant in a table that has none of `HEADERS["participant"]`."""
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
            by_position = " If it has no header, add --no-header." if name.isdigit() else ""
            raise InputError(
                f'{table.path}: there is no column "{name}".\n{listed} '
                f"Name one of them in --column {role}=NAME.{by_position}"
            )
    if STACKED_GRADES in columns:
        roles["relevance"] = STACKED_GRADES

    for role in HEADERS:
        found = columns_for(role, table, chosen)
        if role in chosen or role in roles or not found:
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


def likely_participants(table: Table, roles: Mapping[str, str]) -> list[str]:
    """The columns without a role whose headers, such as `WorkerId`, suggest a participant."""
    free = [name for name in table.cells if name not in roles.values()]
    named = [name for name in free if name in OTHER_PARTICIPANT_HEADERS and table.cells[name].any()]
    page = roles.get("page", roles.get("url"))
    plain = [name for name in named if name not in _DOUBTFUL_HEADERS]
    return plain or [name for name in named if _holds_people(table.cells, name, page)]


def guess_participant(table: Table, roles: Mapping[str, str], notes: list[str]) -> str | None:
    """The column that must hold the participant, if there is one. A note is added to `notes`."""
    found = likely_participants(table, roles)
    if not found:
        return None
    numbers = [pd.factorize(table.cells[name])[0] for name in found]
    if any((other != numbers[0]).any() for other in numbers[1:]):
        notes.append(
            Caution(
                f"The columns {' and '.join(found)} could each hold the participant, so none is "
                f"taken for it. Choose one, as in --column participant={found[0]}."
            )
        )
        return None
    notes.append(
        f"The column {found[0]} is taken for the participant. If it holds something else, import "
        "with --column participant="
    )
    return found[0]


def _holds_people(cells: pd.DataFrame, column: str, page: str | None) -> bool:
    """Whether a column holds ids, which have digits, and one of them judges several pages."""
    ids = [text for text in cells[column].unique() if text]
    if set(ids) <= {"0", "1"} or 2 * sum(any(map(str.isdigit, text)) for text in ids) <= len(ids):
        return False
    return page is None or bool(cells[page].groupby(cells[column].to_numpy()).nunique().max() > 1)
