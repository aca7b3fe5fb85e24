"""The kinds of value that a study file's keys take."""

from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    model_validator,
)
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from relctx.arguments import LARGEST_COUNT, as_names

UNKNOWN_KEY = "unknown_key"


class Table(BaseModel):
    """A table of the file. The docstring of each field is what an editor shows for its key."""

    model_config = ConfigDict(
        strict=True, extra="forbid", frozen=True, use_attribute_docstrings=True
    )

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        """pydantic would refuse them too, but without the keys that could have been meant."""
        known = cls.known_keys()
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise PydanticCustomError(UNKNOWN_KEY, "unknown key", {"key": key, "known": known})
        return given


class _OneOrSeveral:
    """Marks a list whose brackets may be left out if it has one item."""

    def __get_pydantic_core_schema__(self, kind: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(_as_list, handler(kind))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        several = handler(schema)
        return {"anyOf": [several["items"], several]}


def one_of(names: Iterable[str]) -> GetPydanticSchema:
    """Marks text that must be one of some names, which the code declares elsewhere."""
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(list(names)))


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _at_commas(value: object) -> object:
    return as_names("value", value) if isinstance(value, str) else value


def _as_text(value: object) -> object:
    return str(value) if type(value) in (int, float) else value


_Item = TypeVar("_Item")

Several = Annotated[list[_Item], _OneOrSeveral()]
Words = Annotated[str, Field(pattern=r"\S")]
"""Text that is not blank."""
Name = Annotated[Words, BeforeValidator(_as_text, json_schema_input_type=str | float)]
"""A column, a group or a grade. One that is a number needs no quotes."""
NameList = Annotated[Several[Name], BeforeValidator(_at_commas)]
"""A list, or one text with commas between the names, as on the command line."""
NameOrBlank = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | float)]
Count = Annotated[int, Field(ge=1, le=LARGEST_COUNT)]
Seed = Annotated[int, Field(ge=0, le=2**63 - 1)]
