"""ARFF files, read as Weka reads them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache

import numpy as np
import pandas as pd

from relctx.learning.arrays import Floats
from relctx_files.errors import InputError
from relctx_files.tables import TableFile
from relctx_files.tables.sizes import check_shape, most_cells

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}]|[^\s,{}%'"]+|['"]""")
_SPECIAL = re.compile(r"""['"%{}]""")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_START = re.compile(r"(?>(?:\s*%[^\n]*)*)\s*@(?:relation|attribute)\b", re.IGNORECASE)
_MISSING = "?"


class _Malformed(Exception):
    """A fault in the current line. `read_arff` adds the file's name and the line number."""


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    """The type: numeric, nominal, string or date."""
    values: dict[str, int]
    codes: dict[str, int] = field(default_factory=dict)
    """The code of each nominal token seen so far, with any quotation marks."""

    def number(self, token: str) -> float:
        """Convert a cell to a number: its value, its category's code, or its timestamp."""
        if token == _MISSING:
            return math.nan
        text = _unquoted(token)
        if self.kind == "string":
            return self.values.setdefault(text, len(self.values))
        try:
            if self.kind == "nominal":
                return self.codes.setdefault(token, self.values[text])
            if self.kind == "date":
                date = datetime.fromisoformat(text)
                return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
            if not math.isinf(number := float(text)) and "_" not in text:
                return number
        except (KeyError, ValueError):
            pass
        wanted = {"nominal": "one of its declared values", "date": "an ISO date"}
        raise _Malformed(
            f'"{text}" in {self.name} is not {wanted.get(self.kind, "a finite number")}'
        )


def is_arff(file: TableFile) -> bool:
    return ".arff" in file.name.lower().rpartition("/")[2] or (
        file.is_text and bool(_START.match(file.text))
    )


def read_arff(file: TableFile) -> pd.DataFrame:
    """Read an ARFF file. Nominal and string attributes become categorical columns."""
    attributes: list[_Attribute] = []
    names: set[str] = set()
    rows: list[Floats] | None = None
    line = filled = 0
    try:
        for line, text in enumerate(file.text.split("\n"), 1):  # noqa: B007
            if not (tokens := _tokens(text)):
                continue
            keyword = tokens[0].lower()
            if rows is not None:
                rows.append(np.array(_row(tokens, attributes), np.float64))
                filled += len(tokens)
                if len(rows) * len(attributes) > most_cells(filled):
                    raise _too_many_cells(file, len(attributes), most_cells(filled))
            elif keyword == "@attribute":
                attributes.append(_attribute(tokens[1:], names))
                names.add(attributes[-1].name)
                check_shape(file.name, 0, len(attributes))
            elif keyword == "@data" and attributes:
                rows = []
            elif keyword != "@relation":
                raise _Malformed(
                    f'"{tokens[0]}" stands where @relation, @attribute or @data should'
                )
        if not rows:
            raise _Malformed("the file ends without any rows after @data")
    except _Malformed as error:
        raise InputError(f"{file.name}, line {line}: {error}.\nCorrect that line.") from None
    return pd.DataFrame(dict(_columns(attributes, np.array(rows, np.float64))))


def _too_many_cells(file: TableFile, attributes: int, limit: int) -> InputError:
    return InputError(
        f"{file.name}: written out in full, its rows of {attributes:,} attributes are past the "
        f"limit of {limit:,} cells.\nKeep fewer attributes or rows."
    )


def _tokens(text: str) -> list[str]:
    """Split a line at commas and spaces, and drop its comment. A trailing comma does no harm."""
    if not _SPECIAL.search(text):
        return text.replace(",", " ").split()
    tokens = [token for token in _TOKEN.findall(text) if token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise _Malformed("a quotation mark is not closed")
    return tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), token[1:-1])


def _attribute(tokens: list[str], earlier: set[str]) -> _Attribute:
    if len(tokens) < 2:
        raise _Malformed("an attribute needs a name and a type")
    name, kind = _unquoted(tokens[0]), tokens[1].lower()
    if name in earlier:
        raise _Malformed(f"the attribute {name} is declared twice")
    if kind == "{":
        values = list(map(_unquoted, tokens[2:-1]))
        if tokens[-1] != "}" or len(set(values)) < len(values):
            raise _Malformed(f"the values of {name} must differ, and end with }}")
        return _Attribute(name, "nominal", {value: number for number, value in enumerate(values)})
    if kind not in ("numeric", "real", "integer", "string", "date"):
        raise _Malformed(f'the type "{tokens[1]}" is not numeric, string, date or a list in braces')
    return _Attribute(name, kind if kind in ("string", "date") else "numeric", {})


def _row(tokens: list[str], attributes: list[_Attribute]) -> list[float]:
    """Read a dense or sparse row. A weight in braces may follow it, but must be 1."""
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        if tokens[-2] not in ("1", "1.0"):
            raise _Malformed("the row has a weight, which these models cannot use")
        tokens = tokens[:-3]
    if tokens[0] != "{":
        if len(tokens) != len(attributes):
            raise _Malformed(f"it has {len(tokens)} values for {len(attributes)} attributes")
        return [
            each.codes[token] if token in each.codes else each.number(token)
            for each, token in zip(attributes, tokens, strict=True)
        ]

    if tokens[-1] != "}" or len(tokens) % 2:
        raise _Malformed("a sparse row must be pairs of a position and a value, in braces")
    row, previous = [0.0] * len(attributes), -1
    for position, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not position.isdecimal() or not previous < int(position) < len(attributes):
            raise _Malformed(f"the position {position} is out of order, or past the last attribute")
        previous = int(position)
        row[previous] = attributes[previous].number(token)
    return row


def _columns(attributes: list[_Attribute], rows: np.ndarray) -> Iterator[tuple[str, object]]:
    kind_of = cache(pd.CategoricalDtype)  # Many attributes have the same values.
    for attribute, column in zip(attributes, rows.T, strict=True):
        if attribute.kind in ("nominal", "string"):
            codes = np.where(column < len(attribute.values), column, -1).astype(np.int64)
            kind = kind_of(tuple(attribute.values))
            yield attribute.name, pd.Categorical.from_codes(codes, dtype=kind)
        else:
            yield attribute.name, column
