"""Whether media queries and `@supports` conditions hold in Chromium's 1280 x 800 window."""

import operator
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby

from relctx_extractors.style.color_values import parse_color
from relctx_extractors.style.css import (
    FOREIGN_PREFIXES,
    WINDOW_HEIGHT,
    WINDOW_WIDTH,
    Token,
    Undecidable,
    function_name,
    keyword,
    significant,
    split_at_commas,
    tokenise,
)
from relctx_extractors.style.lengths import pixels
from relctx_extractors.style.selectors import is_valid_selector
from relctx_extractors.style.three_valued_logic import Truth, all_hold, any_holds, negate

_LENGTHS = {
    "width": WINDOW_WIDTH,
    "height": WINDOW_HEIGHT,
    "device-width": WINDOW_WIDTH,
    "device-height": WINDOW_HEIGHT,
}
_NUMBERS = {
    **_LENGTHS,
    "aspect-ratio": WINDOW_WIDTH / WINDOW_HEIGHT,
    "device-aspect-ratio": WINDOW_WIDTH / WINDOW_HEIGHT,
    "resolution": 1,
    "-webkit-device-pixel-ratio": 1,
    "-webkit-transform-3d": 1,
    "color": 8,
    "color-index": 0,
    "monochrome": 0,
    "grid": 0,
}
_KEYWORDS = {
    "orientation": "landscape",
    "hover": "hover",
    "any-hover": "hover",
    "pointer": "fine",
    "any-pointer": "fine",
    "prefers-color-scheme": "light",
    "prefers-contrast": "no-preference",
    "prefers-reduced-motion": "reduce",
    "prefers-reduced-transparency": "no-preference",
    "forced-colors": "none",
    "color-gamut": "srgb",
    "dynamic-range": "standard",
    "display-mode": "browser",
    "overflow-block": "scroll",
    "overflow-inline": "scroll",
    "scripting": "none",
    "update": "fast",
}
"""With `_NUMBERS`, the media features of the browser that renders pages."""
_DOTS_PER_PIXEL = {"dppx": 1, "x": 1, "dpi": 96, "dpcm": 96 / 2.54}
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
_SUPPORTED = {
    "display": {"block", "contents", "flex", "flow-root", "grid", "inline-flex", "none"},
    "position": {"absolute", "fixed", "relative", "sticky"},
}
"""The values that sites most often ask `@supports` about, besides colours and variables."""

Test = Callable[[Token], Truth]


class _Malformed(Exception):
    """A condition breaks the grammar, so a browser ignores all that depends on it."""


@lru_cache(maxsize=1024)
def media_holds(queries: str) -> Truth:
    """Return whether a list of media queries holds. An empty list does."""
    return media_list_holds(significant(tokenise(queries)))


def media_list_holds(tokens: list[Token]) -> Truth:
    return any_holds(map(_query_holds, split_at_commas(tokens))) if tokens else True


def supports_holds(tokens: list[Token]) -> Truth:
    """Return whether Chromium supports what an `@supports` condition asks for."""
    try:
        return _condition(tokens, _supports_term)
    except _Malformed:
        return False


def _condition(tokens: list[Token], test: Test) -> Truth:
    """Evaluate `not A`, `A and B ...` or `A or B ...`, where `test` evaluates each term."""
    if len(tokens) == 2 and keyword(tokens[0]) == "not":
        terms, joiners = tokens[1:], {"not"}
    elif len(tokens) % 2:
        terms, joiners = tokens[::2], set(map(keyword, tokens[1::2])) or {"and"}
    else:
        raise _Malformed
    if any(term.type not in ("() block", "function") for term in terms):
        raise _Malformed
    if joiners == {"and"}:
        return all_hold(map(test, terms))
    if joiners == {"or"}:
        return any_holds(map(test, terms))
    if joiners == {"not"} and len(terms) == 1:
        return negate(test(terms[0]))
    raise _Malformed


def _query_holds(tokens: list[Token]) -> Truth:
    """Evaluate one media query.

    Within a query, None stands for a feature that Chromium does not have. As the standard says,
    a query that depends on one is false, even after `not`.
    """
    try:
        if any(keyword(token) not in ("", "not") for token in tokens[:2]) and keyword(tokens[0]):
            return bool(_typed_query(tokens))
        return bool(_condition(tokens, _media_term))
    except _Malformed:
        return False
    except Undecidable:
        return None


