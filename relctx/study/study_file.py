"""Reading a study file, and naming its mistakes by their lines."""

import hashlib
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from relctx.output.text import listed, uncapitalised
from relctx.study.lines import Place, line_of, written_part
from relctx.study.messages import keys_in, with_keys
from relctx.study.specification import Specification
from relctx.study.values import UNKNOWN_KEY
from relctx_files.errors import InputError, MachineError, did_you_mean
from relctx_files.paths import PathLike, printable
from relctx_warehouse.connection import WarehouseError

DEFAULT_NAME = "study.toml"
MOST_BYTES = 2**17

_NAMES_SHOWN = 30
_EXPECTED = {
    "string_type": "text in quotes",
    "string_pattern_mismatch": "some text",
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "list_type": "a list in [ ]",
    "dict_type": 'a table, as in { name = "value" }',
    "model_type": "one table of keys",
}
"""What a value must be, for those of pydantic's errors that are worded for programmers."""


class Mistake(InputError):
    """An error that names its place in the study file."""


@dataclass(frozen=True)
class Source:
    """The text of a study file, which can tell where a mistake is."""

    path: Path
    text: str
    document: dict[str, Any]

    def mistake(self, place: Place, message: str) -> Mistake:
        line = line_of(self.text, place)
        return Mistake(f"{printable(self.path)}{f', line {line}' if line else ''}: {message}")

    def unknown(self, place: Place, kind: str, name: str, known: Collection[str]) -> Mistake:
        """The mistake of naming a key, a column or a group that does not exist."""
        choices = listed(list(dict.fromkeys(known)), _NAMES_SHOWN)
        advice = f"There are: {choices}." if known else "The file gives none."
        hint = did_you_mean(name, known)
        return self.mistake(place, f'there is no {kind} "{name}".{hint}\n{advice}')

    def require(self, place: Place, kind: str, name: str, known: Collection[str]) -> None:
        if name not in known:
            raise self.unknown(place, kind, name, known)

    @contextmanager
    def blaming(self, place: Place, other_names: Mapping[str, str] = {}) -> Iterator[None]:
        """Make a command's errors name keys, and the line of the likeliest one below `place`.

        `other_names` gives the key of each option that has another name there.
        """
        try:
            yield
        except (Mistake, MachineError, WarehouseError):
            raise
        except InputError as error:
            message = str(error)
            culprit = self._culprit(place, message)
            raise self.mistake(culprit, with_keys(message, other_names)) from None

    def _culprit(self, place: Place, message: str) -> Place:
        """The value that a message quotes, else the first key whose flag it names, else `place`."""
        place, table = written_part(self.document, place)
        if not isinstance(table, dict):
            return place
        keys = [key for key in keys_in(message) if key in table]
        cause = message.partition("\n")[0]
        for key in keys or table:
            for steps, text in _texts(table[key], (key,)):
                if f'"{text}"' in cause:
                    return (*place, *steps)
        return (*place, *keys[:1])

    def explained(self, error: ErrorDetails) -> Mistake:
        """One of pydantic's errors, in the file's terms."""
        place, context = error["loc"], error.get("ctx", {})
        if error["type"] == UNKNOWN_KEY:
            return self.unknown((*place, context["key"]), "key", context["key"], context["known"])
        if error["type"] == "missing":
            return self.mistake(place, f"the key `{place[-1]}` is missing.\nAdd it to this table.")
        steps, _ = written_part(self.document, place)
        key = next(step for step in reversed(steps) if isinstance(step, str))
        if error["type"] == "literal_error":
            kind = "key" if place[-1] == "[key]" else f"value of `{key}` called"
            known = re.findall("'(.*?)'", context["expected"])
            return self.unknown(place, kind, str(error["input"]), known)
        if expected := _EXPECTED.get(error["type"]):
            return self.mistake(place, f"`{key}` has the wrong kind of value.\nGive {expected}.")
        reason = uncapitalised(error["msg"]).replace(" after validation", "")
        return self.mistake(place, f"`{key}` is wrong: {reason}.\nCorrect its value.")


@dataclass(frozen=True)
class StudyFile(Source):
    """A study file whose keys and kinds of value are right."""

    says: Specification
    checksum: str
    """The SHA-256 of its bytes."""

    @classmethod
    def read(cls, given: PathLike) -> Self:
        """Read a study file, or the one in a folder."""
        path = Path(given, DEFAULT_NAME) if Path(given).is_dir() else Path(given)
        content = _content(path)
        source = _parsed(path, content)
        try:
            says = Specification.model_validate(source.document)
        except ValidationError as error:
            raise source.explained(_most_telling(error.errors())) from None
        return cls(path, source.text, source.document, says, hashlib.sha256(content).hexdigest())

    @property
    def folder(self) -> Path:
        return self.path.parent


def _content(path: Path) -> bytes:
    if not path.is_file():
        hint = did_you_mean(path.name, [other.name for other in path.parent.glob("*.toml")])
        raise InputError(
            f"{printable(path)}: there is no study file here.{hint}\n`relctx init` writes one."
        )
    if path.stat().st_size > MOST_BYTES:
        raise InputError(
            f"{printable(path)}: it is past the limit of {MOST_BYTES // 2**10} KiB for a study "
            "file.\nGive a study file, such as `relctx init` writes."
        )
    return path.read_bytes()


def _parsed(path: Path, content: bytes) -> Source:
    name = printable(path)
    try:
        text = content.decode("utf-8-sig")
        return Source(path, text, tomllib.loads(text))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Mistake(f"{name}, line {line}: this is not UTF-8.\nSave the file as UTF-8.") from None
    except RecursionError:
        raise Mistake(f"{name}: it is nested too deeply.\nSee docs/study-file.md.") from None
    except ValueError as error:
        raise Mistake(
            f"{name}: this is not valid TOML: {error}.\nText stands in double quotes, and a path "
            "with backslashes in single ones."
        ) from None


def _most_telling(errors: list[ErrorDetails]) -> ErrorDetails:
    """The first error. A value that may be of two kinds has one for each, and the deeper tells."""
    key = errors[0]["loc"][:3]
    return max((each for each in errors if each["loc"][:3] == key), key=lambda e: len(e["loc"]))


def _texts(value: object, place: Place) -> Iterator[tuple[Place, str]]:
    """Every key and single value inside a value, with its place."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield (*place, key), key
            yield from _texts(inner, (*place, key))
    elif isinstance(value, list):
        for position, inner in enumerate(value):
            yield from _texts(inner, (*place, position))
    else:
        yield place, str(value)
