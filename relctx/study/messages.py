"""The commands' messages as the author of a study file needs them: with keys, and not flags."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

from relctx.study.specification import Specification

log = logging.getLogger("relctx")

_OF_PAIRS = {"column", "on", "rename", "stack", "derive", "order", "reference"}
"""The options of the form NAME=VALUE."""
_OF_LISTS = {"stack", "order"}
_SWITCHES = {"no_header", "skip_bad_rows", "judged_only", "render", "all", "thesis"}

_FLAG = r"(?<![\w-])--(?P<flag>[a-z]+(?:-[a-z]+)*)"
_PAIR = r" (?P<name>\w+)=(?P<value>\S*?)(?=[.,]?(?:\s|$))"
_QUOTED = r" '(?P<quoted>[^'\n]*)'"
_LAST_WORD = r" (?P<word>[\w:]*\w)(?=[.,]?$|[.,] )"
_BEFORE_EXAMPLE = ("as in ", "add ", "Add ")
_COMMAND = r"`relctx [^`]*`|relctx sql \"[^\"]*\""
_MENTION = re.compile(rf"{_COMMAND}|{_FLAG}(?:{_PAIR}|{_QUOTED}|{_LAST_WORD})?", re.MULTILINE)


@cache
def _keys() -> set[str]:
    """The keys of all the tables."""
    tables = Specification.model_json_schema()["$defs"].values()
    return {key for table in tables for key in table["properties"]}


def keys_in(message: str) -> list[str]:
    """The keys whose flags a message names."""
    flags = (found["flag"] for found in _MENTION.finditer(message) if found["flag"])
    return [flag.replace("-", "_") for flag in flags]


def with_keys(message: str, other_names: Mapping[str, str] = {}) -> str:
    """Write each flag as its key: `--column page=doc` becomes `column = { page = "doc" }`.

    A whole command that the message advises stays as it is.
    """

    def as_key(found: re.Match[str]) -> str:
        key = (found["flag"] or "").replace("-", "_")
        if not key or key not in _keys():
            return found[0]
        if found["name"] and key in _OF_PAIRS:
            value = found["value"].split(",") if key in _OF_LISTS else found["value"]
            return f"`{key} = {{ {found['name']} = {as_toml(value)} }}`"
        if found["quoted"] is not None:
            return f"`{key} = {as_toml(found['quoted'])}`"
        is_example = found.string.endswith(_BEFORE_EXAMPLE, 0, found.start())
        if found["word"] and is_example and key not in _SWITCHES:
            return f"`{key} = {as_toml(found['word'])}`"
        rest = found.string[found.end("flag") : found.end()]
        return (
            f"`{key} = true`{rest}" if key in _SWITCHES else f"`{other_names.get(key, key)}`{rest}"
        )

    return _MENTION.sub(as_key, message)


def as_toml(value: str | list[str]) -> str:
    """Text, or a list of texts. TOML escapes them as JSON does, and DEL too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


@contextmanager
def logging_with_keys(level: int = logging.INFO) -> Iterator[None]:
    """Reword what the commands log. Drop what is below `level`, and what was said already."""
    said: set[str] = set()

    def reword(record: logging.LogRecord) -> bool:
        message = with_keys(record.getMessage())
        record.msg, record.args = message, ()
        is_new = message not in said
        said.add(message)
        return is_new and record.levelno >= level

    log.addFilter(reword)
    try:
        yield
    finally:
        log.removeFilter(reword)
