"""The TOML file of `--mapping`, which says what the fields and events of a log mean."""

import os
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import load, snake_case
from relctx_files.tables.table import as_text

ACTIONS = ("click", "bookmark", "unbookmark")
_FIELDS = ("participant", "session", "time", "page")
_REQUIRED = ("page", "click", "bookmark")
_PRESETS = ("searchx",)


@dataclass(frozen=True)
class LogMapping:
    """The contents of a mapping file. `contexts` gives the field that holds each context."""

    name: str
    fields: dict[str, str]
    """The field that holds each of participant, session, time and page, if the log has it."""
    contexts: dict[str, str]
    conditions: dict[str, dict[str, list[str]]]
    """For each action, the values that some fields of an event must have."""

    @property
    def all_fields(self) -> set[str]:
        tested = (field for condition in self.conditions.values() for field in condition)
        return {*self.fields.values(), *self.contexts.values(), *tested}


def read_mapping(path: PathLike) -> LogMapping:
    """Read and check a mapping file, or the built-in mapping of that name."""
    name = os.fspath(path)
    if not os.path.isfile(path) and (preset := name.lower().removesuffix(".toml")) in _PRESETS:
        text = files(__package__).joinpath(f"{preset}.toml").read_text("utf-8")
    elif os.path.isfile(path):
        text = load(path).text
    else:
        raise InputError(f"{name}: no such file.\nGive --mapping a TOML file, or searchx.")
    try:
        settings = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name}: this is not valid TOML: {error}.\nFix that line.") from None

    if problem := next(_problems(settings), None):
        raise InputError(
            f"{name}: {problem}.\nA mapping names the fields {', '.join(_FIELDS)}, and has the "
            "tables [click], [bookmark], [unbookmark] and [contexts]. See docs/logs.md."
        )
    fields = {role: settings[role] for role in _FIELDS if role in settings}
    contexts = {snake_case(key): field for key, field in settings.get("contexts", {}).items()}
    conditions = {key: dict(_conditions(settings[key], "")) for key in ACTIONS if key in settings}
    return LogMapping(name, fields, contexts, conditions)


def _problems(settings: dict[str, Any]) -> Iterator[str]:
    """Yield a description of each mistake in a mapping."""
    for key, value in settings.items():
        if key not in (*_FIELDS, *ACTIONS, "contexts"):
            yield f'"{key}" is not a setting'
        elif key in _FIELDS and not isinstance(value, str):
            yield f"{key} must be the name of a field, in quotes"
        elif key not in _FIELDS and not isinstance(value, dict):
            yield f"{key} must be a table, as in [{key}]"
        elif key in ACTIONS and not value:
            yield f"[{key}] is empty"
    for context, field in settings.get("contexts", {}).items():
        if not isinstance(field, str) or snake_case(context) in (*_FIELDS, "relevant", ""):
            yield f"the context {context} needs a name of its own, and a field in quotes"
    yield from (f"{key} is missing" for key in _REQUIRED if key not in settings)
    if "participant" not in settings and "session" not in settings:
        yield "it needs participant or session"


def _conditions(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each dotted field name with its allowed values.

    TOML reads `meta.action = "add"` as a nested table, which is flattened again here.
    """
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _conditions(value, f"{prefix}{key}.")
        else:
            yield prefix + key, list(map(as_text, value if isinstance(value, list) else [value]))
