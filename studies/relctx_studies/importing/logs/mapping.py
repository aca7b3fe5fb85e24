"""The TOML file of `--mapping`, which says what the fields and events of a log mean."""

import os
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import chain
from typing import Any, Self

from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import load, snake_case
from relctx_files.tables.cells import as_text

ACTIONS = ("click", "bookmark", "unbookmark")
_FIELDS = ("participant", "session", "time", "page")
_REQUIRED = ("page", "click", "bookmark")
_PRESETS = ("searchx",)

Condition = dict[str, list[str]]
"""The values that some fields of an event must have."""


@dataclass(frozen=True)
class LogMapping:
    """The contents of a mapping file."""

    name: str
    fields: dict[str, str]
    """The field that holds each of participant, session, time and page, if the log has it."""
    contexts: dict[str, list[str]]
    """The fields that may hold each context. The first that the log has is used."""
    conditions: dict[str, list[Condition]]
    """For each action, the conditions of which an event must meet one."""

    @property
    def all_fields(self) -> set[str]:
        conditions = chain.from_iterable(self.conditions.values())
        return set(self.fields.values()).union(*self.contexts.values(), *conditions)

    def with_contexts(self, fields: list[str]) -> Self:
        """Make a context of each of these fields that the mapping does not use."""
        used = {*map(snake_case, self.all_fields), *self.fields}
        added = {field: [field] for field in fields if field not in used}
        return replace(self, contexts=added | self.contexts)


def is_preset(name: str) -> bool:
    """Whether a name is that of a built-in mapping, such as "searchx"."""
    return name.lower() in _PRESETS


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
    except RecursionError:
        raise InputError(f"{name}: it is nested too deeply.\nSee docs/formats.md.") from None

    if problem := next(_problems(settings), None):
        raise InputError(
            f"{name}: {problem}.\nA mapping names the fields {', '.join(_FIELDS)}, and has the "
            "tables [click], [bookmark], [unbookmark] and [contexts]. See docs/formats.md."
        )
    fields = {role: settings[role] for role in _FIELDS if role in settings}
    contexts = {
        snake_case(key): _as_list(given) for key, given in settings.get("contexts", {}).items()
    }
    conditions = {
        action: list(map(_condition, _as_list(settings[action])))
        for action in ACTIONS
        if action in settings
    }
    return LogMapping(name, fields, contexts, conditions)


def _problems(settings: dict[str, Any]) -> Iterator[str]:
    """Yield a description of each mistake in a mapping."""
    for key, value in settings.items():
        if key not in (*_FIELDS, *ACTIONS, "contexts"):
            yield f'"{key}" is not a setting'
        elif key in _FIELDS and not isinstance(value, str):
            yield f"{key} must be the name of a field, in quotes"
        elif key not in _FIELDS:
            tables = _as_list(value) if key in ACTIONS else [value]
            if not all(isinstance(table, dict) for table in tables):
                yield f"{key} must be a table, as in [{key}]"
            elif key in ACTIONS and not (tables and all(map(_condition, tables))):
                yield f"[{key}] is empty"
    for context, given in settings.get("contexts", {}).items():
        are_fields = given and all(isinstance(field, str) for field in _as_list(given))
        if not are_fields or snake_case(context) in (*_FIELDS, "relevant", ""):
            yield f"the context {context} needs a name of its own, and a field in quotes"
    yield from (f"{key} is missing" for key in _REQUIRED if key not in settings)
    if "participant" not in settings and "session" not in settings:
        yield "it needs participant or session"


def _condition(table: dict[str, Any]) -> Condition:
    """Give each dotted field name its allowed values.

    TOML reads `meta.action = "add"` as a nested table, which is flattened again here.
    """
    condition, pending = {}, list(table.items())
    while pending:
        field, value = pending.pop(0)
        if isinstance(value, dict):
            pending += ((f"{field}.{key}", inner) for key, inner in value.items())
        else:
            condition[field] = list(map(as_text, _as_list(value)))
    return condition


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
