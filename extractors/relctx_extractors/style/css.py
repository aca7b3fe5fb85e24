"""CSS text as tinycss2's tokens and declarations, and the limits on a page's CSS."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2

from relctx_files.errors import Unreadable

WINDOW_WIDTH = 1280
WINDOW_HEIGHT = 800

MAX_RULES = 200_000
MAX_CHARACTERS = 8_000_000
"""The most rules and characters in a page's stylesheets together. `data:` URLs are not counted."""
MAX_NESTING = 32
"""The greatest depth of rules, of brackets, of imports, and of variables that use each other."""

FOREIGN_PREFIXES = ("-moz-", "-ms-", "-o-", "-khtml-")
"""The prefixes of other browsers' extensions, which are invalid in Chromium."""

Token = Any
"""One of tinycss2's component values."""

_DATA_URL = re.compile(r"""data:[\w/+;=.-]{0,80},[\w+/=%]*+""")
_LONG_INTEGER = re.compile(r"(?<![\d.])\d{600,}+(?!\.)")


class Undecidable(Exception):
    """A value may be valid in a browser, but cannot be worked out without one."""


class Declaration(NamedTuple):
    name: str
    value: list[Token]
    important: bool


def check_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise Unreadable(f"it is longer than the limit of {MAX_CHARACTERS:,} characters")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise Unreadable(f"it is nested deeper than the limit of {MAX_NESTING} levels")


def count_characters(text: str) -> int:
    """Return the length of some CSS, without the content of its `data:` URLs."""
    return len(text) - sum(found.end() - found.start() for found in _DATA_URL.finditer(text))


def tokenise(text: str) -> list[Token]:
    """Return the tokens of some CSS. Raise `Unreadable` if it is past the limits."""
    if len(text) > MAX_CHARACTERS:
        check_characters(count_characters(text))
    try:
        tokens: list[Token] = tinycss2.parse_component_value_list(text, skip_comments=True)
    except ValueError:  # Python refuses an integer of thousands of digits, but not such a float.
        text = _LONG_INTEGER.sub(r"\g<0>.0", text)
        tokens = tinycss2.parse_component_value_list(text, skip_comments=True)
    if sum(map(text.count, "([{")) > MAX_NESTING:
        depth, level = 0, tokens
        while level := [inner for token in level for inner in inside(token)]:
            depth += 1
            check_nesting(depth)
    return tokens


def inside(token: Token) -> list[Token]:
    """Return the tokens between the brackets of a function or a block."""
    return token.arguments if token.type == "function" else getattr(token, "content", [])


def significant(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.type != "whitespace"]


def split_at_commas(tokens: Iterable[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.type == "literal" and token.value == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def keyword(token: Token) -> str:
    """Return an identifier in lower case, or "" for any other token."""
    return str(token.lower_value) if token.type == "ident" else ""


def function_name(token: Token) -> str:
    """Return a function's name in lower case, or "" for any other token."""
    return str(token.lower_name) if token.type == "function" else ""


def url_of(token: Token) -> str | None:
    """Return the address in `url()` or in a string."""
    if token.type in ("url", "string"):
        return str(token.value)
    if function_name(token) == "url":
        return next((part.value for part in token.arguments if part.type == "string"), None)
    return None


@lru_cache(maxsize=1024)
def declarations(block: str) -> list[Declaration]:
    """Return the declarations of a block without nested rules, or of a `style` attribute."""
    return [
        Declaration(
            node.name if node.name.startswith("--") else node.lower_name,
            significant(node.value),
            node.important,
        )
        for node in tinycss2.parse_declaration_list(tokenise(block), skip_whitespace=True)
        if node.type == "declaration"
    ]
