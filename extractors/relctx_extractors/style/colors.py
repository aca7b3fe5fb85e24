"""The body's text and background colours, named by the nearest basic HTML colour."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tinycss2 import color4

from relctx_extractors.markup.scan import Attributes
from relctx_extractors.style.cascade import root_styles
from relctx_extractors.style.css import Declaration, Rule, Token

Rgba = tuple[float, float, float, float]
"""Red, green and blue from 0 to 255, and opacity from 0 to 1."""

BASIC_COLORS = {
    "black": (0, 0, 0),
    "silver": (192, 192, 192),
    "gray": (128, 128, 128),
    "white": (255, 255, 255),
    "maroon": (128, 0, 0),
    "red": (255, 0, 0),
    "purple": (128, 0, 128),
    "fuchsia": (255, 0, 255),
    "green": (0, 128, 0),
    "lime": (0, 255, 0),
    "olive": (128, 128, 0),
    "yellow": (255, 255, 0),
    "navy": (0, 0, 128),
    "blue": (0, 0, 255),
    "teal": (0, 128, 128),
    "aqua": (0, 255, 255),
}
_BLACK: Rgba = (0, 0, 0, 1)
_WHITE: Rgba = (255, 255, 255, 1)
_CLEAR: Rgba = (0, 0, 0, 0)
_UNKNOWN: Rgba = (math.nan, math.nan, math.nan, 1)
_KEYWORDS = {"inherit", "unset", "initial", "revert"}
_MOST_VARIABLES = 32  # Substitutions in one value. Variables may refer to each other in a circle.


@dataclass(frozen=True)
class Colors:
    """None for a colour in a space that is not converted to RGB, such as `oklch()`."""

    foreground: str | None
    background: str | None


def body_colors(html: Attributes, body: Attributes, rules: list[Rule]) -> Colors:
    """CSS beats attributes. Text inherits from html, whose background shows through the body's."""
    html_style, body_style = root_styles(html, body, rules)
    html_variables = _variables(html_style)
    body_variables = html_variables | _variables(body_style)

    html_text = _styled(html_style, "color", html_variables, _BLACK) or _BLACK
    html_fill = _styled(html_style, "background-color", html_variables, _CLEAR) or _CLEAR
    text = _styled(body_style, "color", body_variables, html_text)
    fill = _styled(body_style, "background-color", body_variables, _CLEAR)

    fill = fill or _legacy_color(body.get("bgcolor", "")) or _CLEAR
    text = text or _legacy_color(body.get("text", "")) or html_text
    background = _over(fill, _over(html_fill, _WHITE))
    return Colors(nearest_basic(_over(text, background)), nearest_basic(background))


def _variables(style: list[Declaration]) -> dict[str, list[Token]]:
    return {name: value for name, value, _ in style if name.startswith("--")}


def _styled(
    style: list[Declaration], wanted: str, variables: Mapping[str, list[Token]], unset: Rgba
) -> Rgba | None:
    """The strongest valid value of a colour property, or None if no declaration sets it."""
    for name, written, _ in reversed(style):
        is_shorthand = name == "background" and wanted == "background-color"
        if name != wanted and not is_shorthand:
            continue
        value = _substitute(written, variables)
        if color := next(filter(None, map(_css_color, value)), None):
            return color
        is_keyword = any(t.type == "ident" and t.lower_value in _KEYWORDS for t in value)
        if is_shorthand or is_keyword or any(map(_is_variable, written)):
            return unset
    return None


def _is_variable(token: Token) -> bool:
    return bool(token.type == "function" and token.lower_name == "var")


def _substitute(value: list[Token], variables: Mapping[str, list[Token]]) -> list[Token]:
    """Replace each `var()` by its variable's value, or else by its fallback."""
    substitutions = iter(range(_MOST_VARIABLES))

    def expand(tokens: list[Token]) -> Iterator[Token]:
        for token in tokens:
            if token.type != "function":
                yield token
            elif not _is_variable(token):
                arguments = list(expand(token.arguments))
                yield type(token)(token.source_line, token.source_column, token.name, arguments)
            elif next(substitutions, None) is not None:
                parts = [part for part in token.arguments if part.type != "whitespace"]
                name = parts[0].serialize() if parts else ""
                yield from expand(variables.get(name, parts[2:]))

    return list(expand(value))


def _css_color(token: Token) -> Rgba | None:
    color = color4.parse_color(token)
    if color is None or isinstance(color, str):  # A string stands for `currentcolor`.
        return None
    try:
        channels = color.to("srgb").coordinates
    except NotImplementedError:
        return _UNKNOWN
    red, green, blue = (round(255 * min(max(channel or 0, 0), 1)) for channel in channels)
    return red, green, blue, color.alpha


def _legacy_color(value: str) -> Rgba | None:
    """HTML's rule for colour attributes, under which `bgcolor=ffcc00` needs no `#`."""
    value = value.strip()
    if not value or value.lower() == "transparent":
        return None
    if re.fullmatch(r"[a-zA-Z]+|#[0-9a-fA-F]{3}", value) and (named := _css_color(value)):
        return named
    digits = re.sub(r"[^0-9a-fA-F]", "0", value[:128].removeprefix("#")) or "0"
    length = math.ceil(len(digits) / 3)
    parts = [digits.ljust(3 * length, "0")[i * length :][:length][-8:] for i in range(3)]
    while len(parts[0]) > 2 and all(part.startswith("0") for part in parts):
        parts = [part[1:] for part in parts]
    red, green, blue = (int(part[:2], 16) for part in parts)
    return red, green, blue, 1


def _over(top: Rgba, bottom: Rgba) -> Rgba:
    opacity = top[3]
    if opacity == 1:
        return top
    red, green, blue = (opacity * top[i] + (1 - opacity) * bottom[i] for i in range(3))
    return red, green, blue, 1


def nearest_basic(color: Rgba) -> str | None:
    if math.isnan(color[0]):
        return None
    return min(BASIC_COLORS, key=lambda name: math.dist(BASIC_COLORS[name], color[:3]))
