"""Deciding which columns of a table of judgements are stored, and in which role."""

from collections.abc import Collection
from dataclasses import replace

from relctx_files.tables import Table, no_column_error, snake_case
from relctx_studies.importing.options import Options
from relctx_studies.importing.personal.removal import (
    columns_repeating,
    e_mail_columns,
    personal_ids,
    with_addresses_hidden,
    with_pseudonyms,
    without_personal_data,
)
from relctx_studies.importing.roles import (
    CONTEXT_HEADERS,
    OTHER_PARTICIPANT_HEADERS,
    RESPONSE_HEADERS,
    find_roles,
    guess_participant,
)


def assign_columns(
    table: Table, options: Options, page_columns: Collection[str] = ()
) -> tuple[Table, dict[str, str], dict[str, str]]:
    """Return the table without its personal data, and the column of each role.

    The roles come in two parts: those whose columns are no contexts, and those whose columns stay
    contexts. The latter are the topic, the query, and a participant such as `WorkerId`.
    `page_columns` are those of `--page-features`, which `--keep` may name too.
    """
    roles, notes = find_roles(table, options.columns), list(table.notes)
    known = dict.fromkeys([*table.cells, *page_columns])
    for name in options.keep:
        if snake_case(name) not in known:
            raise no_column_error(table.path, name, "--keep", known)
    is_unknown = "participant" not in roles and "participant" not in options.columns
    guessed = guess_participant(_without_joined_addresses(table), roles) if is_unknown else None
    context_roles = {role: roles.pop(role) for role in CONTEXT_HEADERS if role in roles}
    if guessed:
        stays_context = guessed in OTHER_PARTICIPANT_HEADERS or guessed in RESPONSE_HEADERS
        (context_roles if stays_context else roles)["participant"] = guessed
        notes.append(
            f"The column {guessed} is taken for the participant. If it holds something else, "
            "import with --column participant="
        )
    table = _without_people(replace(table, notes=notes), roles, context_roles, options)
    return table, roles, context_roles


def _without_joined_addresses(table: Table) -> Table:
    """The addresses in a joined table may be anyone's, so they do not stand for the judges."""
    joined = table.cells[[name for name in table.origins if name in table.cells]]
    return replace(table, cells=table.cells.drop(columns=e_mail_columns(joined)))


def _without_people(
    table: Table, roles: dict[str, str], context_roles: dict[str, str], options: Options
) -> Table:
    """Leave out the personal columns, and give pseudonyms to the participants and the sessions."""
    kept = set(map(snake_case, options.keep))
    if roles["relevance"] not in kept:
        table = with_addresses_hidden(table, roles["relevance"])
    units = roles | context_roles
    participant, session = units.get("participant"), units.get("session")
    ids: dict[str, list[str]] = {}
    repeats = []
    if participant and participant not in kept:
        ids[participant] = personal_ids(table, participant, is_participant=True)
        repeats = columns_repeating(table, participant, ids[participant])
    if session and session not in kept and session != participant:
        ids[session] = (
            list(filter(None, table.cells[session].unique()))
            if session in repeats
            else personal_ids(table, session, is_participant=False)
        )
    kept.update(ids, roles.values(), map(snake_case, options.features))
    if options.stack:
        kept.add(options.stack.context)
    return with_pseudonyms(without_personal_data(table, kept, units, repeats), ids)
