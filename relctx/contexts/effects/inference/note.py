"""What a reader must know about a result, as a code and its values. It is worded where shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Note:
    code: str
    values: dict[str, Any] = field(default_factory=dict)
    """Numbers, texts and lists of texts, which JSON can hold."""


class CannotTest(Exception):
    """The judgements cannot answer a question, for the reason that `notes` give."""

    def __init__(self, code: str, *, also: Sequence[Note] = (), **values: Any) -> None:
        super().__init__(code)
        self.notes = [Note(code, values), *also]
