"""The body's text and background colours, named by the nearest basic HTML colour."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from PIL import ImageColor
from tinycss2 import color4

from relctx_extractors.markup.scan import Attributes
from relctx_extractors.style.cascade import root_styles
from relctx_extractors.style.css import Declaration, Rule, Token, is_variable

Rgba = tuple[float, float, float, float]
"""Red, green and blue from 0 to 255, and opacity from 0 to 1."""

_BASIC_NAMES = (
    "black silver gray white maroon red purple fuchsia green lime olive yellow navy blue teal aqua"
)
BASIC_COLORS = {name: ImageColor.getrgb(name) for name in _BASIC_NAMES.split()}
_BLACK: Rgba = (0, 0, 0, 1)
_WHITE: Rgba = (255, 255, 255, 1)
_TRANSPARENT: Rgba = (0, 0, 0, 0)
_UNKNOWN: Rgba = (math.nan, math.nan, math.nan, 1)
_KEYWORDS = {"inherit", "unset", "initial", "revert"}
_MAX_SUBSTITUTIONS = 32  # In one value. Variables may refer to each other in a cycle.


@dataclass(frozen=True)
class Colors:
    """The names of the body's colours. A name is None for a space such as `oklch()`."""

    foreground: str | None
    background: str | None


def body_colors(html: Attributes, body: Attributes, rules: list[Rule]) -> Colors:
    """Work out the body's text and background colours.

    CSS overrides attributes. The text colour is inherited from html, and html's background shows
    through the body's.
    """
    html_style, body_style = root_styles(html, body, rules)
    html_variables = _variables(html_style)
    body_variables = html_variables | _variables(body_style)

    html_text = _css_value(html_style, "color", html_variables, _BLACK) or _BLACK
    html_fill = (
        _css_value(html_style, "background-color", html_variables, _TRANSPARENT) or _TRANSPARENT
    )
    text = _css_value(body_style, "color", body_variables, html_text)
    fill = _css_value(body_style, "background-color", body_variables, _TRANSPARENT)

    fill = fill or _legacy_color(body.get("bgcolor", "")) or _TRANSPARENT
    text = text or _legacy_color(body.get("text", "")) or html_text
    background = _blend(fill, _blend(html_fill, _WHITE))
    return Colors(nearest_basic(_blend(text, background)), nearest_basic(background))


def _variables(style: list[Declaration]) -> dict[str, list[Token]]:
    return {name: value for name, value, _ in style if name.startswith("--")}


def _css_value(
    style: list[Declaration], wanted: str, variables: Mapping[str, list[Token]], unset: Rgba
) -> Rgba | None:
    """Return the strongest valid value of a colour property, or None if nothing sets it."""
    for name, written, _ in reversed(style):
        is_shorthand = name == "background" and wanted == "background-color"
        if name != wanted and not is_shorthand:
            continue
        value = _substitute(written, variables)
        if color := next(filter(None, map(_css_color, value)), None):
            return color
        is_keyword = any(t.type == "ident" and t.lower_value in _KEYWORDS for t in value)
        if is_shorthand or is_keyword or any(map(is_variable, written)):
            return unset
    return None


def _substitute(value: list[Token], variables: Mapping[str, list[Token]]) -> list[Token]:
    """Replace each `var()` by its variable's value, or else by its fallback."""
    substitutions = count()

    def expand(tokens: list[Token]) -> Iterator[Token]:
        for token in tokens:
            if token.type != "function":
                yield token
            elif not is_variable(token):
                arguments = list(expand(token.arguments))
                yield type(token)(token.source_line, token.source_column, token.name, arguments)
            elif next(substitutions) < _MAX_SUBSTITUTIONS:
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
    """Parse a colour attribute by HTML's rules, under which `bgcolor=ffcc00` needs no `#`."""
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


def _blend(top: Rgba, bottom: Rgba) -> Rgba:
    """Return the colour that results from painting `top` over an opaque `bottom`."""
    opacity = top[3]
    if opacity == 1:
        return top
    red, green, blue = (opacity * top[i] + (1 - opacity) * bottom[i] for i in range(3))
    return red, green, blue, 1


def nearest_basic(color: Rgba) -> str | None:
    """Return the name of the nearest basic colour in RGB, or None for an unknown colour."""
    if math.isnan(color[0]):
        return None
    return min(BASIC_COLORS, key=lambda name: math.dist(BASIC_COLORS[name], color[:3]))
