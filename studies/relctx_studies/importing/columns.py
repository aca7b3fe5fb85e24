"""Deciding which columns of a table of judgements are stored, and in which role."""

from dataclasses import replace

from relctx_files.tables import Table, snake_case
from relctx_studies.importing.options import Options
from relctx_studies.importing.personal import (
    harmless_columns,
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


def assign_columns(table: Table, options: Options) -> tuple[Table, dict[str, str], dict[str, str]]:
    """Return the table without its personal data, and the column of each role.

    The roles come in two parts: those whose columns are no contexts, and those whose columns stay
    contexts. The latter are the topic, the query, and a participant such as `WorkerId`.
    """
    roles, notes = find_roles(table, options.columns), list(table.notes)
    is_unknown = "participant" not in roles and "participant" not in options.columns
    guessed = guess_participant(table, roles) if is_unknown else None
    context_roles = {role: roles.pop(role) for role in CONTEXT_HEADERS if role in roles}
    kept = {*roles.values(), *map(snake_case, options.features), *harmless_columns(table)}
    if guessed:
        stays_context = guessed in OTHER_PARTICIPANT_HEADERS or guessed in RESPONSE_HEADERS
        (context_roles if stays_context else roles)["participant"] = guessed
        kept.add(guessed)
        notes.append(
            f"The column {guessed} is taken for the participant. If it holds something else, "
            "import with --column participant="
        )
    if options.stack:
        kept.add(options.stack.context)
    table = without_personal_data(replace(table, notes=notes), kept, context_roles.values())
    if participant := roles.get("participant", guessed):
        table = with_pseudonyms(table, participant)
    return table, roles, context_roles