def _typed_query(tokens: list[Token]) -> Truth:
    """Evaluate a query that names a media type, such as `not print and (color)`."""
    modifier = keyword(tokens[0])
    if modifier in ("not", "only") and len(tokens) > 1:
        tokens = tokens[1:]
    holds: Truth = keyword(tokens[0]) in ("all", "screen")
    if len(tokens) > 1:
        if keyword(tokens[1]) != "and" or "or" in map(keyword, tokens):
            raise _Malformed
        holds = all_hold([holds, _condition(tokens[2:], _media_term)])
    return negate(holds) if modifier == "not" else holds


def _media_term(term: Token) -> Truth:
    if term.type == "function":
        return None
    tokens = significant(term.content)
    try:
        return _condition(tokens, _media_term)
    except _Malformed:
        pass  # The brackets hold a feature, not another condition.
    if len(tokens) == 1:
        value = (_NUMBERS | _KEYWORDS).get(keyword(tokens[0]))
        return None if value is None else value not in (0, "none", "no-preference")
    if len(tokens) > 2 and tokens[1] == ":":
        return _plain_feature(keyword(tokens[0]), tokens[2:])
    return _range_feature(tokens)


def _plain_feature(name: str, value: list[Token]) -> Truth:
    """Evaluate a feature such as `min-width: 600px`."""
    if name in _KEYWORDS:
        return keyword(value[0]) == _KEYWORDS[name]
    for prefix, sign in (("min-", ">="), ("max-", "<="), ("", "=")):
        feature = name.replace(prefix, "", 1)
        if prefix in name and feature in _NUMBERS:
            number = _number(feature, value)
            return None if number is None else _COMPARISONS[sign](_NUMBERS[feature], number)
    return None


def _range_feature(tokens: list[Token]) -> Truth:
    """Evaluate a feature such as `600px <= width < 90em`."""
    groups = [list(group) for _, group in groupby(tokens, lambda token: token in ("<", "=", ">"))]
    feature = next((name for name in map(keyword, tokens) if name in _NUMBERS), None)
    if feature is None or len(groups) not in (3, 5):
        return None
    signs = ["".join(token.serialize() for token in group) for group in groups[1::2]]
    sides = [
        _NUMBERS[feature] if keyword(group[0]) == feature else _number(feature, group)
        for group in groups[::2]
    ]
    known = [side for side in sides if side is not None]
    if len(known) < len(sides) or not _COMPARISONS.keys() >= set(signs):
        return None
    return all(_COMPARISONS[sign](known[i], known[i + 1]) for i, sign in enumerate(signs))


def _number(feature: str, value: list[Token]) -> float | None:
    """Return the value that a feature is compared with, or None if it does not fit the feature."""
    match [token.type for token in value]:
        case ["number", "literal", "number"] if value[1] == "/" and value[2].value:
            return float(value[0].value / value[2].value) if "aspect" in feature else None
        case ["number"]:
            needs_unit = feature == "resolution" or (feature in _LENGTHS and value[0].value)
            return None if needs_unit else float(value[0].value)
        case ["dimension"] if feature == "resolution":
            dots = _DOTS_PER_PIXEL.get(value[0].lower_unit)
            return dots and float(value[0].value / dots)
        case ["dimension"] if not value[0].unit.isalpha():  # A hack for old browsers: `0\0`.
            return None
        case ["dimension" | "function"] if feature in _LENGTHS:
            return pixels(value[0])
    return None


def _supports_term(term: Token) -> Truth:
    if function_name(term) == "selector":
        return is_valid_selector(term.arguments)
    if term.type == "function":
        return None
    tokens = significant(term.content)
    if len(tokens) > 1 and tokens[1] == ":":
        return _is_supported(keyword(tokens[0]), tokens[2:])
    return supports_holds(tokens)


def _is_supported(name: str, value: list[Token]) -> Truth:
    words = [name, *map(keyword, value)]
    if any(word.startswith(FOREIGN_PREFIXES) for word in words):
        return False
    if name.startswith("--") or "var" in map(function_name, value):
        return True
    if len(value) != 1:
        return None
    if name in ("color", "background-color"):
        try:
            return parse_color(value[0]) is not None
        except Undecidable:
            return None
    return True if words[1] in _SUPPORTED.get(name, ()) else None
