"""The body's text and background colours, named by the nearest basic HTML colour."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from PIL import ImageColor

from relctx_extractors.markup.scan import Scan
from relctx_extractors.style.cascade import Style, root_styles
from relctx_extractors.style.color_values import (
    CANVAS,
    CANVAS_TEXT,
    TRANSPARENT,
    Color,
    parse_color,
)
from relctx_extractors.style.css import (
    FOREIGN_PREFIXES,
    Token,
    Undecidable,
    function_name,
    keyword,
    tokenise,
)
from relctx_extractors.style.sheets import PageRules

_BASIC_NAMES = (
    "black silver gray white maroon red purple fuchsia green lime olive yellow navy blue teal aqua"
)
BASIC_COLORS = {name: ImageColor.getrgb(name) for name in _BASIC_NAMES.split()}
_BACKGROUND_WORDS = (
    "none left center right top bottom auto cover contain repeat repeat-x repeat-y no-repeat space "
    "round scroll fixed local border-box padding-box content-box text"
)
_BACKGROUND_KEYWORDS = frozenset(_BACKGROUND_WORDS.split())
_BACKGROUND_FUNCTIONS = (
    "url",
    "gradient",
    "image-set",
    "cross-fade",
    "calc",
    "min",
    "max",
    "clamp",
)
"""The endings of the functions, other than colours, that `background` accepts."""


@dataclass(frozen=True)
class Colors:
    """The names of the body's colours. A name is None if only a browser could work it out."""

    foreground: str | None
    background: str | None


@dataclass(frozen=True)
class _Paint:
    """An element's computed colours. One that cannot be worked out is None."""

    is_dark: bool
    text: Color | None
    fill: Color | None


def body_colors(markup: Scan, rules: PageRules) -> Colors:
    """Work out the body's text and background colours.

    CSS overrides attributes. The text colour is inherited from html, and html's background shows
    through the body's.
    """
    html_style, body_style = root_styles(markup, rules)
    page_is_dark = _is_dark(markup.color_scheme.lower().split())
    try:
        html_is_dark = _uses_dark_scheme(html_style, page_is_dark, page_is_dark)
        body_is_dark = _uses_dark_scheme(body_style, html_is_dark, page_is_dark)
    except Undecidable:
        return Colors(None, None)

    defaults = _Paint(html_is_dark, CANVAS_TEXT[html_is_dark], TRANSPARENT)
    html = _paint(html_style, defaults, defaults, markup.in_quirks_mode)
    by_attributes = _Paint(
        body_is_dark,
        _legacy_color(markup.body.get("text", "")) or html.text,
        _legacy_color(markup.body.get("bgcolor", "")) or TRANSPARENT,
    )
    body = _paint(body_style, html, by_attributes, markup.in_quirks_mode)
    background = _blend(body.fill, _blend(html.fill, CANVAS[html_is_dark]))
    return Colors(_name(_blend(body.text, background)), _name(background))


def nearest_basic(color: Sequence[float]) -> str:
    """Return the name of the nearest basic colour to red, green and blue from 0 to 255."""
    return min(BASIC_COLORS, key=lambda name: math.dist(BASIC_COLORS[name], color[:3]))


def _is_dark(schemes: list[str]) -> bool:
    """Return whether `color-scheme` makes a browser that prefers light colours use dark ones."""
    return "dark" in schemes and "light" not in schemes


def _uses_dark_scheme(style: Style, inherited: bool, of_page: bool) -> bool:
    found = style.value("color-scheme", lambda _, value: list(map(keyword, value)) or None)
    if found in ("initial", ["normal"]):
        return of_page
    return _is_dark(found) if isinstance(found, list) else inherited


def _paint(style: Style, parent: _Paint, unstyled: _Paint, in_quirks_mode: bool) -> _Paint:
    """Compute an element's colours. `unstyled` holds those that it has without any CSS."""

    def compute(
        name: str, current: Color | None, meanings: dict[str | None, Color | None]
    ) -> Color | None:
        def parse(written_name: str, value: list[Token]) -> Color | None:
            if written_name == "background":
                return _shorthand_color(value, unstyled.is_dark, current)
            if len(value) != 1:
                return None
            color = parse_color(value[0], is_dark=unstyled.is_dark, current=current)
            return color or (_hashless_color(value[0]) if in_quirks_mode else None)

        try:
            found = style.value(name, parse)
        except Undecidable:
            return None
        return found if isinstance(found, Color) else meanings.get(found, meanings["unset"])

    initial_text = CANVAS_TEXT[unstyled.is_dark]
    text = compute(
        "color", parent.text, {None: unstyled.text, "initial": initial_text, "unset": parent.text}
    )
    fill = compute(
        "background-color",
        text,
        {None: unstyled.fill, "inherit": parent.fill, "unset": TRANSPARENT},
    )
    return _Paint(unstyled.is_dark, text, fill)


def _shorthand_color(value: list[Token], is_dark: bool, current: Color | None) -> Color | None:
    """Return the colour that a value of `background` sets, or None if the value is invalid."""
    color = None
    for token in value:
        if found := parse_color(token, is_dark=is_dark, current=current):
            if color:
                return None
            color = found
        elif not _belongs_in_background(token) or (color and token == ","):
            return None
    return color or (TRANSPARENT if value else None)


def _belongs_in_background(token: Token) -> bool:
    if name := function_name(token):
        return name.endswith(_BACKGROUND_FUNCTIONS) and not name.startswith(FOREIGN_PREFIXES)
    if token.type == "number":
        return bool(token.value == 0)
    if token.type == "dimension":
        return bool(token.unit.isalpha())
    return (
        token.type in ("url", "percentage")
        or token in (",", "/")
        or keyword(token) in _BACKGROUND_KEYWORDS
    )


def _hashless_color(token: Token) -> Color | None:
    """Parse a hex code without its `#`, which a page in quirks mode may use."""
    if token.type in ("number", "dimension"):
        digits = (token.representation + getattr(token, "unit", "")).zfill(6)
    else:
        digits = keyword(token)
    is_hex = re.fullmatch(r"(?:[0-9a-fA-F]{3}){1,2}", digits)
    return _legacy_color(f"#{digits}") if is_hex else None


@lru_cache(maxsize=256)
def _legacy_color(value: str) -> Color | None:
    """Parse a colour attribute by HTML's rules, under which `bgcolor=ffcc00` needs no `#`."""
    value = value.strip().lower()
    if not value or value == "transparent":
        return None
    if value in ImageColor.colormap or re.fullmatch(r"#[0-9a-f]{3}", value):
        return parse_color(tokenise(value)[0])
    digits = re.sub(r"[^0-9a-f]", "0", value[:128].removeprefix("#")) or "0"
    length = math.ceil(len(digits) / 3)
    parts = [digits.ljust(3 * length, "0")[i * length :][:length][-8:] for i in range(3)]
    while len(parts[0]) > 2 and all(part.startswith("0") for part in parts):
        parts = [part[1:] for part in parts]
    return Color(*(int(part[:2], 16) / 255 for part in parts))


def _blend(top: Color | None, bottom: Color | None) -> Color | None:
    """Return the colour that results from painting `top` over an opaque `bottom`."""
    if top is None:
        return None
    shown = [min(max(channel, 0), 1) for channel in top[:3]]
    if top.opacity == 1:
        return Color(*shown)
    if bottom is None:
        return None
    return Color(*(top.opacity * shown[i] + (1 - top.opacity) * bottom[i] for i in range(3)))


@lru_cache(maxsize=256)
def _name(color: Color | None) -> str | None:
    return color and nearest_basic([round(255 * channel) for channel in color[:3]])
