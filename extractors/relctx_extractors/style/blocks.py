"""Cut a stylesheet at its braces.

tinycss2 would take longer over a page's stylesheets than everything else together. So a regular
expression finds where blocks begin and end, and tinycss2 reads only the parts that a feature needs.
"""

import re
from collections.abc import Iterator

_STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
"""A CSS string.

In this pattern and those below, no repetition of a possessive group may fail partway, because
Python 3.11.2 then matches wrongly. Atomic groups would be safe, but take memory for each
repetition.
"""
_BARE_URL = r"""\((?<=[uU][rR][lL]\()(?!\s*+["'])[^)]*+\)?"""
_COMMENT = r"/\*.*?(?:\*/|\Z)"
_OPAQUE = rf"{_STRING}|{_BARE_URL}|{_COMMENT}|\\.?|/"
"""The parts of a stylesheet in which a brace or a bracket has no meaning."""


def _parentheses(depth: int) -> str:
    """Return a pattern for parentheses. An unclosed one runs to the end, as in a browser."""
    inner = _parentheses(depth - 1) if depth else r"\("
    return rf"""\((?:[^()"'\\/]++|{_OPAQUE}|{inner})*+\)?"""


_UP_TO_BRACE = re.compile(
    rf"""((?:[^{{}}"'\\/(]++|{_OPAQUE}|{_parentheses(3)})*+)([{{}}]|\Z)""", re.DOTALL
)
_COMMENT_OR_STRING = re.compile(rf"({_STRING}|{_BARE_URL}|\\.)|{_COMMENT}", re.DOTALL)
_UP_TO_SEMICOLON = re.compile(
    rf"""(?:[^;"'\\/(]++|{_OPAQUE}|{_parentheses(3)})*+(?:;|\Z)""", re.DOTALL
)


def cut_at_braces(text: str) -> Iterator[tuple[str, str]]:
    """Yield each stretch of text without its comments, and the brace after it ("" at the end)."""
    for content, brace in _UP_TO_BRACE.findall(text):
        if "/*" in content:
            content = _COMMENT_OR_STRING.sub(lambda found: found[1] or " ", content)
        yield content, brace


def cut_at_semicolons(text: str) -> list[str]:
    """Return the declarations or statements in a text, each with its semicolon if it has one."""
    return [part for part in _UP_TO_SEMICOLON.findall(text) if part]
